#include "tests/support/tensors.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/complex.h>
#include <wick/ops/create.h>

#include "src/core/deferral.h"

namespace wick::test {

Tensor make(const Reals& values, IntArrayRef sizes, ScalarType dtype) {
  Tensor result = empty(sizes, dtype);
  WICK_CHECK(result.numel() == std::ssize(values), "make: ", values.size(), " values do not fill ", sizes);
  with_element_type(dtype, [&]<class T>(T* /*type*/) {
    // `data_ptr` would mark the memory as exposed, and `compile` would then copy the tensor and never pack it.
    auto* next = static_cast<T*>(elements_to_write(result, "make"));
    for (const double value : values) *next++ = static_cast<T>(value);
  });
  return result;
}

Tensor make(const Reals& values, ScalarType dtype) { return make(values, {std::ssize(values)}, dtype); }

Tensor noise(IntArrayRef sizes, uint64_t seed, ScalarType dtype) {
  Reals values(TensorSpec::dense(sizes, dtype).numel());
  for (size_t i = 0; i < values.size(); ++i) values[i] = (2 * scatter(seed, i)) - 1;
  return make(values, sizes, dtype);
}

Reals values_of(const Tensor& tensor) {
  const NoGradGuard no_grad;
  if (tensor.is_complex()) return values_of(view_as_real(tensor));
  const Tensor host = tensor.is_cpu() ? tensor : tensor.cpu();
  Reals values;
  values.reserve(host.numel());
  with_element_type(host.scalar_type(), [&]<class T>(T* /*type*/) {
    const auto* data = static_cast<const T*>(elements_to_read(host, "values_of"));
    for (const int64_t offset : offsets_of(host.sizes(), host.strides())) {
      values.push_back(static_cast<double>(data[offset]));
    }
  });
  return values;
}

double epsilon_of(ScalarType dtype) {
  if (dtype == kHalf) return 0x1p-10;
  if (dtype == kBFloat16) return 0x1p-7;
  if (dtype == kFloat) return 0x1p-23;
  return dtype == kDouble ? 0x1p-52 : 0;
}

Ints offsets_of(IntArrayRef sizes, IntArrayRef strides, int64_t first) {
  Ints offsets{first};
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    const int64_t size = sizes[dim];
    const int64_t stride = strides[dim];
    Ints longer(offsets.size() * size);
    int64_t* next = longer.data();
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < size; ++i) *next++ = offset + (i * stride);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

double scatter(uint64_t seed, uint64_t position) {
  // The increment and the finaliser of Steele, Lea and Flood's SplitMix64.
  uint64_t bits = ((seed << 40) + position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

}  // namespace wick::test
