#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Sampling on a grid", "");

WICK_DOC(
    "Samples images [N, C, H, W] at the points (x, y) of a grid [N, P, Q, 2], or volumes likewise. The interpolation "
    "is 0 for linear, 1 for nearest or 2 for cubic, and the padding 0 for zeros, 1 for the border or 2 for "
    "reflection.");
WICK_FUNCTION(grid_sampler, "",
              (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
               bool align_corners) -> Tensor);

WICK_DOC("`grid_sampler` for images alone.");
WICK_FUNCTION(grid_sampler_2d, "",
              (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
               bool align_corners) -> Tensor);
WICK_FUNCTION(grid_sampler_2d_out, ".out",
              (Tensor& out, const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
               bool align_corners) -> Tensor&);

WICK_DOC("`grid_sampler` for volumes alone.");
WICK_FUNCTION(grid_sampler_3d, "",
              (const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
               bool align_corners) -> Tensor);
WICK_FUNCTION(grid_sampler_3d_out, ".out",
              (Tensor& out, const Tensor& input, const Tensor& grid, int64_t interpolation_mode, int64_t padding_mode,
               bool align_corners) -> Tensor&);

WICK_DOC("The grid that applies the affine maps `theta`, [N, 2, 3] or [N, 3, 4], to a result of `size`.");
WICK_FUNCTION(affine_grid_generator, "", (const Tensor& theta, IntArrayRef size, bool align_corners) -> Tensor);
WICK_FUNCTION(affine_grid_generator_out, ".out",
              (Tensor& out, const Tensor& theta, IntArrayRef size, bool align_corners) -> Tensor&);

}  // namespace wick

namespace wick::ops {

/// In the order of ATen's numbers for them.
enum class GridFilter : int8_t { Linear, Nearest, Cubic };
enum class GridPadding : int8_t { Zeros, Border, Reflection };

/// `grid_sampler`, differentiated `orders[i]` times by coordinate i of each point.
WICK_PRIMITIVE(grid_sample, Op<Tensor(const Tensor& input, const Tensor& grid, GridFilter filter, GridPadding padding,
                                      bool align_corners, IntArrayRef orders)>);

/// Its transpose, which adds `values` into an input of `sizes`.
WICK_PRIMITIVE(grid_spread, Op<Tensor(const Tensor& values, const Tensor& grid, IntArrayRef sizes, GridFilter filter,
                                      GridPadding padding, bool align_corners, IntArrayRef orders)>);

/// The gradient of the grid.
WICK_PRIMITIVE(grid_slopes, Op<Tensor(const Tensor& grad_output, const Tensor& input, const Tensor& grid,
                                      GridFilter filter, GridPadding padding, bool align_corners, IntArrayRef orders)>);

}  // namespace wick::ops
