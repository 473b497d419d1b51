#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/expanding_array.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {

struct WICK_API UnfoldOptions {
  UnfoldOptions(ExpandingArray<2> kernel_size) : kernel_size_(kernel_size) {}

  WICK_ARG(ExpandingArray<2>, kernel_size);
  WICK_ARG(ExpandingArray<2>, dilation) = 1;
  WICK_ARG(ExpandingArray<2>, padding) = 0;
  WICK_ARG(ExpandingArray<2>, stride) = 1;
};

struct WICK_API FoldOptions {
  FoldOptions(ExpandingArray<2> output_size, ExpandingArray<2> kernel_size)
      : output_size_(output_size), kernel_size_(kernel_size) {}

  WICK_ARG(ExpandingArray<2>, output_size);
  WICK_ARG(ExpandingArray<2>, kernel_size);
  WICK_ARG(ExpandingArray<2>, dilation) = 1;
  WICK_ARG(ExpandingArray<2>, padding) = 0;
  WICK_ARG(ExpandingArray<2>, stride) = 1;
};

struct WICK_API PixelShuffleOptions {
  PixelShuffleOptions(int64_t upscale_factor) : upscale_factor_(upscale_factor) {}

  WICK_ARG(int64_t, upscale_factor);
};

struct WICK_API PixelUnshuffleOptions {
  PixelUnshuffleOptions(int64_t downscale_factor) : downscale_factor_(downscale_factor) {}

  WICK_ARG(int64_t, downscale_factor);
};

namespace functional {

using UnfoldFuncOptions = UnfoldOptions;
using FoldFuncOptions = FoldOptions;
using PixelShuffleFuncOptions = PixelShuffleOptions;
using PixelUnshuffleFuncOptions = PixelUnshuffleOptions;

struct WICK_API GridSampleFuncOptions {
  using mode_t = std::variant<enumtype::kBilinear, enumtype::kNearest, enumtype::kBicubic>;
  using padding_mode_t = std::variant<enumtype::kZeros, enumtype::kBorder, enumtype::kReflection>;

  WICK_ARG(mode_t, mode);
  WICK_ARG(padding_mode_t, padding_mode);
  WICK_ARG(optional<bool>, align_corners);
};

/// <wick/ops/patches.h> describes these. The first two are `im2col` and `col2im`.
WICK_API Tensor unfold(const Tensor& input, const UnfoldFuncOptions& options);
WICK_API Tensor fold(const Tensor& input, const FoldFuncOptions& options);
WICK_API Tensor pixel_shuffle(const Tensor& input, const PixelShuffleFuncOptions& options);
WICK_API Tensor pixel_unshuffle(const Tensor& input, const PixelUnshuffleFuncOptions& options);

/// <wick/ops/grid_sampler.h> describes these.
WICK_API Tensor grid_sample(const Tensor& input, const Tensor& grid, const GridSampleFuncOptions& options = {});
WICK_API Tensor affine_grid(const Tensor& theta, IntArrayRef size, bool align_corners = false);

}  // namespace functional

/// `functional::unfold` as a module.
class WICK_API UnfoldImpl : public detail::ParameterFreeLayer<UnfoldImpl, UnfoldOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::unfold(input, options); }
};
using Unfold = ModuleHolder<UnfoldImpl>;

/// `functional::fold` as a module.
class WICK_API FoldImpl : public detail::ParameterFreeLayer<FoldImpl, FoldOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::fold(input, options); }
};
using Fold = ModuleHolder<FoldImpl>;

/// `functional::pixel_shuffle` as a module.
class WICK_API PixelShuffleImpl : public detail::ParameterFreeLayer<PixelShuffleImpl, PixelShuffleOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::pixel_shuffle(input, options); }
};
using PixelShuffle = ModuleHolder<PixelShuffleImpl>;

/// `functional::pixel_unshuffle` as a module.
class WICK_API PixelUnshuffleImpl : public detail::ParameterFreeLayer<PixelUnshuffleImpl, PixelUnshuffleOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::pixel_unshuffle(input, options); }
};
using PixelUnshuffle = ModuleHolder<PixelUnshuffleImpl>;

}  // namespace wick::nn
