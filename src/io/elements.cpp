#include "src/io/elements.h"

#include "src/core/deferral.h"
#include "src/io/errors.h"
#include "src/io/limits.h"

#include <algorithm>
#include <cstring>

namespace wick::io {
namespace {

/// Wick's own come first, in the order of `ScalarType`.
constexpr auto kElementTypes = std::to_array<ElementType>({
    {kByte, 1, "U8", "u1", "uint8", "ByteStorage"},
    {kChar, 1, "I8", "i1", "int8", "CharStorage"},
    {kShort, 2, "I16", "i2", "int16", "ShortStorage"},
    {kInt, 4, "I32", "i4", "int32", "IntStorage"},
    {kLong, 8, "I64", "i8", "int64", "LongStorage"},
    {kHalf, 2, "F16", "f2", "float16", "HalfStorage"},
    {kFloat, 4, "F32", "f4", "float32", "FloatStorage"},
    {kDouble, 8, "F64", "f8", "float64", "DoubleStorage"},
    {kBool, 1, "BOOL", "b1", "bool", "BoolStorage"},
    {kBFloat16, 2, "BF16", "", "bfloat16", "BFloat16Storage"},
    {kInt, 2, "U16", "u2", "uint16", "", true},
    {kLong, 4, "U32", "u4", "uint32", "", true},
    {kLong, 8, "U64", "u8", "uint64", "", true},
});

/// From the last element to the first, so that none is overwritten before it has been read.
template <class Unsigned, class Signed>
void convert_in_place(std::span<char> memory) {
  for (size_t i = memory.size() / sizeof(Signed); i-- > 0;) {
    Unsigned number = 0;
    std::memcpy(&number, &memory[i * sizeof(Unsigned)], sizeof(Unsigned));
    const auto converted = static_cast<Signed>(number);
    require(converted >= 0, "it has the uint64 {}, which no dtype of Wick's holds; view it as int64 in Python", number);
    std::memcpy(&memory[i * sizeof(Signed)], &converted, sizeof(Signed));
  }
}

}  // namespace

const ElementType& element_type(ScalarType dtype) { return kElementTypes[static_cast<size_t>(dtype)]; }

const ElementType* find_element_type(std::string_view ElementType::* format, std::string_view name) {
  const auto* const found = std::ranges::find(kElementTypes, name, format);
  return name.empty() || found == kElementTypes.end() ? nullptr : found;
}

uint64_t byte_count(IntArrayRef sizes, size_t element_size) {
  require_within("number of dimensions", sizes.size(), kMaxDimensions);
  auto count = static_cast<int64_t>(element_size);
  for (const int64_t size : sizes) {
    const bool fits = size >= 0 && !__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count);
    require_well_formed(fits, "it claims the impossible sizes {}", sizes);
  }
  return std::ranges::count(sizes, 0) > 0 ? 0 : count;
}

std::span<char> memory_of(const Tensor& tensor) {
  return {static_cast<char*>(elements_to_write(tensor, "load")), tensor.nbytes()};
}

void decode_elements(const Tensor& tensor, const ElementType& type, std::endian order) {
  const std::span<char> memory = memory_of(tensor);
  const std::span<char> bytes = memory.first(tensor.numel() * type.width);
  if (type.dtype == kBool) {
    for (char& byte : bytes) {
      // Only what must change is written, so that the pages of a mapped file stay shared.
      if (static_cast<uint8_t>(byte) > 1) byte = 1;
    }
  } else if (order != std::endian::native) {
    for (size_t i = 0; i < bytes.size(); i += type.width) std::ranges::reverse(bytes.subspan(i, type.width));
  }
  if (!type.is_converted) return;
  if (type.width == sizeof(uint16_t)) return convert_in_place<uint16_t, int32_t>(memory);
  if (type.width == sizeof(uint32_t)) return convert_in_place<uint32_t, int64_t>(memory);
  convert_in_place<uint64_t, int64_t>(memory);
}

void write_elements(const Tensor& tensor, const Sink& sink) {
  const Tensor plain = tensor.detach().cpu().contiguous();
  if (plain.numel() > 0) sink({static_cast<const char*>(elements_to_read(plain, "save")), plain.nbytes()});
}

}  // namespace wick::io
