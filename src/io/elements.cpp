#include "src/io/elements.h"

#include <wick/ops/create.h>

#include "src/io/faults.h"
#include "src/io/limits.h"

#include <algorithm>

namespace wick::io {

uint64_t byte_count(IntArrayRef sizes, size_t element_size) {
  require_within("number of dimensions", sizes.size(), kMaxDimensions);
  auto count = static_cast<int64_t>(element_size);
  for (const int64_t size : sizes) {
    const bool fits = size >= 0 && !__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count);
    require_sound(fits, "it claims the impossible sizes {}", sizes);
  }
  return std::ranges::count(sizes, 0) > 0 ? 0 : count;
}

std::span<char> memory_of(const Tensor& tensor) { return {static_cast<char*>(tensor.data_ptr()), tensor.nbytes()}; }

void settle(const Tensor& tensor, std::endian order) {
  const std::span<char> bytes = memory_of(tensor);
  if (tensor.scalar_type() == kBool) {
    for (char& byte : bytes) {
      // Only what must change is written, so that the pages of a mapped file stay shared.
      if (static_cast<uint8_t>(byte) > 1) byte = 1;
    }
  } else if (order != std::endian::native) {
    const int64_t width = tensor.element_size();
    for (auto element = bytes.begin(); element != bytes.end(); element += width) std::reverse(element, element + width);
  }
}

Tensor tensor_from(std::string_view bytes, IntArrayRef sizes, ScalarType dtype, std::endian order) {
  require_sound(byte_count(sizes, elementSize(dtype)) == bytes.size(), "it gives {} bytes for {} elements of sizes {}",
                bytes.size(), dtype, sizes);
  Tensor tensor = empty(sizes, dtype);
  std::ranges::copy(bytes, memory_of(tensor).begin());
  settle(tensor, order);
  return tensor;
}

void write_elements(const Tensor& tensor, const Sink& sink) {
  const Tensor plain = tensor.detach().cpu().contiguous();
  if (plain.numel() > 0) sink({static_cast<const char*>(plain.const_data_ptr()), plain.nbytes()});
}

}  // namespace wick::io
