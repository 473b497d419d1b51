#include <wick/nn/upsampling.h>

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
};

/// The taps of each position, as [taps, positions] on the CPU.
struct Taps {
  Tensor sources;
  Tensor weights;
};

Tensor positions(const Axis& axis, ScalarType dtype) { return arange(axis.to, dtype); }

/// As in PyTorch, a position is found in the type that computes and rounded from float32.
Tensor nearest_sources(const Axis& axis, ScalarType dtype, size_t mode) {
  const Tensor exact = (positions(axis, dtype) + (mode == kClosest ? 0.5 : 0)) * axis.step;
  return exact.to(kFloat).to(kLong).clamp_max(axis.from - 1);
}

Taps linear_taps(const Axis& axis, bool align_corners) {
  const Tensor exact = align_corners ? positions(axis, kDouble) * axis.step
                                     : (((positions(axis, kDouble) + 0.5) * axis.step) - 0.5).clamp_min(0);
  const Tensor sources = exact.floor() + arange(2, kDouble).unsqueeze(1);
  return {sources.to(kLong).clamp_max(axis.from - 1), 1 - (sources - exact).abs()};
}

/// A triangle that is as much wider as the image shrinks, and ends at its edges.
Taps antialiased_taps(const Axis& axis) {
  const double radius = std::max(axis.step, 1.0);
  const Tensor centres = (positions(axis, kDouble) + 0.5) * axis.step;
  const Tensor sources =
      (centres - radius + 0.5).floor().clamp_min(0) + arange(std::ceil(2 * radius) + 1, kDouble).unsqueeze(1);
  const Tensor weights = (1 - ((sources + 0.5 - centres).abs() / radius)).clamp_min(0) * (sources < axis.from);
  return {sources.to(kLong).clamp_max(axis.from - 1),
          weights / weights.sum(0).clamp_min(std::numeric_limits<double>::min())};
}

Tensor taken(const Tensor& input, int64_t dim, const Tensor& sources) {
  return ops::index(input, dim, sources.to(input.device()), false);
}

Tensor blended(const Tensor& input, int64_t dim, const Taps& taps) {
  const Tensor weights = taps.weights.to(input);
  Tensor sum = taken(input, dim, taps.sources[0]) * along(weights[0], dim, input.dim());
  for (int64_t tap = 1; tap < weights.size(0); ++tap)
    sum.addcmul_(taken(input, dim, taps.sources[tap]), along(weights[tap], dim, input.dim()));
  return sum;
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
    const ScalarType wide = input.scalar_type() == kDouble ? kDouble : kFloat;
    Tensor result = mode < kFirstLinear ? input : input.to(wide);
    for (int64_t dim = input.dim() - 1; dim >= 2; --dim) {
      const Axis axis = axis_of(input, dim, options);
      if (mode < kFirstLinear) {
        result = taken(result, dim, nearest_sources(axis, wide, mode));
      } else if (axis.from != axis.to) {
        result = blended(
            result, dim,
            options.antialias() ? antialiased_taps(axis) : linear_taps(axis, options.align_corners().value_or(false)));
      }
    }
    if (result.is_floating_point() && !input.is_floating_point()) result = result.round();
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
