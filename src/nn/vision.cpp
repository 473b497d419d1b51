#include <wick/nn/vision.h>

#include <wick/ops.h>

#include "src/ops/requirements.h"

namespace wick::nn {

Tensor functional::unfold(const Tensor& input, const UnfoldFuncOptions& options) {
  return im2col(input, options.kernel_size(), options.dilation(), options.padding(), options.stride());
}

Tensor functional::fold(const Tensor& input, const FoldFuncOptions& options) {
  return col2im(input, options.output_size(), options.kernel_size(), options.dilation(), options.padding(),
                options.stride());
}

Tensor functional::pixel_shuffle(const Tensor& input, const PixelShuffleFuncOptions& options) {
  return wick::pixel_shuffle(input, options.upscale_factor());
}

Tensor functional::pixel_unshuffle(const Tensor& input, const PixelUnshuffleFuncOptions& options) {
  return wick::pixel_unshuffle(input, options.downscale_factor());
}

Tensor functional::grid_sample(const Tensor& input, const Tensor& grid, const GridSampleFuncOptions& options) {
  return grid_sampler(input, grid, static_cast<int64_t>(options.mode().index()),
                      static_cast<int64_t>(options.padding_mode().index()), options.align_corners().value_or(false));
}

Tensor functional::affine_grid(const Tensor& theta, IntArrayRef size, bool align_corners) {
  return affine_grid_generator(theta, size, align_corners);
}

}  // namespace wick::nn
