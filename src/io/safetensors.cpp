#include "src/io/safetensors.h"

#include "src/core/dtype_info.h"
#include "src/io/cursor.h"
#include "src/io/json.h"
#include "src/io/limits.h"
#include "src/io/plain_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

namespace wick::io {
namespace {

constexpr std::string_view kMetadata = "__metadata__";
// The keys of Wick's own metadata. The last two are followed by the key of a value or a tensor.
constexpr std::string_view kVersionKey = "wick.format_version";
constexpr std::string_view kValuePrefix = "wick.value.";
constexpr std::string_view kRequiresGradPrefix = "wick.requires_grad.";
constexpr std::string_view kVersion = "1";

/// What the header says of a tensor.
struct Record {
  std::string name;
  std::string dtype{};
  optional<Dims> sizes{};
  /// The begin and end of its bytes, counted from the end of the header.
  std::vector<uint64_t> offsets{};
};

struct Header {
  std::vector<Record> records;
  std::vector<std::pair<std::string, std::string>> metadata;
};

template <class Wanted>
const Wanted& expect(json::Path path, const json::Value& value) {
  if (const Wanted* wanted = std::get_if<Wanted>(&value)) return *wanted;
  if (path.empty()) reject_as_damaged("its header is not a JSON object");
  reject_as_damaged("its header has the wrong kind of value for {}", excerpt(fmt::to_string(fmt::join(path, " "))));
}

void note_field(Record& record, json::Path path, const json::Value& value) {
  const std::string& field = path[1];
  if (field == "dtype") {
    record.dtype = expect<std::string_view>(path, value);
  } else if (field == "shape" && path.size() == 2) {
    expect<json::Array>(path, value);
    record.sizes.emplace();
  } else if (field == "shape") {
    require_within("number of dimensions", record.sizes->size() + 1, kMaxDimensions);
    record.sizes->push_back(static_cast<int64_t>(expect<uint64_t>(path, value)));
  } else if (field == "data_offsets" && path.size() == 2) {
    expect<json::Array>(path, value);
  } else if (field == "data_offsets" && record.offsets.size() <= 2) {
    record.offsets.push_back(expect<uint64_t>(path, value));
  }
}

Header parse_header(std::string_view text) {
  Header header;
  json::walk(text, [&header](json::Path path, const json::Value& value) {
    require_within("number of tensors and values", header.records.size() + header.metadata.size(), kMaxEntries);
    if (path.empty()) {
      expect<json::Object>(path, value);
    } else if (path[0] == kMetadata) {
      if (path.size() > 1) header.metadata.emplace_back(path[1], expect<std::string_view>(path, value));
    } else if (path.size() == 1) {
      expect<json::Object>(path, value);
      header.records.push_back({path[0]});
    } else {
      note_field(header.records.back(), path, value);
    }
  });
  return header;
}

/// The tensors must fill the bytes after the header, each byte once.
void check_offsets(const std::vector<Record>& records, uint64_t available) {
  std::vector<const Record*> in_order;
  for (const Record& record : records) {
    if (record.dtype.empty() || !record.sizes || record.offsets.size() != 2 || record.offsets[0] > record.offsets[1]) {
      reject_as_damaged("{} lacks a dtype, a shape or two rising offsets", excerpt(record.name));
    }
    in_order.push_back(&record);
  }
  std::ranges::sort(in_order, {}, &Record::offsets);
  uint64_t end = 0;
  for (const Record* record : in_order) {
    if (record->offsets[0] != end) reject_as_damaged("{} overlaps a tensor or follows a gap", excerpt(record->name));
    end = record->offsets[1];
  }
  if (end > available) reject_as_truncated(fmt::format("its tensors, which have {} of {} bytes", available, end));
  require_well_formed(end == available, "{} bytes follow its last tensor", available - end);
}

/// `start` is where the elements of the first tensor are.
Entry entry_for(const Record& record, const SourcePtr& source, uint64_t start, bool requires_grad) {
  const ElementType* type = find_element_type(&ElementType::safetensors, record.dtype);
  if (type == nullptr) return {with_unknown_dtype(record.dtype)};
  const uint64_t size = record.offsets[1] - record.offsets[0];
  if (size != byte_count(*record.sizes, type->width)) {
    reject_as_damaged("{} has {} bytes for {} elements of sizes {}", excerpt(record.name), size, type->dtype,
                      *record.sizes);
  }
  StoredTensor tensor = dense_tensor(uncompressed_range(source, start + record.offsets[0], size), 0, *type,
                                     std::endian::little, *record.sizes);
  tensor.requires_grad = requires_grad && kDifferentiableDtypes.contains(type->dtype);
  return {std::make_shared<const StoredTensor>(std::move(tensor))};
}

void check_version(const Header& header) {
  for (const auto& [key, text] : header.metadata) {
    if (key != kVersionKey || text == kVersion) continue;
    reject("its format version is {}, and this Wick reads version {}; upgrade Wick", excerpt(text), kVersion);
  }
}

std::string metadata_member(std::string_view prefix, const std::string& key, const std::string& text) {
  return fmt::format(",{}:{}", json::string(std::string(prefix) + key), json::string(text));
}

}  // namespace

Contents read_safetensors(const SourcePtr& source) {
  const auto length = Cursor(source->bytes(0, sizeof(uint64_t)), "its header").number<uint64_t>();
  require_within("header's size in bytes", length, kMaxHeaderBytes);
  const uint64_t start = sizeof(length) + length;
  if (start > source->size()) reject_as_truncated("its header");
  const Header header = parse_header(source->bytes(sizeof(length), length));
  check_version(header);
  check_offsets(header.records, source->size() - start);

  std::unordered_set<std::string> requiring_grad;
  for (const auto& [key, text] : header.metadata) {
    if (key.starts_with(kRequiresGradPrefix)) requiring_grad.insert(key.substr(kRequiresGradPrefix.size()));
  }
  Entries entries;
  for (const Record& record : header.records) {
    add_entry(entries, record.name, entry_for(record, source, start, requiring_grad.contains(record.name)));
  }
  for (const auto& [key, text] : header.metadata) {
    if (key.starts_with(kValuePrefix)) add_entry(entries, key.substr(kValuePrefix.size()), {parse_value(text)});
  }
  return Contents(entries);
}

void write_safetensors(const OrderedDict<std::string, IValue>& values, const Sink& sink) {
  // Python's transformers refuses a file that does not name a framework.
  std::string header = fmt::format(R"({{"{}":{{"format":"pt","{}":"{}")", kMetadata, kVersionKey, kVersion);
  uint64_t entries = 2 + values.size();
  // With the widest elements first, every tensor is aligned and there are no gaps.
  std::map<size_t, std::vector<Tensor>, std::greater<>> by_width;
  for (const auto& value : values) {
    if (!value->isTensor()) {
      header += metadata_member(kValuePrefix, value.key(), spell_value(*value));
      continue;
    }
    const Tensor& tensor = value->toTensor();
    require(tensor.defined(), "the tensor '{}' is undefined; leave it out", value.key());
    require(value.key() != kMetadata, "the format reserves the key '{}'; choose another", kMetadata);
    require(!element_type(tensor.scalar_type()).safetensors.empty(),
            "the tensor '{}' is {}, which safetensors lacks; convert it with .to()", value.key(), tensor.scalar_type());
    by_width[tensor.itemsize()].push_back(tensor);
    if (!tensor.requires_grad()) continue;
    header += metadata_member(kRequiresGradPrefix, value.key(), "1");
    ++entries;
  }
  header += '}';

  // Where the next tensor of each width starts.
  std::map<size_t, uint64_t> offsets;
  uint64_t total = 0;
  for (const auto& [width, tensors] : by_width) {
    offsets[width] = total;
    for (const Tensor& tensor : tensors) total += byte_count(tensor.sizes(), width);
  }
  for (const auto& value : values) {
    if (!value->isTensor()) continue;
    const Tensor& tensor = value->toTensor();
    const uint64_t first = offsets[tensor.itemsize()];
    const uint64_t end = offsets[tensor.itemsize()] += byte_count(tensor.sizes(), tensor.itemsize());
    header += fmt::format(R"(,{}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", json::string(value.key()),
                          element_type(tensor.scalar_type()).safetensors, fmt::join(tensor.sizes(), ","), first, end);
  }
  header += '}';
  constexpr size_t kCacheLine = 64;
  header.append(-(sizeof(uint64_t) + header.size()) % kCacheLine, ' ');
  require_within("header's size in bytes", header.size(), kMaxHeaderBytes);
  require_within("number of tensors and values", entries, kMaxEntries);

  sink(bytes_of<uint64_t>(header.size()) + header);
  for (const auto& [width, tensors] : by_width) {
    for (const Tensor& tensor : tensors) write_elements(tensor, sink);
  }
}

}  // namespace wick::io
