#pragma once

#include "kernels/cpu/simd/conv/operands.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu::WICK_SIMD {

enum class ConvolutionAlgorithm { Winograd, Depthwise, ChannelLanes, PixelLanes, PlaneProducts, OverlapAdd };

const char* name_of(ConvolutionAlgorithm algorithm);

/// docs/performance.md states this rule for users.
template <class T>
ConvolutionAlgorithm choose_algorithm(const Correlation& shape, const Operands<T>& operands);

/// `target` is the tensor that `operands.target` lies on.
template <class T>
void correlate(ConvolutionAlgorithm algorithm, const Correlation& shape, const Operands<T>& operands,
               const Tensor& target);

template <class T>
void weight_gradient(ConvolutionAlgorithm algorithm, const Correlation& shape, const Operands<T>& operands);

/// Contiguous or channels last, and of the dtype in which it is multiplied.
inline Tensor widened_dense(const Tensor& tensor) {
  return tensor.to(widened(tensor.scalar_type())).contiguous(tensor.suggest_memory_format());
}

/// A dense weight [K, C / groups, R, S], where K counts the output channels.
template <class T>
Filters<T> filters_of(const Tensor& weight, int64_t groups) {
  const Images<T> images = images_of<T>(weight);
  return {images.data, weight.size(0) / groups * images.strides.image, images.strides.image, images.strides.channel,
          images.strides.column};
}

}  // namespace wick::cpu::WICK_SIMD
