#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/expanding_array.h>
#include <wick/nn/module.h>

#include <variant>

namespace wick::detail {

/// The zeros on both sides of each dimension, `kValid` for none, or `kSame` for an output as large as the input.
template <size_t D>
using ConvPadding = std::variant<ExpandingArray<D>, enumtype::kValid, enumtype::kSame>;

/// What the padding holds: zeros, the image mirrored about its edge, the edge itself, or the image's other side.
using ConvPaddingMode = std::variant<enumtype::kZeros, enumtype::kReflect, enumtype::kReplicate, enumtype::kCircular>;

}  // namespace wick::detail

namespace wick::nn {
namespace functional {

template <size_t D>
struct ConvFuncOptions {
  using padding_t = detail::ConvPadding<D>;

  ConvFuncOptions& padding(std::initializer_list<int64_t> sizes) { return padding(ExpandingArray<D>(sizes)); }

  WICK_ARG(Tensor, bias);
  WICK_ARG(ExpandingArray<D>, stride) = 1;
  WICK_ARG(padding_t, padding) = 0;
  WICK_ARG(ExpandingArray<D>, dilation) = 1;
  WICK_ARG(int64_t, groups) = 1;
};
using Conv2dFuncOptions = ConvFuncOptions<2>;

/// Cross-correlates input [N, C, H, W] or [C, H, W] with weight [K, C / groups, R, S].
WICK_API Tensor conv2d(const Tensor& input, const Tensor& weight);
WICK_API Tensor conv2d(const Tensor& input, const Tensor& weight, const Conv2dFuncOptions& options);

}  // namespace functional

template <size_t D>
struct ConvOptions {
  using padding_t = detail::ConvPadding<D>;
  using padding_mode_t = detail::ConvPaddingMode;

  ConvOptions(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size)
      : in_channels_(in_channels), out_channels_(out_channels), kernel_size_(kernel_size) {}

  ConvOptions& padding(std::initializer_list<int64_t> sizes) { return padding(ExpandingArray<D>(sizes)); }

  WICK_ARG(int64_t, in_channels);
  WICK_ARG(int64_t, out_channels);
  WICK_ARG(ExpandingArray<D>, kernel_size);
  WICK_ARG(ExpandingArray<D>, stride) = 1;
  WICK_ARG(padding_t, padding) = 0;
  WICK_ARG(ExpandingArray<D>, dilation) = 1;
  WICK_ARG(int64_t, groups) = 1;
  WICK_ARG(bool, bias) = true;
  WICK_ARG(padding_mode_t, padding_mode) = kZeros;
};
using Conv2dOptions = ConvOptions<2>;

/// A convolution of images, with `weight` [out_channels, in_channels / groups, kernel_size...] and `bias`.
class WICK_API Conv2dImpl : public Cloneable<Conv2dImpl> {
 public:
  Conv2dImpl(int64_t in_channels, int64_t out_channels, ExpandingArray<2> kernel_size);
  explicit Conv2dImpl(const Conv2dOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  Conv2dOptions options;
  Tensor weight;
  Tensor bias;
};
WICK_MODULE(Conv2d);

}  // namespace wick::nn
