#include <wick/nn/upsampling.h>
#include <wick/ops/pooling.h>

#include "src/nn/mode_names.h"
#include "src/ops/define.h"
#include "src/ops/upsampling.h"

namespace wick::nn {
namespace {

constexpr size_t kFirstLinear = 2;

Resampling resampling_for(const Tensor& input, const functional::InterpolateFuncOptions& options) {
  using enum Resampling::Filter;
  const int64_t axes = input.dim() - 2;
  const size_t mode = options.mode().index();
  require(axes >= 1 && axes <= 3, "the input has sizes {}; pass [N, C, ...] with 1 to 3 more dimensions",
          input.sizes());
  if (std::holds_alternative<enumtype::kBicubic>(options.mode())) {
    require(axes == 2, "kBicubic does not fit input {}; pass images", input.sizes());
    return {options.antialias() ? AntialiasedCubic : Cubic, options.align_corners().value_or(false)};
  }
  require(!options.antialias() || std::holds_alternative<enumtype::kBilinear>(options.mode()),
          "antialias needs kBilinear or kBicubic, not {}", kInterpolationModeNames[mode]);
  if (mode < kFirstLinear || std::holds_alternative<enumtype::kArea>(options.mode())) {
    require(!options.align_corners(), "align_corners means nothing with {}; leave it out",
            kInterpolationModeNames[mode]);
    return {std::holds_alternative<enumtype::kNearest>(options.mode()) ? Nearest : NearestExact};
  }
  require(std::cmp_equal(mode - kFirstLinear + 1, axes), "{} does not fit input {}; use {}",
          kInterpolationModeNames[mode], input.sizes(), kInterpolationModeNames[kFirstLinear + axes - 1]);
  return {options.antialias() ? AntialiasedLinear : Linear, options.align_corners().value_or(false)};
}

}  // namespace

namespace functional {

WICK_COMPOSITE(interpolate, (const Tensor& input, const InterpolateFuncOptions& options) -> Tensor) {
  const Resampling how = resampling_for(input, options);
  const size_t axes = input.sizes().size() - 2;
  const optional<IntArrayRef> sizes = options.size();
  const optional<ArrayRef<double>> factors = options.scale_factor();
  if (std::holds_alternative<enumtype::kArea>(options.mode())) {
    require(sizes.has_value() != factors.has_value() && (sizes ? sizes->size() : factors->size()) == axes,
            "give either size or scale_factor, with {} values", axes);
    return std::array{wick::adaptive_avg_pool1d, wick::adaptive_avg_pool2d, wick::adaptive_avg_pool3d}[axes - 1](
        input, sizes ? Dims(*sizes) : scaled_sizes(input, *factors));
  }
  if (options.recompute_scale_factor().value_or(false)) {
    require(!sizes, "recompute_scale_factor means nothing with size; leave it out");
    if (factors && factors->size() == axes) return resize(input, how, axes, scaled_sizes(input, *factors), nullopt);
  }
  return resize(input, how, axes, sizes, factors);
}

}  // namespace functional

Tensor UpsampleImpl::forward(const Tensor& input) {
  return functional::interpolate(input, functional::InterpolateFuncOptions()
                                            .size(options.size())
                                            .scale_factor(options.scale_factor())
                                            .mode(options.mode())
                                            .align_corners(options.align_corners()));
}

}  // namespace wick::nn
