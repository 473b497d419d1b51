#include "kernels/cpu/simd/conv/plane_products.h"

#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/gemm/part.h"

namespace wick::cpu::WICK_SIMD::plane_products {
namespace {

// A gradient's sums in float span at most this many pixels of a region. See Note [Long sums].
constexpr int64_t kRegionPixels = 4096;

bool is_identity(const CorrelationAxis& axis) {
  return axis.taps.size() == 1 && axis.taps[0].offset == 0 && axis.source_step == 1 && axis.target_step == 1;
}

template <class T>
bool has_planes(const Images<T>& images, int64_t width) {
  return images.strides.column == 1 && images.strides.row == width;
}

/// A row for each channel, and a column for each pixel of the region.
template <class T>
StridedMatrix<T> planes_of(Images<T> images, const Region& region) {
  return {images.from(region.images.first, 0, region.rows.first, region.columns.first).data, images.strides.channel};
}

Regions regions_of(const Correlation& shape, int64_t threads) {
  Regions regions(shape, kRegionPixels, 1);
  regions.balance(1, threads);
  return regions;
}

}  // namespace

template <class T>
bool suits(const Correlation& shape, const Operands<T>& operands) {
  constexpr int64_t kFewestChannels = 8;
  return shape.groups == 1 && is_identity(shape.down) && is_identity(shape.across) && !shape.reads_outside() &&
         has_planes(operands.source, shape.across.target_size) &&
         has_planes(operands.target, shape.across.target_size) && shape.grid_pixels() >= 12 * kLanes<T> &&
         std::min(shape.sources, shape.targets) >= kFewestChannels;
}

template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands) {
  StridedMatrix<const T> weights{operands.weight.data, operands.weight.target_stride, operands.weight.source_stride};
  // The input's gradient reads the weight transposed, which is done once for all images.
  const Scratch<T> transposed(weights.column_stride == 1 ? 0 : shape.targets * shape.sources);
  if (weights.column_stride != 1) {
    copy_matrix<T>(weights, {transposed.data(), shape.sources}, shape.targets, shape.sources);
    weights = {transposed.data(), shape.sources};
  }
  const int64_t threads = shape.threads(kLanes<T>);
  const Regions regions = regions_of(shape, threads);
  share_out(regions.count(), threads, [&](int64_t first, int64_t last) {
    for (int64_t item = first; item < last; ++item) {
      const Region region = regions[item];
      multiply(Part<T>{shape.targets,
                       region.pixels(),
                       shape.sources,
                       weights,
                       planes_of<const T>(operands.source, region),
                       planes_of(operands.target, region),
                       {operands.bias, 1, 0},
                       1},
               Algorithm::Packed);
      if (operands.finish) (*operands.finish)({region.images, {0, shape.targets}, region.rows, region.columns});
    }
  });
}

template <class T>
void weight_gradient(const Correlation& shape, const Operands<T>& operands) {
  // The side with the more channels is read in place, and the other is transposed as it is packed.
  const bool is_by_targets = shape.targets >= shape.sources;
  const auto [columns, rows] = std::minmax(shape.targets, shape.sources);
  const int64_t threads = shape.threads(kLanes<T>);
  const Regions regions = regions_of(shape, threads);
  const PartialGradients<T> parts(shape, operands.weight, regions.count(), 1, threads);
  share_out(parts.count(), threads, [&, rows = rows, columns = columns](int64_t first, int64_t last) {
    const Scratch<T> sums(rows * columns);
    for (int64_t part = first; part < last; ++part) {
      const Span span = parts.regions_of(part);
      for (int64_t i = 0; i < span.count; ++i) {
        const Region region = regions[span.first + i];
        multiply(Part<T>{rows,
                         columns,
                         region.pixels(),
                         planes_of<const T>(is_by_targets ? operands.target : operands.source, region),
                         planes_of<const T>(is_by_targets ? operands.source : operands.target, region).transposed(),
                         {sums.data(), columns},
                         {i == 0 ? nullptr : sums.data(), columns},
                         1},
                 Algorithm::Packed);
      }
      const StridedMatrix<T> gradient{parts[part].data, parts[part].target_stride, parts[part].source_stride};
      copy_matrix<T>({sums.data(), columns}, is_by_targets ? gradient : gradient.transposed(), rows, columns);
    }
  });
  parts.add_up();
}

template bool suits(const Correlation&, const Operands<float>&);
template bool suits(const Correlation&, const Operands<double>&);
template void correlate(const Correlation&, const Operands<float>&);
template void correlate(const Correlation&, const Operands<double>&);
template void weight_gradient(const Correlation&, const Operands<float>&);
template void weight_gradient(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD::plane_products
