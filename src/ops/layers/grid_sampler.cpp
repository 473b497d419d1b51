#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

using ops::GridFilter;
using ops::GridPadding;

Dims sampled_sizes(IntArrayRef input, ScalarType dtype, const Tensor& grid, GridFilter filter) {
  const int64_t axes = std::ssize(input) - 2;
  require((axes == 2 || axes == 3) && grid.dim() == axes + 2 && grid.size(0) == input[0] && grid.size(-1) == axes,
          "input {} and grid {} must be [N, C, H, W] and [N, P, Q, 2], or [N, C, D, H, W] and [N, O, P, Q, 3]", input,
          grid.sizes());
  require(axes == 2 || filter != GridFilter::Cubic, "volumes have no bicubic filter; use bilinear or nearest");
  const int64_t pixels = count_of(input.slice(2));
  require(pixels > 0 && pixels <= 1 << 30, "input {} has {} pixels in a channel; use from 1 to 2^30", input, pixels);
  require_floating("the input", dtype);
  require_dtype("grid", grid, dtype);
  Dims sizes = input.slice(0, 2);
  sizes.append(grid.sizes().slice(1, axes));
  return sizes;
}

TensorSpec grid_sample_rule(const Tensor& input, const Tensor& grid, GridFilter filter, GridPadding /*padding*/,
                            bool /*align_corners*/) {
  return TensorSpec::dense(sampled_sizes(input.sizes(), input.scalar_type(), grid, filter), input.scalar_type());
}

TensorSpec grid_spread_rule(const Tensor& values, const Tensor& grid, IntArrayRef sizes, GridFilter filter,
                            GridPadding /*padding*/, bool /*align_corners*/) {
  require_sizes("the values", values, sampled_sizes(sizes, values.scalar_type(), grid, filter));
  return TensorSpec::dense(sizes, values.scalar_type());
}

TensorSpec grid_slopes_rule(const Tensor& grad_output, const Tensor& input, const Tensor& grid, GridFilter filter,
                            GridPadding /*padding*/, bool /*align_corners*/) {
  require_sizes("grad_output", grad_output, sampled_sizes(input.sizes(), input.scalar_type(), grid, filter));
  return TensorSpec::dense(grid.sizes(), grid.scalar_type());
}

constexpr auto kGridGradient = [](const Tensor& values, const Tensor& input, const Tensor& grid, GridFilter filter,
                                  GridPadding padding, bool align_corners) {
  return ops::grid_slopes(values, input, grid, filter, padding, align_corners);
};

}  // namespace

constinit decltype(ops::grid_sample) ops::grid_sample{
    "grid_sample(input, grid, filter, padding, align_corners)", grid_sample_rule, Tags::AutocastFloatOnCpu,
    gradient(
        "input", "grad, input, grid, filter, padding, align_corners",
        [](const Tensor& grad, const TensorSpec& input, const Tensor& grid, GridFilter filter, GridPadding padding,
           bool align_corners) { return ops::grid_spread(grad, grid, input.sizes, filter, padding, align_corners); }),
    gradient("grid", "grad, input, grid, filter, padding, align_corners", kGridGradient)};

constinit decltype(ops::grid_spread) ops::grid_spread{
    "grid_spread(values, grid, sizes, filter, padding, align_corners)", grid_spread_rule, Tags::None,
    gradient("values", "grad, grid, filter, padding, align_corners",
             [](const Tensor& grad, const Tensor& grid, GridFilter filter, GridPadding padding, bool align_corners) {
               return ops::grid_sample(grad, grid, filter, padding, align_corners);
             }),
    gradient("grid", "values, grad, grid, filter, padding, align_corners", kGridGradient)};

constinit decltype(ops::grid_slopes) ops::grid_slopes{
    "grid_slopes(grad_output, input, grid, filter, padding, align_corners)", grid_slopes_rule, Tags::None,
    kNoDerivative};

WICK_AUTOCAST_COMPOSITE(grid_sampler, Tags::AutocastWidest,
                        (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
                         bool align_corners) -> Tensor) {
  require(interpolation_mode >= 0 && interpolation_mode <= 2 && padding_mode >= 0 && padding_mode <= 2,
          "the modes are {} and {}; use 0, 1 or 2", interpolation_mode, padding_mode);
  return ops::grid_sample(input, grid, static_cast<GridFilter>(interpolation_mode),
                          static_cast<GridPadding>(padding_mode), align_corners);
}

WICK_COMPOSITE_FORMS(grid_sampler_2d, (OUT),
                     (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
                      bool align_corners)
                         ->Tensor) {
  require_rank("the input", input, 4, 4);
  return grid_sampler(input, grid, interpolation_mode, padding_mode, align_corners);
}

WICK_COMPOSITE_FORMS(grid_sampler_3d, (OUT),
                     (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
                      bool align_corners)
                         ->Tensor) {
  require_rank("the input", input, 5, 5);
  return grid_sampler(input, grid, interpolation_mode, padding_mode, align_corners);
}

WICK_COMPOSITE_FORMS(affine_grid_generator, (OUT),
                     (const Tensor& theta, IntArrayRef size, bool align_corners)->Tensor) {
  const int64_t axes = std::ssize(size) - 2;
  require((axes == 2 || axes == 3) && std::ranges::min(size) > 0,
          "size {} must be [N, C, H, W] or [N, C, D, H, W], with no zero", size);
  require_floating("theta", theta.scalar_type());
  require_sizes("theta", theta, {size[0], axes, axes + 1});
  const Tensor maps = widen(theta);
  // Each coordinate adds one column of the map. The sum reaches its full size only with the last of them.
  Tensor grid = maps.select(2, axes);
  for (int64_t axis = 0; axis < axes; ++axis) {
    const int64_t count = size[2 + axis];
    const double end = count == 1 ? 0 : align_corners ? 1 : 1 - (1 / static_cast<double>(count));
    Dims column(axis + 3, 1);
    column[0] = size[0];
    column.back() = axes;
    grid = grid.unsqueeze(-2) +
           (linspace(-end, end, count, maps.options()).unsqueeze(1) * maps.select(2, axes - 1 - axis).reshape(column));
  }
  return grid.contiguous().to(theta.scalar_type());
}

}  // namespace wick
