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
using Conv1dFuncOptions = ConvFuncOptions<1>;
using Conv2dFuncOptions = ConvFuncOptions<2>;
using Conv3dFuncOptions = ConvFuncOptions<3>;

template <size_t D>
struct ConvTransposeFuncOptions {
  WICK_ARG(Tensor, bias);
  WICK_ARG(ExpandingArray<D>, stride) = 1;
  WICK_ARG(ExpandingArray<D>, padding) = 0;
  WICK_ARG(ExpandingArray<D>, output_padding) = 0;
  WICK_ARG(int64_t, groups) = 1;
  WICK_ARG(ExpandingArray<D>, dilation) = 1;
};

using ConvTranspose1dFuncOptions = ConvTransposeFuncOptions<1>;
using ConvTranspose2dFuncOptions = ConvTransposeFuncOptions<2>;
using ConvTranspose3dFuncOptions = ConvTransposeFuncOptions<3>;

/// Cross-correlates input [N, C, H, W] or [C, H, W] with weight [K, C / groups, R, S].
WICK_API Tensor conv2d(const Tensor& input, const Tensor& weight);
WICK_API Tensor conv2d(const Tensor& input, const Tensor& weight, const Conv2dFuncOptions& options);

/// The same for input [N, C, L] or [C, L] and weight [K, C / groups, S].
WICK_API Tensor conv1d(const Tensor& input, const Tensor& weight);
WICK_API Tensor conv1d(const Tensor& input, const Tensor& weight, const Conv1dFuncOptions& options);

/// The gradient of `conv2d`'s input, as a layer. The weight is [C, K / groups, R, S].
WICK_API Tensor conv_transpose2d(const Tensor& input, const Tensor& weight,
                                 const ConvTranspose2dFuncOptions& options = {});

/// These are the same for other numbers of dimensions.
WICK_API Tensor conv3d(const Tensor& input, const Tensor& weight);
WICK_API Tensor conv3d(const Tensor& input, const Tensor& weight, const Conv3dFuncOptions& options);
WICK_API Tensor conv_transpose1d(const Tensor& input, const Tensor& weight,
                                 const ConvTranspose1dFuncOptions& options = {});
WICK_API Tensor conv_transpose3d(const Tensor& input, const Tensor& weight,
                                 const ConvTranspose3dFuncOptions& options = {});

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
using Conv1dOptions = ConvOptions<1>;
using Conv2dOptions = ConvOptions<2>;
using Conv3dOptions = ConvOptions<3>;

/// A convolution over `D` dimensions, with `weight` [out_channels, in_channels / groups, kernel_size...] and `bias`.
template <size_t D, class Derived>
class WICK_API ConvNdImpl : public Cloneable<Derived> {
 public:
  ConvNdImpl(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size);
  explicit ConvNdImpl(const ConvOptions<D>& settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  ConvOptions<D> options;
  Tensor weight;
  Tensor bias;
};

/// A convolution of sequences.
class WICK_API Conv1dImpl : public ConvNdImpl<1, Conv1dImpl> {
 public:
  using ConvNdImpl::ConvNdImpl;
};
WICK_MODULE(Conv1d);

/// A convolution of images.
class WICK_API Conv2dImpl : public ConvNdImpl<2, Conv2dImpl> {
 public:
  using ConvNdImpl::ConvNdImpl;
};
WICK_MODULE(Conv2d);

/// A convolution of volumes.
class WICK_API Conv3dImpl : public ConvNdImpl<3, Conv3dImpl> {
 public:
  using ConvNdImpl::ConvNdImpl;
};
WICK_MODULE(Conv3d);

template <size_t D>
struct ConvTransposeOptions {
  using padding_mode_t = detail::ConvPaddingMode;

  ConvTransposeOptions(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size)
      : in_channels_(in_channels), out_channels_(out_channels), kernel_size_(kernel_size) {}

  WICK_ARG(int64_t, in_channels);
  WICK_ARG(int64_t, out_channels);
  WICK_ARG(ExpandingArray<D>, kernel_size);
  WICK_ARG(ExpandingArray<D>, stride) = 1;
  WICK_ARG(ExpandingArray<D>, padding) = 0;
  WICK_ARG(ExpandingArray<D>, output_padding) = 0;
  WICK_ARG(int64_t, groups) = 1;
  WICK_ARG(bool, bias) = true;
  WICK_ARG(ExpandingArray<D>, dilation) = 1;
  /// It must stay `kZeros`.
  WICK_ARG(padding_mode_t, padding_mode) = kZeros;
};

using ConvTranspose1dOptions = ConvTransposeOptions<1>;
using ConvTranspose2dOptions = ConvTransposeOptions<2>;
using ConvTranspose3dOptions = ConvTransposeOptions<3>;

/// A transposed convolution over `D` dimensions, with `weight` [in_channels, out_channels / groups, kernel_size...] and
/// `bias`.
template <size_t D, class Derived>
class WICK_API ConvTransposeNdImpl : public Cloneable<Derived> {
 public:
  ConvTransposeNdImpl(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size);
  explicit ConvTransposeNdImpl(const ConvTransposeOptions<D>& settings);

  /// `output_size`, which ends in the `D` sizes of the result, takes the place of `output_padding`.
  Tensor forward(const Tensor& input, const optional<IntArrayRef>& output_size = nullopt);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  ConvTransposeOptions<D> options;
  Tensor weight;
  Tensor bias;
};

/// A transposed convolution of sequences.
class WICK_API ConvTranspose1dImpl : public ConvTransposeNdImpl<1, ConvTranspose1dImpl> {
 public:
  using ConvTransposeNdImpl::ConvTransposeNdImpl;
};
WICK_MODULE(ConvTranspose1d);

/// A transposed convolution of images.
class WICK_API ConvTranspose2dImpl : public ConvTransposeNdImpl<2, ConvTranspose2dImpl> {
 public:
  using ConvTransposeNdImpl::ConvTransposeNdImpl;
};
WICK_MODULE(ConvTranspose2d);

/// A transposed convolution of volumes.
class WICK_API ConvTranspose3dImpl : public ConvTransposeNdImpl<3, ConvTranspose3dImpl> {
 public:
  using ConvTransposeNdImpl::ConvTransposeNdImpl;
};
WICK_MODULE(ConvTranspose3d);

}  // namespace wick::nn
