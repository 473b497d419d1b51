#include "src/io/zip_writer.h"

#include "src/io/byte_range.h"
#include "src/io/cursor.h"
#include "src/io/errors.h"

namespace wick::io {
namespace {

/// Zip64 needs version 4.5.
constexpr uint16_t kZipVersion = 45;

template <class... Numbers>
std::string fields_of(Numbers... numbers) {
  return (bytes_of(numbers) + ...);
}

std::string extra_field(uint16_t kind, const std::string& contents) {
  return fields_of(kind, static_cast<uint16_t>(contents.size())) + contents;
}

/// A number of 32 bits. One that needs more is all ones, and goes to the field of 64-bit numbers.
uint32_t narrowed(uint64_t number, std::string& wide_numbers) {
  if (number >= UINT32_MAX) wide_numbers += bytes_of(number);
  return std::min<uint64_t>(number, UINT32_MAX);
}

std::string zip64_field(const std::string& wide_numbers) {
  return wide_numbers.empty() ? "" : extra_field(1, wide_numbers);
}

}  // namespace

void ZipWriter::add(std::string_view name, std::string_view contents) {
  constexpr uint16_t kUtf8Names = 1 << 11;
  constexpr uint32_t kStartOf1980 = 0x21'0000;
  constexpr uint16_t kPadding = 0x4246;
  constexpr size_t kAlignment = 64;
  const std::string path = folder_ + std::string(name);
  require_within("member's name, in bytes,", path.size(), UINT16_MAX);

  std::string wide;
  const uint32_t size = narrowed(contents.size(), wide);
  const std::string common = fields_of(kZipVersion, kUtf8Names, uint16_t{0}, kStartOf1980, extend_checksum(0, contents),
                                       narrowed(contents.size(), wide), size, static_cast<uint16_t>(path.size()));
  const auto header = [&, sizes = zip64_field(wide)](size_t padding) {
    const std::string extras = sizes + extra_field(kPadding, std::string(padding, 'Z'));
    return "PK\3\4" + common + bytes_of(static_cast<uint16_t>(extras.size())) + path + extras;
  };

  const uint32_t offset = narrowed(position_, wide);
  const std::string extras = zip64_field(wide);
  // The zeros are the length of a comment, a disk and attributes.
  directory_ += "PK\1\2" + bytes_of(kZipVersion) + common +
                fields_of(static_cast<uint16_t>(extras.size()), uint16_t{0}, uint64_t{0}, offset) + path + extras;
  ++count_;
  write(header(-(position_ + header(0).size()) % kAlignment));
  write(contents);
}

void ZipWriter::add_elements(std::string_view name, const Tensor& tensor) {
  if (tensor.numel() == 0) return add(name, {});
  write_elements(tensor, [&](std::string_view all) { add(name, all); });
}

void ZipWriter::finish() {
  constexpr uint64_t kLengthOfEnd64 = 44;
  const uint64_t start = position_;
  const uint64_t size = directory_.size();
  write(directory_);
  write("PK\6\6" + fields_of(kLengthOfEnd64, kZipVersion, kZipVersion, uint64_t{0}, count_, count_, size, start));
  write("PK\6\7" + fields_of(uint32_t{0}, start + size, uint32_t{1}));
  std::string unused;
  const auto count = static_cast<uint16_t>(std::min<uint64_t>(count_, UINT16_MAX));
  write("PK\5\6" + fields_of(uint32_t{0}, count, count, narrowed(size, unused), narrowed(start, unused), uint16_t{0}));
}

void ZipWriter::write(std::string_view bytes) {
  sink_(bytes);
  position_ += bytes.size();
}

}  // namespace wick::io
