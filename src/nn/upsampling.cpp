#include <wick/nn/upsampling.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/operators.h>
#include <wick/primitives/index.h>

#include "src/autocast/casts.h"
#include "src/core/arithmetic.h"
#include "src/ops/composite.h"
#include "src/ops/requirements.h"

#include <cmath>

// Each dimension is resized by itself. A position of the result is a weighted sum of a few taps on the input.

namespace wick::nn {
namespace {

using functional::InterpolateFuncOptions;

/// In the order of `InterpolationMode`.
enum Mode : uint8_t { kFloor, kClosest, kFirstLinear };
constexpr std::array kModeWords{"kNearest", "kNearestExact", "kLinear", "kBilinear", "kTrilinear"};

struct Axis {
  int64_t dim;
  int64_t from;
  int64_t to;
  /// The input's pixels for each of the result's.
  double step;
  /// The result's positions that are being computed.
  int64_t first = 0;
  int64_t last = to;
};

ScalarType computing_dtype(const Tensor& input) { return input.scalar_type() == kDouble ? kDouble : kFloat; }

Tensor positions(const Axis& axis, ScalarType dtype) { return arange(axis.first, axis.last, dtype); }

Tensor taken(const Tensor& input, int64_t dim, const Tensor& sources) {
  return ops::index(input, dim, sources.to(input.device()), false);
}

/// As in PyTorch, a position is found in the type that computes and rounded from float32, unless that is too coarse to
/// tell the centres of neighbours apart.
Tensor nearest_sources(const Axis& axis, ScalarType dtype, size_t mode) {
  const bool fits_float = std::max(axis.from, axis.to) <= 1 << (std::numeric_limits<float>::digits - 1);
  const Tensor exact = positions(axis, fits_float ? dtype : kDouble).add_(mode == kClosest ? 0.5 : 0).mul_(axis.step);
  return (fits_float ? exact.to(kFloat) : exact).to(kLong).clamp_max_(axis.from - 1);
}

/// The taps of each position, as [taps, positions] on the CPU.
struct Taps {
  Tensor sources;
  Tensor weights;
};

Taps linear_taps(const Axis& axis, bool align_corners) {
  const Tensor exact = align_corners ? positions(axis, kDouble).mul_(axis.step)
                                     : positions(axis, kDouble).add_(0.5).mul_(axis.step).sub_(0.5).clamp_min_(0);
  const Tensor sources = exact.floor() + arange(2, kDouble).unsqueeze(1);
  return {sources.to(kLong).clamp_max_(axis.from - 1), sources.sub_(exact).abs_().neg_().add_(1)};
}

/// The gradient of each pass over the input has the input's size, so a pass takes several taps if there are more.
constexpr int64_t kMostPasses = 32;

/// A triangle that is as much wider as the image shrinks, and ends at its edges.
Taps antialiased_taps(const Axis& axis) {
  const double radius = std::max(axis.step, 1.0);
  const auto widest = static_cast<int64_t>(std::min(std::ceil(2 * radius) + 1, static_cast<double>(axis.from)));
  const int64_t count = round_up(widest, ceil_div(widest, kMostPasses));
  const Tensor centres = (positions(axis, kDouble) + 0.5) * axis.step;
  const Tensor sources = (centres - radius + 0.5).floor().clamp_min(0) + arange(count, kDouble).unsqueeze(1);
  const Tensor weights =
      (sources + 0.5).sub_(centres).abs_().div_(-radius).add_(1).clamp_min_(0).mul_(sources < axis.from);
  // Taps beyond the window read its last pixel again, lest a NaN come in from outside.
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
    const Tensor pixels = taken(input, dim, per_pass > 1 ? taps.sources.narrow(0, tap, per_pass) : taps.sources[tap]);
    const Tensor factors = weights.narrow(0, tap, per_pass).view(weight_sizes);
    sum = sum.defined() ? sum.addcmul_(pixels, factors) : pixels * factors;
  }
  return per_pass > 1 ? sum.sum(dim) : sum;
}

Tensor resized(const Tensor& input, const Axis& axis, const InterpolateFuncOptions& options) {
  const size_t mode = options.mode().index();
  if (mode < kFirstLinear) return taken(input, axis.dim, nearest_sources(axis, computing_dtype(input), mode));
  return blended(
      input, axis.dim,
      options.antialias() ? antialiased_taps(axis) : linear_taps(axis, options.align_corners().value_or(false)));
}

/// The tables of a position are dozens of times larger than a pixel, so a long dimension is resized in stretches. That
/// would give each its own gradient of the whole input, so it is not done for one that needs a gradient.
Tensor resized_in_stretches(const Tensor& input, Axis axis, const InterpolateFuncOptions& options) {
  constexpr int64_t kPixelsInStretch = 1 << 16;
  const int64_t stretch = ceil_div(kPixelsInStretch, options.antialias() ? ceil_div(axis.from, axis.to) : 1);
  if (axis.to <= stretch || (input.requires_grad() && GradMode::is_enabled())) return resized(input, axis, options);
  std::vector<Tensor> parts;
  for (; axis.first < axis.to; axis.first += stretch) {
    axis.last = std::min(axis.first + stretch, axis.to);
    parts.push_back(resized(input, axis, options));
  }
  return cat(parts, axis.dim);
}

void require_consistent(const Tensor& input, const InterpolateFuncOptions& options) {
  const int64_t axes = input.dim() - 2;
  const size_t mode = options.mode().index();
  require(axes >= 1 && axes <= 3, "the input has sizes {}; pass [N, C, ...] with 1 to 3 more dimensions",
          input.sizes());
  require(options.size().has_value() != options.scale_factor().has_value(),
          "give either size or scale_factor, and not both");
  const size_t given = options.size() ? options.size()->size() : options.scale_factor()->size();
  require(std::cmp_equal(given, axes), "there are {} sizes or factors for input {}; give {}", given, input.sizes(),
          axes);
  require(!options.size() || !options.recompute_scale_factor().value_or(false),
          "recompute_scale_factor means nothing with size; leave it out");
  require(mode < kFirstLinear || std::cmp_equal(mode - kFirstLinear + 1, axes), "{} does not fit input {}; use {}",
          kModeWords[mode], input.sizes(), kModeWords[kFirstLinear + axes - 1]);
  require(mode >= kFirstLinear || !options.align_corners(), "align_corners means nothing with {}; leave it out",
          kModeWords[mode]);
  require(!options.antialias() || std::holds_alternative<enumtype::kBilinear>(options.mode()),
          "antialias needs kBilinear, not {}", kModeWords[mode]);
  if (mode >= kFirstLinear && input.scalar_type() != kByte) require_floating("the input", input.scalar_type());
}

Axis axis_of(const Tensor& input, int64_t dim, const InterpolateFuncOptions& options) {
  const int64_t from = input.size(dim);
  const double factor = options.scale_factor() ? (*options.scale_factor())[dim - 2] : 0;
  const int64_t to =
      options.size() ? (*options.size())[dim - 2] : Scalar(std::floor(static_cast<double>(from) * factor)).toLong();
  require(from > 0 && to > 0, "{} pixels cannot become {}; both must be positive", from, to);
  if (options.align_corners().value_or(false))
    return {dim, from, to, to > 1 ? static_cast<double>(from - 1) / static_cast<double>(to - 1) : 0};
  const bool keeps_factor = options.scale_factor() && !options.recompute_scale_factor().value_or(false);
  return {dim, from, to, keeps_factor ? 1 / factor : static_cast<double>(from) / static_cast<double>(to)};
}

}  // namespace

Tensor functional::interpolate(const Tensor& input, const InterpolateFuncOptions& options) {
  if (autocast::is_on()) return autocast::call(Tags::AutocastFloatOnGpu, interpolate, input, options);
  return in_name_of("interpolate", [&] {
    require_consistent(input, options);
    const size_t mode = options.mode().index();
    // Pixels are converted as they are blended, but the gradients of the taps must add up in the wider dtype too.
    Tensor result = mode >= kFirstLinear && input.requires_grad() ? input.to(computing_dtype(input)) : input;
    for (int64_t dim = input.dim() - 1; dim >= 2; --dim) {
      const Axis axis = axis_of(input, dim, options);
      if (mode < kFirstLinear || axis.from != axis.to) result = resized_in_stretches(result, axis, options);
    }
    if (result.is_floating_point() && !input.is_floating_point()) result.round_();
    return result.to(input.scalar_type(), false, /*copy=*/result.is_same(input))
        .contiguous(input.suggest_memory_format());
  });
}

UpsampleImpl::UpsampleImpl(UpsampleOptions settings) : options(std::move(settings)) {}

Tensor UpsampleImpl::forward(const Tensor& input) {
  return functional::interpolate(input, InterpolateFuncOptions()
                                            .size(options.size())
                                            .scale_factor(options.scale_factor())
                                            .mode(options.mode())
                                            .align_corners(options.align_corners()));
}

void UpsampleImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::Upsample(";
  if (options.scale_factor()) out << "scale_factor=" << ArrayRef<double>(*options.scale_factor()) << ", ";
  if (options.size()) out << "size=" << IntArrayRef(*options.size()) << ", ";
  out << "mode=" << kModeWords[options.mode().index()] << ')';
}

}  // namespace wick::nn
