#include <wick/ops/upsampling.h>

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>

#include "src/core/arithmetic.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"
#include "src/ops/upsampling.h"

#include <cmath>

// Each dimension is resized by itself. A position of the result is a weighted sum of a few taps on the input.

namespace wick {
namespace {

using Filter = Resampling::Filter;

struct ResizedAxis {
  int64_t dim;
  int64_t from;
  int64_t to;
  /// The distance in input pixels between neighbouring pixels of the result.
  double step;
  /// The result's positions that are being computed.
  int64_t first = 0;
  int64_t last = to;
};

ScalarType computing_dtype(const Tensor& input) { return input.scalar_type() == kDouble ? kDouble : kFloat; }

Tensor output_positions(const ResizedAxis& axis, ScalarType dtype) { return arange(axis.first, axis.last, dtype); }

Tensor pixels_at(const Tensor& input, int64_t dim, const Tensor& sources) {
  return ops::index(input, dim, sources.to(input.device()), false);
}

/// PyTorch rounds a position to float32 before it rounds it down, and so does this. The exception is an axis so long
/// that float32 cannot tell the centres of neighbouring pixels apart.
Tensor nearest_sources(const ResizedAxis& axis, ScalarType dtype, Filter filter) {
  const bool fits_float = std::max(axis.from, axis.to) <= 1 << (std::numeric_limits<float>::digits - 1);
  const Tensor exact = output_positions(axis, fits_float ? dtype : kDouble)
                           .add_(filter == Filter::NearestExact ? 0.5 : 0)
                           .mul_(axis.step);
  return (fits_float ? exact.to(kFloat) : exact).to(kLong).clamp_max_(axis.from - 1);
}

/// The taps of each position, as [taps, positions] on the CPU.
struct Taps {
  Tensor sources;
  Tensor weights;
};

Taps linear_taps(const ResizedAxis& axis, bool align_corners) {
  const Tensor exact = align_corners
                           ? output_positions(axis, kDouble).mul_(axis.step)
                           : output_positions(axis, kDouble).add_(0.5).mul_(axis.step).sub_(0.5).clamp_min_(0);
  const Tensor sources = exact.floor() + arange(2, kDouble).unsqueeze(1);
  return {sources.to(kLong).clamp_max_(axis.from - 1), sources.sub_(exact).abs_().neg_().add_(1)};
}

/// Each pass over the input adds a gradient of the input's size. A filter with more taps than this takes several in a
/// pass.
constexpr int64_t kMostPasses = 32;

/// A triangular filter whose width grows with the factor by which the image shrinks. It is cut off at the image's
/// edges.
Taps antialiased_taps(const ResizedAxis& axis) {
  const double radius = std::max(axis.step, 1.0);
  const auto widest = static_cast<int64_t>(std::min(std::ceil(2 * radius) + 1, static_cast<double>(axis.from)));
  const int64_t count = round_up(widest, ceil_div(widest, kMostPasses));
  const Tensor centres = (output_positions(axis, kDouble) + 0.5) * axis.step;
  const Tensor sources = (centres - radius + 0.5).floor().clamp_min(0) + arange(count, kDouble).unsqueeze(1);
  const Tensor weights =
      (sources + 0.5).sub_(centres).abs_().div_(-radius).add_(1).clamp_min_(0).mul_(sources < axis.from);
  // Taps beyond the window read its last pixel again, so that a NaN from outside the window cannot enter.
  const Tensor last = ((centres + radius + 0.5).floor() - 1).clamp(0, axis.from - 1);
  return {sources.clamp_max_(last).to(kLong),
          weights.div_(weights.sum(0).clamp_min(std::numeric_limits<double>::min()))};
}

Tensor blended(const Tensor& input, int64_t dim, const Taps& taps) {
  const int64_t count = taps.weights.size(0);
  const int64_t per_pass = ceil_div(count, kMostPasses);
  Dims weight_sizes(input.dim() - dim - 1, 1);
  weight_sizes.insert(0, taps.weights.size(1));
  if (per_pass > 1) weight_sizes.insert(0, per_pass);
  const Tensor weights = taps.weights.to(input.device(), computing_dtype(input));
  Tensor sum;
  for (int64_t tap = 0; tap < count; tap += per_pass) {
    const Tensor pixels =
        pixels_at(input, dim, per_pass > 1 ? taps.sources.narrow(0, tap, per_pass) : taps.sources[tap]);
    const Tensor factors = weights.narrow(0, tap, per_pass).view(weight_sizes);
    sum = sum.defined() ? sum.addcmul_(pixels, factors) : pixels * factors;
  }
  return per_pass > 1 ? sum.sum(dim) : sum;
}

Tensor resized_along(const Tensor& input, const ResizedAxis& axis, Resampling how) {
  if (!how.blends()) return pixels_at(input, axis.dim, nearest_sources(axis, computing_dtype(input), how.filter));
  return blended(input, axis.dim,
                 how.filter == Filter::Antialiased ? antialiased_taps(axis) : linear_taps(axis, how.align_corners));
}

/// The taps of one position take dozens of times the memory of a pixel, so a long dimension is resized a stretch at a
/// time. An input that needs a gradient is not split, since each stretch would get a gradient of the whole input.
Tensor resized_in_stretches(const Tensor& input, ResizedAxis axis, Resampling how) {
  constexpr int64_t kPixelsInStretch = 1 << 16;
  const int64_t stretch =
      ceil_div(kPixelsInStretch, how.filter == Filter::Antialiased ? ceil_div(axis.from, axis.to) : 1);
  if (axis.to <= stretch || (input.requires_grad() && GradMode::is_enabled())) return resized_along(input, axis, how);
  std::vector<Tensor> parts;
  for (; axis.first < axis.to; axis.first += stretch) {
    axis.last = std::min(axis.first + stretch, axis.to);
    parts.push_back(resized_along(input, axis, how));
  }
  return cat(parts, axis.dim);
}

ResizedAxis axis_between(int64_t dim, int64_t from, int64_t to, optional<double> scale, bool align_corners) {
  require(from > 0 && to > 0, "{} pixels cannot become {}; both must be positive", from, to);
  if (align_corners) return {dim, from, to, to > 1 ? static_cast<double>(from - 1) / static_cast<double>(to - 1) : 0};
  return {dim, from, to, scale.value_or(0) > 0 ? 1 / *scale : static_cast<double>(from) / static_cast<double>(to)};
}

void require_axes(const Tensor& input, size_t axes, size_t given) {
  require(std::cmp_equal(input.dim(), axes + 2), "the input has sizes {}; pass [N, C, ...] with {} more dimensions",
          input.sizes(), axes);
  require(given == axes, "there are {} sizes or factors for input {}; give {}", given, input.sizes(), axes);
}

Tensor resize_each_axis(const Tensor& input, Resampling how, IntArrayRef sizes, ArrayRef<optional<double>> scales) {
  require_axes(input, scales.size(), sizes.size());
  if (how.blends() && input.scalar_type() != kByte) require_floating("the input", input.scalar_type());
  // Pixels are converted as they are blended, but the gradients of the taps must add up in the wider dtype too.
  Tensor result = how.blends() && input.requires_grad() ? input.to(computing_dtype(input)) : input;
  for (int64_t dim = input.dim() - 1; dim >= 2; --dim) {
    const ResizedAxis axis = axis_between(dim, input.size(dim), sizes[dim - 2], scales[dim - 2], how.align_corners);
    if (!how.blends() || axis.from != axis.to) result = resized_in_stretches(result, axis, how);
  }
  if (result.is_floating_point() && !input.is_floating_point()) result.round_();
  return result.to(input.scalar_type(), false, /*copy=*/result.is_same(input))
      .contiguous(input.suggest_memory_format());
}

Tensor resize(const Tensor& input, Resampling how, IntArrayRef sizes, ArrayRef<optional<double>> scales) {
  return autocast::call(Tags::AutocastFloatOnGpu, resize_each_axis, input, how, sizes, scales);
}

}  // namespace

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
  return resize(self, {Filter::Antialiased, align_corners}, output_size, {scales_h, scales_w});
}
WICK_COMPOSITE(_upsample_bilinear2d_aa, (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
                                         optional<ArrayRef<double>> scale_factors) -> Tensor) {
  return resize(input, {Filter::Antialiased, align_corners}, 2, output_size, scale_factors);
}

}  // namespace wick
