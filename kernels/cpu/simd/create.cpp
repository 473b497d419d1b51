#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>

#include "kernels/common/sequences.h"
#include "kernels/cpu/simd/generate.h"
#include "kernels/cpu/simd/masked_fill.h"
#include "kernels/cpu/simd/vec.h"
#include "src/core/visit_dtype.h"

#include <cmath>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class Element, class T>
void tabulate_batch(const Element element, int64_t first, T* values) {
  // Vectors convert 32-bit integers to doubles, but not 64-bit ones.
  const auto start = static_cast<T>(first);
  for (int i = 0; i < kBatch; ++i) values[i] = element(start + i);
}

void fill(const Tensor& out, const TensorSpec& /*spec*/, Device /*device*/, const Scalar& value) {
  alignas(double) std::array<char, sizeof(double)> element{};
  visit_dtype(out.scalar_type(), [&]<class T> { new (element.data()) T(value.to<T>()); });
  const Block source{element.data(), out.scalar_type(), 0, 0};
  if (out.is_contiguous()) {
    return parallel_for(0, out.numel(), kElementGrain, [&](int64_t first, int64_t last) {
      const Block all{static_cast<char*>(out.data_ptr()), out.scalar_type(), 1, 1};
      if (element == decltype(element){}) {
        std::memset(all.row(first), 0, (last - first) * out.element_size());
      } else {
        convert({all.row(first), all.dtype, 1, 0}, source, 1, last - first);
      }
    });
  }
  const Iteration iteration(out, {});
  const Tiling tiling(iteration);
  parallel_for(0, tiling.count(), tiling.grain(), [&](int64_t first, int64_t last) {
    tiling.for_each(first, last,
                    [&source](const Tile& tile) { convert(tile.blocks[0], source, tile.rows, tile.columns); });
  });
}

/// Element i is `element(i)`, converted to the dtype.
template <class Element>
void tabulate(const Tensor& out, const Element& element) {
  using T = decltype(element(0));
  generate<T>(out, [&element](int64_t first, int64_t /*count*/, T* values) { tabulate_batch(element, first, values); });
}

void arange(const Tensor& out, int64_t count, ScalarType dtype, Device /*device*/, const Scalar& start,
            const Scalar& step) {
  // Whole numbers of this size are exact in doubles, which vectors can convert to floats.
  const RealProgression real{start.toDouble(), step.toDouble()};
  if (isFloatingType(dtype) && std::abs(real.start) + (std::abs(real.step) * static_cast<double>(count)) < 0x1p53)
    return tabulate(out, real);
  visit_progression(start, step, [&out](const auto& progression) { tabulate(out, progression); });
}

void linspace(const Tensor& out, int64_t count, ScalarType /*dtype*/, Device /*device*/, double start, double end) {
  tabulate(out, Linspace(start, end, count));
}

}  // namespace

void register_create_kernels() {
  ops::fill.set_kernel(kCPU, fill);
  ops::masked_fill.set_kernel(kCPU, masked_fill_kernel);
  ops::arange.set_kernel(kCPU, arange);
  ops::linspace.set_kernel(kCPU, linspace);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
