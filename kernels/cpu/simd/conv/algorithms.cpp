#include "kernels/cpu/simd/conv/algorithms.h"

#include <wick/cpu.h>
#include <wick/dispatch/operator.h>

#include "kernels/cpu/simd/conv/channel_lanes.h"
#include "kernels/cpu/simd/conv/depthwise.h"
#include "kernels/cpu/simd/conv/finite.h"
#include "kernels/cpu/simd/conv/overlap_add.h"
#include "kernels/cpu/simd/conv/pixel_lanes.h"
#include "kernels/cpu/simd/conv/plane_products.h"
#include "kernels/cpu/simd/conv/sparse_gradient.h"
#include "kernels/cpu/simd/conv/winograd/winograd.h"
#include "kernels/cpu/simd/vec.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// The share of lanes that `count` elements keep busy.
double occupancy(int64_t count, int64_t lanes) {
  return static_cast<double>(count) / static_cast<double>(round_up(count, lanes));
}

template <class T>
ConvolutionAlgorithm choose_lanes(const Correlation& shape, const Operands<T>& operands) {
  // A tile with few accumulators cannot hide their latency, which costs about as much as another half vector.
  const auto efficiency = [](int64_t count) { return occupancy(count, kLanes<T>) * (count <= kLanes<T> ? 0.67 : 1); };
  // Transposing an element of the target costs about as much as this many multiply-adds.
  constexpr double kTransposition = 16;
  const auto depth = static_cast<double>(shape.sources * shape.taps());
  const bool channels_last = operands.target.strides.channel == 1;
  const double by_channels = (depth / efficiency(shape.targets)) + (channels_last ? 0 : kTransposition);
  // Vectors of pixels straddle cache lines, and their patches take more copies.
  const double by_pixels = (1.25 * depth / efficiency(shape.grid_pixels())) + (channels_last ? kTransposition : 0);

  return by_pixels < by_channels ? ConvolutionAlgorithm::PixelLanes : ConvolutionAlgorithm::ChannelLanes;
}

/// Whether zeros must not stand in for what is outside the source. See Note [Correlations].
template <class T>
bool must_skip_outside(const Correlation& shape, const Operands<T>& operands) {
  return !shape.is_padded && shape.reads_outside() &&
         !all_finite(operands.weight.data, shape.groups * shape.targets * shape.sources * shape.taps());
}

void trace_in_place_of_winograd() {
  trace_algorithm(str(name_of(ConvolutionAlgorithm::ChannelLanes), ", as the values do not suit Winograd's algorithm"));
}

}  // namespace

const char* name_of(ConvolutionAlgorithm algorithm) {
  constexpr std::array kNames{
      "Winograd F(4x4, 3x3)",           "direct depthwise",   "implicit GEMM, channels in lanes",
      "implicit GEMM, pixels in lanes", "products of planes", "overlap-add"};
  return kNames[static_cast<size_t>(algorithm)];
}

template <class T>
ConvolutionAlgorithm choose_algorithm(const Correlation& shape, const Operands<T>& operands) {
  if (std::is_same_v<T, float> && allow_winograd() && winograd::suits(shape)) return ConvolutionAlgorithm::Winograd;
  if (plane_products::suits(shape, operands)) return ConvolutionAlgorithm::PlaneProducts;
  if (overlap_add::suits(shape)) return ConvolutionAlgorithm::OverlapAdd;
  return depthwise::suits<T>(shape) ? ConvolutionAlgorithm::Depthwise : choose_lanes(shape, operands);
}

template <class T>
void correlate(ConvolutionAlgorithm algorithm, const Correlation& shape, const Operands<T>& operands,
               const Tensor& target) {
  // Only the kernel with channels in lanes can leave such taps out.
  if ((algorithm == ConvolutionAlgorithm::Depthwise || algorithm == ConvolutionAlgorithm::PixelLanes) &&
      must_skip_outside(shape, operands))
    algorithm = ConvolutionAlgorithm::ChannelLanes;
  trace_algorithm(name_of(algorithm));
  switch (algorithm) {
    case ConvolutionAlgorithm::Winograd:
      if constexpr (std::is_same_v<T, float>) {
        if (winograd::try_to_correlate(shape, operands)) return;
      }
      trace_in_place_of_winograd();
      return correlate_in_channel_lanes(shape, operands);
    case ConvolutionAlgorithm::Depthwise:
      return depthwise::correlate(shape, operands);
    case ConvolutionAlgorithm::ChannelLanes:
      if (operands.target.strides.channel == 1 && shape.leaves_gaps()) target.zero_();
      return correlate_in_channel_lanes(shape, operands);
    case ConvolutionAlgorithm::PixelLanes:
      if (shape.leaves_gaps()) target.zero_();
      return correlate_in_pixel_lanes(shape, operands);
    case ConvolutionAlgorithm::PlaneProducts:
      return plane_products::correlate(shape, operands);
    case ConvolutionAlgorithm::OverlapAdd:
      target.zero_();
      return overlap_add::correlate(shape, operands);
  }
}

template <class T>
void weight_gradient(ConvolutionAlgorithm algorithm, const Correlation& shape, const Operands<T>& operands) {
  trace_algorithm(name_of(algorithm));
  switch (algorithm) {
    case ConvolutionAlgorithm::Winograd:
      if constexpr (std::is_same_v<T, float>) {
        if (try_sparse_weight_gradient(shape, operands))
          return trace_algorithm("sums over nonzero inputs, in place of Winograd's algorithm");
        if (winograd::try_weight_gradient(shape, operands)) return;
      }
      trace_in_place_of_winograd();
      return weight_gradient_in_channel_lanes(shape, operands);
    case ConvolutionAlgorithm::Depthwise:
      return depthwise::weight_gradient(shape, operands);
    case ConvolutionAlgorithm::ChannelLanes:
    case ConvolutionAlgorithm::OverlapAdd:
      return weight_gradient_in_channel_lanes(shape, operands);
    case ConvolutionAlgorithm::PixelLanes:
      return weight_gradient_in_pixel_lanes(shape, operands);
    case ConvolutionAlgorithm::PlaneProducts:
      return plane_products::weight_gradient(shape, operands);
  }
}

template ConvolutionAlgorithm choose_algorithm(const Correlation&, const Operands<float>&);
template void correlate(ConvolutionAlgorithm, const Correlation&, const Operands<float>&, const Tensor&);
template void weight_gradient(ConvolutionAlgorithm, const Correlation&, const Operands<float>&);
template ConvolutionAlgorithm choose_algorithm(const Correlation&, const Operands<double>&);
template void correlate(ConvolutionAlgorithm, const Correlation&, const Operands<double>&, const Tensor&);
template void weight_gradient(ConvolutionAlgorithm, const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD
