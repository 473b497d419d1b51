#include <wick/ops/upsampling.h>

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>

#include "src/common/widen.h"
#include "src/core/arithmetic.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"
#include "src/ops/requirements.h"
#include "src/ops/upsampling.h"

#include <cmath>
#include <limits>

// Each dimension is resized by itself. A position of the result is a weighted sum of a few taps on the input.

namespace wick {
namespace {

using Filter = Resampling::Filter;

TensorSpec resample_rule(const Tensor& self, int64_t dim, int64_t size, double step, Filter /*filter*/,
                         bool /*align_corners*/, bool /*transposed*/) {
  const ScalarType dtype = self.scalar_type() == kByte ? kFloat : self.scalar_type();
  require_floating("the input", dtype);
  require(self.size(dim) > 0 && size > 0 && dim >= 0, "{} pixels cannot become {}; both must be positive",
          self.size(dim), size);
  require(step >= 0 && std::isfinite(step), "the scale gives a step of {}; use a finite one", step);
  return TensorSpec::dense(sizes_with(self, dim, size), dtype, self.suggest_memory_format());
}

double step_between(int64_t from, int64_t to, optional<double> scale, bool align_corners) {
  require(from > 0 && to > 0, "{} pixels cannot become {}; both must be positive", from, to);
  if (align_corners) return to > 1 ? static_cast<double>(from - 1) / static_cast<double>(to - 1) : 0;
  return scale.value_or(0) > 0 ? 1 / *scale : static_cast<double>(from) / static_cast<double>(to);
}

/// Integers are picked and not weighted, so that they stay exact.
Tensor nearest_integers(const Tensor& input, int64_t dim, int64_t size, double step, Filter filter) {
  // Resizing the pixels' numbers tells which to pick, on the input's own device. They are float32 wherever that holds
  // them, so that integers are picked from the same pixels as floats are.
  const bool fits_float = input.size(dim) <= 1 << std::numeric_limits<float>::digits;
  const Tensor numbers = arange(input.size(dim), TensorOptions(fits_float ? kFloat : kDouble).device(input.device()));
  const Tensor sources = ops::resample(numbers, 0, size, step, filter, false, false).to(kLong);
  if (input.suggest_memory_format() == MemoryFormat::Contiguous) return ops::index(input, dim, sources, false);
  // The result is contiguous, so the channels go last to stay together.
  return ops::index(input.movedim(1, -1), dim - 1, sources, false).movedim(-1, 1);
}

void require_axes(const Tensor& input, size_t axes, size_t given) {
  require(std::cmp_equal(input.dim(), axes + 2), "the input has sizes {}; pass [N, C, ...] with {} more dimensions",
          input.sizes(), axes);
  require(given == axes, "there are {} sizes or factors for input {}; give {}", given, input.sizes(), axes);
}

Tensor resize_each_axis(const Tensor& input, Resampling how, IntArrayRef sizes, ArrayRef<optional<double>> scales) {
  require_axes(input, scales.size(), sizes.size());
  if (how.blends() && input.scalar_type() != kByte) require_floating("the input", input.scalar_type());
  Tensor result = how.blends() && input.is_floating_point() ? widen(input) : input;
  // The last axis is the slowest to resize, so that is done while the tensor is at its smallest.
  const bool grows = count_of(sizes) > count_of(input.sizes().slice(2));
  // A result that cannot be allocated is refused before the earlier axes take their time.
  if (count_of(sizes) > INT32_MAX) result.new_empty(leading_sizes(input, 2, sizes));
  for (int64_t i = 2; i < input.dim(); ++i) {
    const int64_t dim = grows ? input.dim() + 1 - i : i;
    const int64_t size = sizes[dim - 2];
    const double step = step_between(input.size(dim), size, scales[dim - 2], how.align_corners);
    if (size == input.size(dim) && (step == 1 || (how.blends() && how.filter != Filter::Cubic))) continue;
    result = result.is_floating_point() || how.blends()
                 ? ops::resample(result, dim, size, step, how.filter, how.align_corners, false)
                 : nearest_integers(result, dim, size, step, how.filter);
  }
  if (result.is_floating_point() && !input.is_floating_point()) result.round_().clamp_(0, UINT8_MAX);
  return result.to(input.scalar_type(), false, /*copy=*/result.is_same(input))
      .contiguous(input.suggest_memory_format());
}

Tensor resize(const Tensor& input, Resampling how, IntArrayRef sizes, ArrayRef<optional<double>> scales) {
  return autocast::call(Tags::AutocastFloatOnGpu, resize_each_axis, input, how, sizes, scales);
}

}  // namespace

constinit decltype(ops::resample) ops::resample{
    "resample(self, dim, size, step, filter, align_corners, transposed)", resample_rule, Tags::None,
    gradient("self", "grad, self, dim, step, filter, align_corners, transposed",
             [](const Tensor& grad, const TensorSpec& self, int64_t dim, double step, Filter filter, bool align_corners,
                bool transposed) {
               return ops::resample(grad, dim, self.sizes[dim], step, filter, align_corners, !transposed);
             })};

Dims scaled_sizes(const Tensor& input, ArrayRef<double> factors) {
  Dims sizes;
  for (int64_t axis = 0; axis < std::ssize(factors); ++axis)
    sizes.push_back(Scalar(std::floor(static_cast<double>(input.size(axis + 2)) * factors[axis])).toLong());
  return sizes;
}

Tensor resize(const Tensor& input, Resampling how, size_t axes, OptionalIntArrayRef sizes,
              optional<ArrayRef<double>> factors) {
  require(sizes.has_value() != factors.has_value(), "give either size or scale_factor, and not both");
  require_axes(input, axes, factors ? factors->size() : sizes.size());
  if (!factors) return resize(input, how, sizes, std::vector<optional<double>>(axes));
  return resize(input, how, scaled_sizes(input, *factors),
                std::vector<optional<double>>(factors->begin(), factors->end()));
}

WICK_COMPOSITE(upsample_nearest1d, (const Tensor& self, IntArrayRef output_size, optional<double> scales) -> Tensor) {
  return resize(self, {Filter::Nearest}, output_size, {scales});
}
WICK_COMPOSITE(upsample_nearest1d, (const Tensor& input, OptionalIntArrayRef output_size,
                                    optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Nearest}, 1, output_size, scale_factors);
}

WICK_COMPOSITE(upsample_nearest2d, (const Tensor& self, IntArrayRef output_size, optional<double> scales_h,
                                    optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::Nearest}, output_size, {scales_h, scales_w});
}
WICK_COMPOSITE(upsample_nearest2d, (const Tensor& input, OptionalIntArrayRef output_size,
                                    optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Nearest}, 2, output_size, scale_factors);
}

WICK_COMPOSITE(upsample_nearest3d, (const Tensor& self, IntArrayRef output_size, optional<double> scales_d,
                                    optional<double> scales_h, optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::Nearest}, output_size, {scales_d, scales_h, scales_w});
}
WICK_COMPOSITE(upsample_nearest3d, (const Tensor& input, OptionalIntArrayRef output_size,
                                    optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Nearest}, 3, output_size, scale_factors);
}

WICK_COMPOSITE(_upsample_nearest_exact1d,
               (const Tensor& self, IntArrayRef output_size, optional<double> scales) -> Tensor) {
  return resize(self, {Filter::NearestExact}, output_size, {scales});
}
WICK_COMPOSITE(_upsample_nearest_exact1d, (const Tensor& input, OptionalIntArrayRef output_size,
                                           optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::NearestExact}, 1, output_size, scale_factors);
}

WICK_COMPOSITE(_upsample_nearest_exact2d, (const Tensor& self, IntArrayRef output_size, optional<double> scales_h,
                                           optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::NearestExact}, output_size, {scales_h, scales_w});
}
WICK_COMPOSITE(_upsample_nearest_exact2d, (const Tensor& input, OptionalIntArrayRef output_size,
                                           optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::NearestExact}, 2, output_size, scale_factors);
}

WICK_COMPOSITE(_upsample_nearest_exact3d, (const Tensor& self, IntArrayRef output_size, optional<double> scales_d,
                                           optional<double> scales_h, optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::NearestExact}, output_size, {scales_d, scales_h, scales_w});
}
WICK_COMPOSITE(_upsample_nearest_exact3d, (const Tensor& input, OptionalIntArrayRef output_size,
                                           optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::NearestExact}, 3, output_size, scale_factors);
}

WICK_COMPOSITE(upsample_linear1d,
               (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales) -> Tensor) {
  return resize(self, {Filter::Linear, align_corners}, output_size, {scales});
}
WICK_COMPOSITE(upsample_linear1d, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                   optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Linear, align_corners}, 1, output_size, scale_factors);
}

WICK_COMPOSITE(upsample_bilinear2d, (const Tensor& self, IntArrayRef output_size, bool align_corners,
                                     optional<double> scales_h, optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::Linear, align_corners}, output_size, {scales_h, scales_w});
}
WICK_COMPOSITE(upsample_bilinear2d, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                     optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Linear, align_corners}, 2, output_size, scale_factors);
}

WICK_COMPOSITE(upsample_trilinear3d,
               (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_d,
                optional<double> scales_h, optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::Linear, align_corners}, output_size, {scales_d, scales_h, scales_w});
}
WICK_COMPOSITE(upsample_trilinear3d, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                      optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Linear, align_corners}, 3, output_size, scale_factors);
}

WICK_COMPOSITE(_upsample_bilinear2d_aa, (const Tensor& self, IntArrayRef output_size, bool align_corners,
                                         optional<double> scales_h, optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::AntialiasedLinear, align_corners}, output_size, {scales_h, scales_w});
}
WICK_COMPOSITE(_upsample_bilinear2d_aa, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                         optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::AntialiasedLinear, align_corners}, 2, output_size, scale_factors);
}

WICK_COMPOSITE_FORMS(upsample_bicubic2d, (OUT),
                     (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_h,
                      optional<double> scales_w)
                         ->Tensor) {
  return resize(self, {Filter::Cubic, align_corners}, output_size, {scales_h, scales_w});
}

WICK_COMPOSITE(upsample_bicubic2d, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                    optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Cubic, align_corners}, 2, output_size, scale_factors);
}

WICK_COMPOSITE(_upsample_bicubic2d_aa, (const Tensor& self, IntArrayRef output_size, bool align_corners,
                                        optional<double> scales_h, optional<double> scales_w) -> Tensor) {
  return resize(self, {Filter::AntialiasedCubic, align_corners}, output_size, {scales_h, scales_w});
}

WICK_COMPOSITE(_upsample_bicubic2d_aa, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                        optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::AntialiasedCubic, align_corners}, 2, output_size, scale_factors);
}

WICK_OUT_BY_COPY(upsample_nearest1d, Overlap::Identical, (const Tensor& self, IntArrayRef size, optional<double> w));
WICK_OUT_BY_COPY(upsample_nearest2d, Overlap::Identical,
                 (const Tensor& self, IntArrayRef size, optional<double> h, optional<double> w));
WICK_OUT_BY_COPY(upsample_nearest3d, Overlap::Identical,
                 (const Tensor& self, IntArrayRef size, optional<double> d, optional<double> h, optional<double> w));
WICK_OUT_BY_COPY(upsample_linear1d, Overlap::Identical,
                 (const Tensor& self, IntArrayRef size, bool align_corners, optional<double> w));
WICK_OUT_BY_COPY(upsample_bilinear2d, Overlap::Identical,
                 (const Tensor& self, IntArrayRef size, bool align_corners, optional<double> h, optional<double> w));
WICK_OUT_BY_COPY(upsample_trilinear3d, Overlap::Identical,
                 (const Tensor& self, IntArrayRef size, bool align_corners, optional<double> d, optional<double> h,
                  optional<double> w));

}  // namespace wick
