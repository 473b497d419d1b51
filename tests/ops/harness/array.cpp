#include "tests/ops/harness/array.h"

#include <cmath>

namespace wick::test {

Array::Array(Ints sizes, ScalarType dtype) : sizes(std::move(sizes)), dtype(dtype), values(product(this->sizes)) {}

bool Array::defined() const { return numel() == product(sizes); }

int64_t Array::position(IntArrayRef index) const {
  const int64_t* next = index.end() - sizes.size();
  int64_t position = 0;
  for (const int64_t size : sizes) {
    position = (position * size) + (size == 1 ? 0 : *next);
    ++next;
  }
  return position;
}

void Array::accumulate(int64_t position, Real term) {
  if (magnitudes.empty()) magnitudes.resize(values.size());
  values[position] += term;
  magnitudes[position] += std::abs(term);
}

int64_t product(IntArrayRef sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) count *= size;
  return count;
}

Ints broadcast(const Ints& a, const Ints& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Ints sizes = a;
  for (size_t i = 0; i < b.size(); ++i) {
    if (b[i] != 1) sizes[a.size() - b.size() + i] = b[i];
  }
  return sizes;
}

int64_t from_front(int64_t dim, int64_t rank) { return dim < 0 ? dim + std::max<int64_t>(rank, 1) : dim; }

void for_each_index(const Ints& sizes, FunctionRef<void(const Ints&)> visit) {
  Ints index(sizes.size(), 0);
  for (int64_t left = product(sizes); left > 0; --left) {
    visit(index);
    for (size_t dim = sizes.size(); dim > 0 && ++index[dim - 1] == sizes[dim - 1]; --dim) index[dim - 1] = 0;
  }
}

Array tabulate(const Ints& sizes, FunctionRef<Real(const Ints&)> element) {
  Array array(sizes);
  Real* next = array.values.data();
  for_each_index(sizes, [&](const Ints& index) { *next++ = element(index); });
  return array;
}

Array with_error_of(Real floor, Array array) {
  array.magnitudes.resize(array.values.size());
  for (size_t i = 0; i < array.values.size(); ++i) array.magnitudes[i] += std::abs(array.values[i]) + floor;
  return array;
}

Array with_sizes(Array array, Ints sizes) {
  array.sizes = std::move(sizes);
  WICK_CHECK(array.defined(), "with_sizes: the number of elements differs");
  return array;
}

Real rounded(Real value, ScalarType dtype) {
  return with_element_type(dtype, [value]<class T>(T* /*type*/) {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      const bool fits_int64 = std::abs(value) < 0x1p63L;
      return static_cast<Real>(static_cast<T>(fits_int64 ? static_cast<int64_t>(value) : static_cast<Wide>(value)));
    } else {
      return static_cast<Real>(static_cast<T>(value));
    }
  });
}

Array converted(Array array, ScalarType dtype) {
  if (array.dtype == dtype) return array;
  for (Real& value : array.values) value = rounded(value, dtype);
  array.dtype = dtype;
  return array;
}

Real largest(ScalarType dtype) {
  if (dtype == kHalf) return 0x1.ffcp15L;
  if (dtype == kBFloat16) return 0x1.fep127L;
  return with_element_type(dtype, []<class T>(T* /*type*/) { return Real(std::numeric_limits<T>::max()); });
}

Real smallest(ScalarType dtype) {
  if (dtype == kHalf) return 0x1p-24L;
  if (dtype == kBFloat16) return 0x1p-133L;
  if (dtype == kFloat) return 0x1p-149L;
  return dtype == kDouble ? 0x1p-1074L : 1;
}

}  // namespace wick::test
