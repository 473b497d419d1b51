#pragma once

#include <wick/core/array_ref.h>

namespace wick {

/// Unchecked `a[i][j]` access to an `N`-dimensional CPU tensor, which must outlive it.
template <class T, size_t N>
class TensorAccessor {
 public:
  TensorAccessor(T* data, const int64_t* sizes, const int64_t* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  T* data() const { return data_; }
  IntArrayRef sizes() const { return {sizes_, N}; }
  IntArrayRef strides() const { return {strides_, N}; }
  int64_t size(int64_t dim) const { return sizes_[dim]; }
  int64_t stride(int64_t dim) const { return strides_[dim]; }

  decltype(auto) operator[](int64_t index) const {
    if constexpr (N == 1) {
      return data_[index * strides_[0]];
    } else {
      return TensorAccessor<T, N - 1>(data_ + (index * strides_[0]), sizes_ + 1, strides_ + 1);
    }
  }

 private:
  T* data_;
  const int64_t* sizes_;
  const int64_t* strides_;
};

}  // namespace wick
