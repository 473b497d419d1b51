#pragma once

#include "kernels/cuda/device/positions.cuh"

namespace wick::gpu {

struct Pixel {
  int64_t image;
  int64_t channel;
  int64_t row;
  int64_t column;
};

/// The elements of a dense tensor [N, C, H, W], contiguous or channels last, by their offsets.
class Pixels {
 public:
  explicit Pixels(const Tensor& tensor)
      : channels_(tensor.size(1)),
        rows_(tensor.size(2)),
        columns_(tensor.size(3)),
        is_planar_(tensor.is_contiguous()) {}

  __device__ Pixel operator[](int64_t offset) const {
    const int64_t interleaved_channel = is_planar_ ? 0 : channels_.divmod(offset);
    const int64_t column = columns_.divmod(offset);
    const int64_t row = rows_.divmod(offset);
    const int64_t channel = is_planar_ ? channels_.divmod(offset) : interleaved_channel;
    return {offset, channel, row, column};
  }

 private:
  Divisor channels_;
  Divisor rows_;
  Divisor columns_;
  bool is_planar_;
};

/// Reads a tensor [N, C, H, W] of any strides.
template <class F>
class Images {
 public:
  explicit Images(const Tensor& tensor)
      : elements_(tensor), strides_{tensor.stride(0), tensor.stride(1), tensor.stride(2), tensor.stride(3)} {}

  __device__ typename F::Value operator()(int64_t image, int64_t channel, int64_t row, int64_t column) const {
    return elements_.get((image * strides_.image) + (channel * strides_.channel) + (row * strides_.row) +
                         (column * strides_.column));
  }

 private:
  Operand<F> elements_;
  Pixel strides_;
};

}  // namespace wick::gpu
