#include "src/io/elements.h"

#include "src/core/deferral.h"
#include "src/core/dtype_info.h"
#include "src/io/errors.h"
#include "src/io/limits.h"

#include <algorithm>
#include <cstring>

namespace wick::io {
namespace {

/// The rows of the dtype table, in their order, and then the unsigned integers that Wick reads into signed dtypes.
constexpr auto kElementTypes = [] {
  constexpr auto kConverted = std::to_array<ElementType>({
      {kInt, 2, "U16", "u2", "uint16", "", true},
      {kLong, 4, "U32", "u4", "uint32", "", true},
      {kLong, 8, "U64", "u8", "uint64", "", true},
  });
  std::array<ElementType, kDtypeInfos.size() + kConverted.size()> types{};
  const auto own = std::ranges::transform(kDtypeInfos, types.begin(), [](const DtypeInfo& info) {
    return ElementType{info.dtype, elementSize(info.dtype), info.safetensors, info.numpy,
                       info.name,  info.torch_storage};
  });
  std::ranges::copy(kConverted, own.out);
  return types;
}();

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
    const size_t width = isComplexType(type.dtype) ? type.width / 2 : type.width;
    for (size_t i = 0; i < bytes.size(); i += width) std::ranges::reverse(bytes.subspan(i, width));
  }
  if (!type.is_converted) return;
  if (type.width == sizeof(uint16_t)) return convert_in_place<uint16_t, int32_t>(memory);
  if (type.width == sizeof(uint32_t)) return convert_in_place<uint32_t, int64_t>(memory);
  convert_in_place<uint64_t, int64_t>(memory);
}

void write_to_stream(std::ostream& stream, FunctionRef<void(const Sink&)> write) {
  write([&stream](std::string_view bytes) { stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size())); });
  require(!stream.flush().fail(), "it has failed; check that it is open and has room");
}

void write_elements(const Tensor& tensor, const Sink& sink) {
  const Tensor plain = tensor.detach().cpu().contiguous();
  if (plain.numel() > 0) sink({static_cast<const char*>(elements_to_read(plain, "save")), plain.nbytes()});
}

}  // namespace wick::io
