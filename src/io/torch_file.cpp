#include "src/io/torch_file.h"

#include "src/io/pickle/conversion.h"
#include "src/io/pickle/unpickler.h"
#include "src/io/script_classes.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace wick::io {
namespace {

using namespace pickle;

constexpr std::string_view kPickleName = "data.pkl";

/// The storage classes whose elements Wick lacks, with their widths.
constexpr auto kOtherStorages = std::to_array<std::pair<std::string_view, size_t>>({
    {"QInt8Storage", 1},
    {"QUInt8Storage", 1},
    {"QInt32Storage", 4},
    {"QUInt4x2Storage", 1},
    {"QUInt2x4Storage", 1},
});

/// Gives the bytes of the storage with this key, which the pickle says has `count` elements of `width`. The width is 0
/// if the storage's class is unknown.
using FindStorage = FunctionRef<ByteRangePtr(std::string_view key, int64_t count, size_t width)>;

/// The index in a device such as "cuda:1".
optional<DeviceIndex> gpu_named(const Text* device) {
  if (device == nullptr || !device->bytes.starts_with("cuda")) return nullopt;
  const std::string_view digits = device->bytes.substr(device->bytes.find(':') + 1);
  DeviceIndex index = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), index);
  return index;
}

/// Resolves a persistent id. That of a storage is a tuple of "storage", a class, a key, a device, a count and, in old
/// files, the position of a view.
Object* resolve(Heap& heap, Object& identity, std::endian order, FindStorage find) {
  const auto* tuple = identity.get_if<Sequence>();
  const Text* kind = tuple == nullptr || tuple->items.empty() ? nullptr : tuple->items[0]->get_if<Text>();
  // The older format keeps the source of each module's class beside the class.
  if (kind != nullptr && kind->bytes == "module") return &nth(tuple->items, 1);
  if (kind == nullptr || kind->bytes != "storage") return heap.make_instance({.name = "persistent_id"}, {});

  const Objects& parts = tuple->items;
  const std::string_view name = nth(parts, 1).as<Global>().name;
  const std::string_view key = nth(parts, 2).as<Text>().bytes;
  heap.allow_copy(key.size());
  const int64_t count = nth(parts, 4).as<int64_t>();
  const ElementType* type =
      name == "UntypedStorage" ? &element_type(kByte) : find_element_type(&ElementType::torch_storage, name);
  if (type == nullptr) {
    const auto* other = std::ranges::find_if(kOtherStorages, [name](const auto& each) { return each.first == name; });
    find(key, count, other == kOtherStorages.end() ? 0 : other->second);
    return heap.make(with_unknown_dtype(name));
  }

  const ByteRangePtr range = find(key, count, type->width);
  require_well_formed(byte_count(count, type->width) <= range->size, "a storage has {} bytes for {} {} elements",
                      range->size, count, type->dtype);
  StoredTensor storage = dense_tensor(range, 0, *type, order, count);
  storage.count = static_cast<int64_t>(range->size / type->width);
  storage.gpu = gpu_named(parts[3]->get_if<Text>());
  // A view is a key, an offset and a count.
  if (const auto* view = parts.size() > 5 ? parts[5]->get_if<Sequence>() : nullptr; view != nullptr && count > 0) {
    const int64_t offset = nth(view->items, 1).as<int64_t>();
    const int64_t length = nth(view->items, 2).as<int64_t>();
    require_well_formed(offset >= 0 && length >= 0 && length <= count - offset, "a storage's view lies outside it");
    storage.spec.offset = offset;
    storage.spec.sizes[0] = length;
  }
  return heap.make_tensor(std::move(storage));
}

Object& unpickle_with(Cursor& cursor, Heap& heap, std::endian order, FindStorage find) {
  return unpickle(cursor, heap, [&](Object& identity) { return resolve(heap, identity, order, find); });
}

void require_magic_number(const Source& source) {
  constexpr std::string_view kMagicNumber = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  // Its instruction and its length follow the protocol, and from protocol 4 on a frame's length.
  constexpr size_t kLatestEnd = 13 + kMagicNumber.size();
  const std::string start = source.bytes(0, kDecimalMagicNumber.size());
  if (start == kDecimalMagicNumber || start.substr(0, kLatestEnd).find(kMagicNumber) != std::string::npos) return;
  if (start.size() < kLatestEnd && !start.ends_with('.')) reject_as_truncated("its pickle");
  reject(
      "it is a pickle that torch.save did not write; export a state dict in Python with "
      "torch.save(model.state_dict(), path)");
}

/// The storages of the older format, whose places are known only once its pickles have been read.
class TrailingStorages {
 public:
  explicit TrailingStorages(SourcePtr source) : source_(std::move(source)) {}

  ByteRangePtr find(std::string_view key, int64_t count, size_t width) {
    require(width > 0, "it has a kind of storage that Wick does not know; save it in PyTorch's present format");
    const uint64_t size = byte_count(count, width);
    if (size > source_->size()) reject_as_truncated("its tensors");
    Named& named = by_key_[key];
    if (named.range == nullptr) named = {uncompressed_range(source_, 0, size), count};
    return named.range;
  }

  /// From `offset` on, each storage of the list has its count and its elements.
  void place(const Objects& keys, uint64_t offset) {
    for (Object* key : keys) {
      const auto found = by_key_.find(key->as<Text>().bytes);
      require_well_formed(found != by_key_.end() && found->second.range->offset == 0,
                          "it lists a storage that it lacks");
      const auto& [range, count] = found->second;
      const std::string length = source_->bytes(offset, sizeof(int64_t));
      require_well_formed(Cursor(length, "its tensors").number<int64_t>() == count,
                          "a storage's size differs from its pickle's word");
      range->offset = offset + length.size();
      offset = range->offset + range->size;
      if (offset > source_->size()) reject_as_truncated("its tensors");
    }
    for (const auto& [key, named] : by_key_) {
      if (named.range->offset == 0) reject_as_damaged("the storage {} is missing", excerpt(key));
    }
  }

 private:
  struct Named {
    std::shared_ptr<ByteRange> range;
    int64_t count = 0;
  };

  SourcePtr source_;
  std::map<std::string_view, Named> by_key_;
};

}  // namespace

optional<std::string> find_checkpoint(const Zip& zip) {
  for (const auto& member : zip) {
    const std::string& name = member.key();
    const size_t folder_length = name.find('/') + 1;
    if (name.substr(folder_length) == kPickleName) return name.substr(0, folder_length);
  }
  return nullopt;
}

std::endian byte_order_of(const Zip& zip, const std::string& folder) {
  const ByteRangePtr* member = zip.find(folder + "byteorder");
  return member != nullptr && ByteRangeReader(**member).take(4) == "big" ? std::endian::big : std::endian::little;
}

void with_torch_pickle(const Zip& zip, const std::string& folder, std::string_view name,
                       FunctionRef<void(Object&, Heap&)> use) {
  const auto find_storage = [&](std::string_view key, int64_t /*count*/, size_t /*width*/) {
    const ByteRangePtr* member = zip.find(fmt::format("{}{}/{}", folder, name, key));
    if (member == nullptr) reject_as_damaged("the storage {} is missing", excerpt(key));
    return *member;
  };

  const std::string bytes = zip[fmt::format("{}{}.pkl", folder, name)]->bytes();
  Cursor cursor(bytes, "its pickle");
  Heap heap(bytes.size());
  use(unpickle_with(cursor, heap, byte_order_of(zip, folder), find_storage), heap);
}

Contents read_torch_zip(const Zip& zip, const std::string& folder) {
  ScriptClasses classes(zip, folder);
  optional<Contents> found;
  with_torch_pickle(zip, folder, "data", [&](Object& root, Heap& /*heap*/) {
    found.emplace(
        to_contents(root, [&classes](const Global& type) { return classes.state_of(type.module, type.name); }));
  });
  Contents contents = std::move(*found);
  if (zip.contains(folder + "constants/0") && list_tensors(contents, {}).is_empty()) {
    contents.hidden_weights =
        "it is TorchScript that was frozen or traced with its weights as constants, which have no names; save the "
        "module before torch.jit.freeze, or save its state dict";
  }
  return contents;
}

Contents read_torch_stream(const SourcePtr& source) {
  require_magic_number(*source);
  Heap heap(source->size());
  // Nothing says how long the pickles are, so they are read block by block.
  uint64_t end = 0;
  Cursor cursor({}, "its pickle", [&](uint64_t unread, uint64_t wanted) {
    constexpr uint64_t kBlock = 1 << 16;
    const uint64_t start = end - unread;
    if (wanted > source->size() - start) reject_as_truncated("its pickle");
    const std::string_view block = heap.keep(source->bytes(start, std::max({wanted, 2 * unread, kBlock})));
    end = start + block.size();
    return block;
  });
  TrailingStorages storages(source);
  const auto next_pickle = [&]() -> Object& {
    return unpickle_with(
        cursor, heap, std::endian::little,
        [&storages](std::string_view key, int64_t count, size_t width) { return storages.find(key, count, width); });
  };

  // The magic number, a version, and facts about the machine. The elements are little-endian whatever those say.
  for (int skipped = 0; skipped < 3; ++skipped) next_pickle();
  Object& root = next_pickle();
  const Objects& keys = next_pickle().as<Sequence>().items;
  storages.place(keys, end - cursor.rest().size());
  return to_contents(root, [](const Global& /*type*/) { return nullptr; });
}

}  // namespace wick::io
