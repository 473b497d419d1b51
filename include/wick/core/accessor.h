#pragma once

#include <wick/core/array_ref.h>

namespace wick {

/// Unchecked `a[i][j]` access to an `N`-dimensional tensor, which must outlive it.
template <class T, size_t N, class Index = int64_t>
class TensorAccessor {
 public:
  WICK_HOST_DEVICE TensorAccessor(T* data, const Index* sizes, const Index* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  WICK_HOST_DEVICE T* data() const { return data_; }
  IntArrayRef sizes() const { return {sizes_, N}; }
  IntArrayRef strides() const { return {strides_, N}; }
  WICK_HOST_DEVICE Index size(int64_t dim) const { return sizes_[dim]; }
  WICK_HOST_DEVICE Index stride(int64_t dim) const { return strides_[dim]; }

  WICK_HOST_DEVICE decltype(auto) operator[](Index index) const {
    if constexpr (N == 1) {
      return data_[index * strides_[0]];
    } else {
      return TensorAccessor<T, N - 1, Index>(data_ + (index * strides_[0]), sizes_ + 1, strides_ + 1);
    }
  }

 private:
  T* data_;
  const Index* sizes_;
  const Index* strides_;
};

/// These only name how a kernel declares its pointers.
template <class T>
struct DefaultPtrTraits {};
template <class T>
struct RestrictPtrTraits {};

/// An accessor that holds its own sizes and strides, so that it can be passed to a CUDA kernel.
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits, class Index = int64_t>
class GenericPackedTensorAccessor {
 public:
  GenericPackedTensorAccessor(T* data, const int64_t* sizes, const int64_t* strides) : data_(data) {
    for (size_t dim = 0; dim < N; ++dim) {
      sizes_[dim] = static_cast<Index>(sizes[dim]);
      strides_[dim] = static_cast<Index>(strides[dim]);
    }
  }

  WICK_HOST_DEVICE T* data() const { return data_; }
  WICK_HOST_DEVICE Index size(Index dim) const { return sizes_[dim]; }
  WICK_HOST_DEVICE Index stride(Index dim) const { return strides_[dim]; }
  WICK_HOST_DEVICE decltype(auto) operator[](Index index) const {
    return TensorAccessor<T, N, Index>(data_, sizes_, strides_)[index];
  }

 private:
  T* data_;
  // NOLINTBEGIN(modernize-avoid-c-arrays): a kernel cannot call the methods of std::array
  Index sizes_[N];
  Index strides_[N];
  // NOLINTEND(modernize-avoid-c-arrays)
};

template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, PtrTraits, int32_t>;
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, PtrTraits, int64_t>;

}  // namespace wick
