#pragma once

#include <wick/tensor.h>

#include <type_traits>

namespace wick::cpu {

/// One number for each dimension of a batch of images: its sizes, or its strides.
struct ImageDims {
  int64_t image = 0;
  int64_t channel = 0;
  int64_t row = 0;
  int64_t column = 0;
};

/// A pointer to a batch of images, and its strides. The sizes are passed separately.
template <class T>
struct Images {
  T* data = nullptr;
  ImageDims strides;

  /// The part whose first element is at that position.
  Images from(int64_t image, int64_t channel, int64_t row = 0, int64_t column = 0) const {
    return {
        data + (image * strides.image) + (channel * strides.channel) + (row * strides.row) + (column * strides.column),
        strides};
  }

  /// One row in every `down`, and one column in every `across`.
  Images every(int64_t down, int64_t across) const {
    return {data, {strides.image, strides.channel, strides.row * down, strides.column * across}};
  }

  operator Images<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, strides};
  }
};

/// Views a tensor [N, C, H, W]. A dimension of size 1 is given the stride that lets it be merged with its neighbour.
template <class T>
Images<T> images_of(const Tensor& tensor) {
  const IntArrayRef sizes = tensor.sizes();
  const IntArrayRef strides = tensor.strides();
  const int64_t column = sizes[3] > 1 ? strides[3] : (sizes[2] > 1 ? strides[2] : 1);
  const int64_t row = sizes[2] > 1 ? strides[2] : sizes[3] * column;
  return {static_cast<T*>(tensor.data_ptr()), {strides[0], sizes[1] > 1 ? strides[1] : 1, row, column}};
}

}  // namespace wick::cpu
