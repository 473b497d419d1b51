#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

using ops::GridFilter;
using ops::GridPadding;

Dims sampled_sizes(IntArrayRef input, ScalarType dtype, const Tensor& grid, GridFilter filter, IntArrayRef orders) {
  const int64_t axes = std::ssize(input) - 2;
  require((axes == 2 || axes == 3) && grid.dim() == axes + 2 && grid.size(0) == input[0] && grid.size(-1) == axes,
          "input {} and grid {} must be [N, C, H, W] and [N, P, Q, 2], or [N, C, D, H, W] and [N, O, P, Q, 3]", input,
          grid.sizes());
  require(std::ssize(orders) == axes && std::ranges::min(orders) >= 0, "orders is {}; give {} of 0 or more", orders,
          axes);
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
                            bool /*align_corners*/, IntArrayRef orders) {
  return TensorSpec::dense(sampled_sizes(input.sizes(), input.scalar_type(), grid, filter, orders),
                           input.scalar_type());
}

TensorSpec grid_spread_rule(const Tensor& values, const Tensor& grid, IntArrayRef sizes, GridFilter filter,
                            GridPadding /*padding*/, bool /*align_corners*/, IntArrayRef orders) {
  require_sizes("the values", values, sampled_sizes(sizes, values.scalar_type(), grid, filter, orders));
  return TensorSpec::dense(sizes, values.scalar_type());
}

TensorSpec grid_slopes_rule(const Tensor& grad_output, const Tensor& input, const Tensor& grid, GridFilter filter,
                            GridPadding /*padding*/, bool /*align_corners*/, IntArrayRef orders) {
  require_sizes("grad_output", grad_output, sampled_sizes(input.sizes(), input.scalar_type(), grid, filter, orders));
  return TensorSpec::dense(grid.sizes(), grid.scalar_type());
}

constexpr auto kGridGradient = [](const Tensor& values, const Tensor& input, const Tensor& grid, GridFilter filter,
                                  GridPadding padding, bool align_corners, IntArrayRef orders) {
  return ops::grid_slopes(values, input, grid, filter, padding, align_corners, orders);
};

/// Sums `term(shares, raised)` over the coordinates of the points. `shares` is one coordinate of `grad`, as an image of
/// one channel, and `raised` has that coordinate's order raised by one.
Tensor sum_over_coordinates(const Tensor& grad, IntArrayRef orders,
                            FunctionRef<Tensor(const Tensor&, IntArrayRef)> term) {
  Tensor sum;
  for (int64_t axis = 0; axis < std::ssize(orders); ++axis) {
    Dims raised = orders;
    ++raised[axis];
    const Tensor next = term(grad.select(-1, axis).unsqueeze(1), raised);
    sum = sum.defined() ? sum + next : next;
  }
  return sum;
}

}  // namespace

constinit decltype(ops::grid_sample) ops::grid_sample{
    "grid_sample(input, grid, filter, padding, align_corners, orders)", grid_sample_rule, Tags::AutocastFloatOnCpu,
    gradient("input", "grad, input, grid, filter, padding, align_corners, orders",
             [](const Tensor& grad, const TensorSpec& input, const Tensor& grid, GridFilter filter, GridPadding padding,
                bool align_corners, IntArrayRef orders) {
               return ops::grid_spread(grad, grid, input.sizes, filter, padding, align_corners, orders);
             }),
    gradient("grid", "grad, input, grid, filter, padding, align_corners, orders", kGridGradient)};

constinit decltype(ops::grid_spread) ops::grid_spread{
    "grid_spread(values, grid, sizes, filter, padding, align_corners, orders)", grid_spread_rule, Tags::None,
    gradient("values", "grad, grid, filter, padding, align_corners, orders",
             [](const Tensor& grad, const Tensor& grid, GridFilter filter, GridPadding padding, bool align_corners,
                IntArrayRef orders) { return ops::grid_sample(grad, grid, filter, padding, align_corners, orders); }),
    gradient("grid", "values, grad, grid, filter, padding, align_corners, orders", kGridGradient)};

constinit decltype(ops::grid_slopes) ops::grid_slopes{
    "grid_slopes(grad_output, input, grid, filter, padding, align_corners, orders)",
    grid_slopes_rule,
    Tags::None,
    gradient("grad_output", "grad, input, grid, filter, padding, align_corners, orders",
             [](const Tensor& grad, const Tensor& input, const Tensor& grid, GridFilter filter, GridPadding padding,
                bool align_corners, IntArrayRef orders) {
               return sum_over_coordinates(grad, orders, [&](const Tensor& shares, IntArrayRef raised) {
                 return shares * ops::grid_sample(input, grid, filter, padding, align_corners, raised);
               });
             }),
    gradient("input", "grad, grad_output, input, grid, filter, padding, align_corners, orders",
             [](const Tensor& grad, const Tensor& values, const TensorSpec& input, const Tensor& grid,
                GridFilter filter, GridPadding padding, bool align_corners, IntArrayRef orders) {
               return sum_over_coordinates(grad, orders, [&](const Tensor& shares, IntArrayRef raised) {
                 return ops::grid_spread(shares * values, grid, input.sizes, filter, padding, align_corners, raised);
               });
             }),
    gradient("grid", "grad, grad_output, input, grid, filter, padding, align_corners, orders",
             [](const Tensor& grad, const Tensor& values, const Tensor& input, const Tensor& grid, GridFilter filter,
                GridPadding padding, bool align_corners, IntArrayRef orders) {
               return sum_over_coordinates(grad, orders, [&](const Tensor& shares, IntArrayRef raised) {
                 return ops::grid_slopes(shares * values, input, grid, filter, padding, align_corners, raised);
               });
             })};

WICK_AUTOCAST_COMPOSITE(grid_sampler, Tags::AutocastWidest,
                        (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
                         bool align_corners) -> Tensor) {
  require(interpolation_mode >= 0 && interpolation_mode <= 2 && padding_mode >= 0 && padding_mode <= 2,
          "the modes are {} and {}; use 0, 1 or 2", interpolation_mode, padding_mode);
  return ops::grid_sample(input, grid, static_cast<GridFilter>(interpolation_mode),
                          static_cast<GridPadding>(padding_mode), align_corners, Dims(input.dim() == 5 ? 3 : 2, 0));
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
