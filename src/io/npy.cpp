#include "src/io/npy.h"

#include "src/io/cursor.h"
#include "src/io/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace wick::io {
namespace {

/// Reads a header such as "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }".
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : cursor_(text, "its header") {}

  ArrayHeader parse() {
    optional<std::string_view> descr;
    optional<bool> is_fortran;
    optional<Dims> sizes;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        if (accept("[")) return {std::string(kRecordDescr), {}};
        descr = string();
      } else if (key == "fortran_order") {
        is_fortran = accept("True");
        if (!*is_fortran) expect("False");
      } else if (key == "shape") {
        sizes = tuple();
      } else {
        reject_as_damaged("its header has the unknown key {}", excerpt(key));
      }
      accept(",");
    }
    require_well_formed(descr && is_fortran && sizes, "its header lacks 'descr', 'fortran_order' or 'shape'");
    return {std::string(*descr), *sizes, *is_fortran};
  }

 private:
  bool accept(std::string_view token) {
    cursor_.take(std::min(cursor_.rest().find_first_not_of(" \t\r\n"), cursor_.rest().size()));
    if (!cursor_.rest().starts_with(token)) return false;
    cursor_.take(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject_as_damaged("its header has {} where {} belongs", excerpt(cursor_.rest()), token);
  }

  std::string_view string() {
    if (accept("\"")) return cursor_.until('"');
    expect("'");
    return cursor_.until('\'');
  }

  Dims tuple() {
    Dims sizes;
    expect("(");
    while (!accept(")")) {
      require_within("number of dimensions", sizes.size() + 1, kMaxDimensions);
      const std::string_view text = cursor_.rest();
      int64_t size = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
      if (error != std::errc()) reject_as_damaged("its header has {} where a size belongs", excerpt(text));
      cursor_.take(end - text.data());
      sizes.push_back(size);
      accept("L");  // Python 2 marks a long integer.
      accept(",");
    }
    return sizes;
  }

  Cursor cursor_;
};

Dims reversed(Dims numbers) {
  std::reverse(numbers.begin(), numbers.end());
  return numbers;
}

Entry npy_entry(const ByteRangePtr& range) {
  ByteRangeReader reader(*range);
  const std::string start = reader.take(kNpyMagic.size() + 2);
  Cursor cursor(start, "its header");
  require_well_formed(cursor.take(kNpyMagic.size()) == kNpyMagic, "an array does not start as .npy files do");
  const auto major = cursor.number<uint8_t>();
  const auto minor = cursor.number<uint8_t>();
  require(major >= 1 && major <= 3, "its .npy version is {}.{}; write it with version 1, 2 or 3", major, minor);
  const uint32_t length = major == 1 ? Cursor(reader.take(2), "its header").number<uint16_t>()
                                     : Cursor(reader.take(4), "its header").number<uint32_t>();
  require_within("header's size in bytes", length, kMaxHeaderBytes);
  const std::string text = reader.take(length);
  if (text.size() < length) reject_as_truncated("its header");
  return array_entry(HeaderParser(text).parse(), range, reader.position());
}

}  // namespace

Entry array_entry(const ArrayHeader& header, ByteRangePtr range, uint64_t start) {
  std::string_view code = header.descr;
  const std::endian order = code.starts_with('>') ? std::endian::big : std::endian::little;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code == kRecordDescr || code.starts_with('O')) return {OtherArray{header.descr, true}};
  // Text, bytes, dates and durations.
  if (code.find_first_of("USMm") == 0) return {OtherArray{header.descr, false}};
  const ElementType* type = find_element_type(&ElementType::numpy, code);
  if (type == nullptr) return {with_unknown_dtype(header.descr)};

  const Dims sizes = header.is_fortran ? reversed(header.sizes) : header.sizes;
  StoredTensor tensor = dense_tensor(std::move(range), start, *type, order, sizes);
  if (header.is_fortran) tensor.spec = {header.sizes, reversed(tensor.spec.strides), type->dtype};
  return {std::make_shared<const StoredTensor>(std::move(tensor))};
}

Contents read_npy(const SourcePtr& source) {
  return Contents(Entries{{kSingleTensorKey, npy_entry(uncompressed_range(source, 0, source->size()))}});
}

Contents read_npz(const Zip& zip) {
  constexpr std::string_view kSuffix = ".npy";
  Entries entries;
  for (const auto& member : zip) {
    const std::string& name = member.key();
    if (!name.ends_with(kSuffix)) continue;
    Entry entry = with_error_context("unpack", excerpt(name), [&member] { return npy_entry(*member); });
    add_entry(entries, name.substr(0, name.size() - kSuffix.size()), std::move(entry));
  }
  require(
      zip.is_empty() || !entries.is_empty(),
      "it is a zip with neither a PyTorch checkpoint nor NumPy arrays, but {}; unzip it, and load the weights inside",
      sample_of(zip.keys()));
  return Contents(entries);
}

void write_npy(const Tensor& tensor, const Sink& sink) {
  require(tensor.defined(), "the tensor is undefined; assign it a value first");
  const std::string_view code = element_type(tensor.scalar_type()).numpy;
  require(!code.empty(), "NumPy has no {}; convert with .to(kFloat), or use io::save", tensor.scalar_type());
  require_within("number of dimensions", tensor.dim(), kMaxDimensions);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", tensor.itemsize() == 1 ? '|' : '<',
                  code, fmt::join(tensor.sizes(), ", "), tensor.dim() == 1 ? "," : "");
  // Spaces and a newline bring the elements to a multiple of 64 bytes.
  constexpr size_t kAlignment = 64;
  const std::string start = std::string(kNpyMagic) + '\1' + '\0';
  header.append(-(start.size() + sizeof(uint16_t) + header.size() + 1) % kAlignment, ' ') += '\n';
  sink(start + bytes_of<uint16_t>(header.size()) + header);
  write_elements(tensor, sink);
}

}  // namespace wick::io
