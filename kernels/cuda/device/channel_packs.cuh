#pragma once

#include "kernels/cuda/device/index_divisor.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/device/packed.cuh"
#include "src/core/arithmetic.h"

#include <algorithm>

// A thread works on a pack of channels at one pixel of a tensor [N, C, H, W], so that they share its index arithmetic.
// With channels last a pack is one vector load. In planes, neighbouring threads read neighbouring pixels of each.
//
// `Index` is int32 if every offset fits, and otherwise int64.

namespace wick::gpu {

/// `count` consecutive channels of one pixel.
template <class Index>
struct ChannelPack {
  Index image;
  Index channel;
  Index row;
  Index column;
  int count;
};

/// The packs of a dense tensor, contiguous or channels last, in the order of its memory.
template <class Index, int kWidth>
class ChannelPacks {
 public:
  /// `inputs` are read by the same packs. If every tensor is a series of planes, packs run on from one image into the
  /// next, so that few channels leave no lane idle.
  ChannelPacks(const Tensor& out, TensorList inputs)
      : is_planar_(out.is_contiguous()), rows_(out.size(2)), columns_(out.size(3)) {
    const auto is_series = [](const Tensor& t) { return t.stride(0) == t.size(1) * t.stride(1); };
    const bool is_one_image = is_series(out) && std::ranges::all_of(inputs, is_series);
    channels_ = static_cast<Index>(out.size(1) * (is_one_image ? out.size(0) : 1));
    packs_ = IndexDivisor(ceil_div(channels_, kWidth));
    count_ = (is_one_image ? 1 : out.size(0)) * ceil_div(channels_, kWidth) * out.size(2) * out.size(3);
  }

  int64_t count() const { return count_; }

  __device__ __forceinline__ ChannelPack<Index> operator[](int64_t position) const {
    auto rest = static_cast<Index>(position);
    const Index interleaved_pack = is_planar_ ? 0 : packs_.divmod(rest);
    const Index column = columns_.divmod(rest);
    const Index row = rows_.divmod(rest);
    const Index channel = (is_planar_ ? packs_.divmod(rest) : interleaved_pack) * kWidth;
    return {rest, channel, row, column, static_cast<int>(std::min(channels_ - channel, Index{kWidth}))};
  }

 private:
  bool is_planar_;
  IndexDivisor rows_;
  IndexDivisor columns_;
  IndexDivisor packs_;
  Index channels_;
  int64_t count_;
};

/// Reads and writes packs of a tensor of any strides. See Note [Storage types].
template <class F, class Index, int kWidth>
class PackedImages {
 public:
  using Pack = Values<typename F::Value, kWidth>;

  explicit PackedImages(const Tensor& tensor) : data_(tensor.data_ptr()), dtype_(tensor.scalar_type()) {
    if (!F::has(dtype_)) reject_dtype(dtype_);
    const int64_t alignment = std::min<int64_t>(kWidth * tensor.element_size(), kVectorBytes);
    is_vector_ =
        tensor.stride(1) == 1 && tensor.size(1) % kWidth == 0 && reinterpret_cast<uintptr_t>(data_) % alignment == 0;
    for (int dim = 0; dim < 4; ++dim) {
      strides_[dim] = static_cast<Index>(tensor.stride(dim));
      if (dim != 1 && tensor.size(dim) > 1 && tensor.stride(dim) * tensor.element_size() % alignment != 0)
        is_vector_ = false;
    }
  }

  bool is_vector() const { return is_vector_; }

  /// The pack's channels at another pixel of its image.
  __device__ __forceinline__ Pack load(const ChannelPack<Index>& pack, Index row, Index column) const {
    Pack values;
    F::with_pointer(data_, dtype_, [&]<class T>(const T* data) {
      data += offset_of(pack, row, column);
      if (is_vector_) {
        values = Packed<T, kWidth>::load(data).template widened<typename F::Value>();
      } else {
        values = load_strided<typename F::Value, kWidth>(data, strides_[1], pack.count);
      }
    });
    return values;
  }

  __device__ __forceinline__ void store(const ChannelPack<Index>& pack, const Pack& values) const {
    F::with_pointer(data_, dtype_, [&]<class T>(T* data) {
      data += offset_of(pack, pack.row, pack.column);
      if (is_vector_) return Packed<T, kWidth>::narrowed(values).store(data);
      store_strided(data, strides_[1], pack.count, values);
    });
  }

 private:
  __device__ __forceinline__ Index offset_of(const ChannelPack<Index>& pack, Index row, Index column) const {
    return (pack.image * strides_[0]) + (pack.channel * strides_[1]) + (row * strides_[2]) + (column * strides_[3]);
  }

  void* data_;
  Index strides_[4]{};
  ScalarType dtype_;
  bool is_vector_;
};

}  // namespace wick::gpu
