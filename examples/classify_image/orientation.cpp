#include "orientation.h"

#include <wick/ops.h>

#include <fstream>

namespace classify_image {
namespace {

using namespace std::string_view_literals;

/// The TIFF structure in a JPEG's EXIF segment, or nothing.
std::string read_exif(const std::string& path) {
  constexpr int kMarker = 0xff;
  constexpr int kStartOfImage = 0xd8;
  constexpr int kStartOfScan = 0xda;
  constexpr std::string_view kExif = "Exif\0\0"sv;
  std::ifstream file(path, std::ios::binary);
  if (file.get() != kMarker || file.get() != kStartOfImage) return {};
  // A segment is a marker, its kind, and a length that counts its own two bytes.
  while (file.get() == kMarker && file.get() != kStartOfScan) {
    const int high = file.get();
    std::string segment(std::max((high * 256) + file.get() - 2, 0), '\0');
    if (file.read(segment.data(), std::ssize(segment)) && segment.starts_with(kExif))
      return segment.substr(kExif.size());
  }
  return {};
}

/// EXIF's number for the orientation, from 1, which is upright, to 8.
size_t orientation_in(std::string_view tiff) {
  constexpr size_t kOrientationTag = 0x112;
  constexpr size_t kEntrySize = 12;
  const auto number = [tiff](size_t offset, size_t width) {
    size_t value = 0;
    for (size_t i = 0; i < width && offset + width <= tiff.size(); ++i) {
      value = (value << 8) | static_cast<uint8_t>(tiff[offset + (tiff.starts_with("MM") ? i : width - 1 - i)]);
    }
    return value;
  };
  // The header has the offset of the directory, which starts with its number of entries. An entry is a tag, a type, a
  // count and a value.
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + (i * kEntrySize);
    if (number(entry, 2) == kOrientationTag) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace

wick::Tensor upright(const wick::Tensor& pixels, const std::string& path) {
  switch (orientation_in(read_exif(path))) {
    case 2:
      return pixels.flip(2);
    case 3:
      return pixels.flip({1, 2});
    case 4:
      return pixels.flip(1);
    case 5:
      return pixels.transpose(1, 2);
    case 6:
      return pixels.transpose(1, 2).flip(2);
    case 7:
      return pixels.transpose(1, 2).flip({1, 2});
    case 8:
      return pixels.transpose(1, 2).flip(1);
    default:
      return pixels;
  }
}

}  // namespace classify_image
