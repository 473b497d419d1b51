#include <wick/nn/convolution.h>

#include <wick/ops/convolution.h>
#include <wick/ops/create.h>
#include <wick/ops/rearrange.h>

#include "src/core/arithmetic.h"
#include "src/nn/default_init.h"
#include "src/nn/mode_names.h"

#include <algorithm>

namespace wick::nn {
namespace {

template <size_t D>
constexpr const char* kLayerName = std::array{"Conv1d", "Conv2d", "Conv3d"}[D - 1];
template <size_t D>
constexpr const char* kTransposedName = std::array{"ConvTranspose1d", "ConvTranspose2d", "ConvTranspose3d"}[D - 1];

/// In the order of `ConvPaddingMode`.
constexpr std::array kPaddingModeNames{"kZeros", "kReflect", "kReplicate", "kCircular"};

bool all_are(IntArrayRef values, int64_t wanted) { return std::ranges::count(values, wanted) == std::ssize(values); }

template <class Options>
bool pads_to_same(const Options& options) {
  return std::holds_alternative<enumtype::kSame>(options.padding());
}

/// `Options` are those of the module or of the function.
template <size_t D, template <size_t> class Options>
Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias, const Options<D>& options) {
  const auto with_padding = [&](auto padding) {
    if constexpr (D == 1) {
      return wick::conv1d(input, weight, bias, options.stride(), padding, options.dilation(), options.groups());
    } else if constexpr (D == 2) {
      return wick::conv2d(input, weight, bias, options.stride(), padding, options.dilation(), options.groups());
    } else {
      return wick::conv3d(input, weight, bias, options.stride(), padding, options.dilation(), options.groups());
    }
  };
  if (const auto* sizes = std::get_if<ExpandingArray<D>>(&options.padding())) return with_padding(IntArrayRef(*sizes));
  return with_padding(std::string_view(pads_to_same(options) ? "same" : "valid"));
}

/// The padding as `pad` takes it.
template <size_t D>
Dims margins(const ConvOptions<D>& options) {
  const auto* sizes = std::get_if<ExpandingArray<D>>(&options.padding());
  Dims amounts;
  for (size_t axis = D; axis-- > 0;) {
    const int64_t overhang =
        pads_to_same(options) ? checked_mul((*options.dilation())[axis], (*options.kernel_size())[axis] - 1) : 0;
    const int64_t total = sizes != nullptr ? checked_mul((**sizes)[axis], 2) : overhang;
    require(total >= 0, "the padding is {}; pad by 0 or more", total / 2);
    amounts.append({total / 2, total - (total / 2)});
  }
  return amounts;
}

template <class Options>
void check_channels(const char* layer, const Options& options) {
  const int64_t in = options.in_channels();
  const int64_t out = options.out_channels();
  const int64_t groups = options.groups();
  const IntArrayRef window = options.kernel_size();
  check(in >= 0 && out >= 0, layer, "in_channels is {} and out_channels is {}; neither may be negative", in, out);
  check(std::ranges::min(window) > 0, layer, "kernel_size is {}; it must be positive", window);
  check(groups > 0 && in % groups == 0 && out % groups == 0, layer,
        "{} input and {} output channels do not split into {} groups; choose a positive number that divides both", in,
        out, groups);
}

/// Prints a layer, with `padding` for the options that the kinds of layer do not share.
template <class Options>
void print(std::ostream& out, const char* layer, const Options& options, const std::string& padding) {
  out << "torch::nn::" << layer << '(' << options.in_channels() << ", " << options.out_channels()
      << ", kernel_size=" << options.kernel_size() << ", stride=" << options.stride() << padding;
  if (!all_are(options.dilation(), 1)) out << ", dilation=" << options.dilation();
  if (options.groups() != 1) out << ", groups=" << options.groups();
  if (!options.bias()) out << ", bias=false";
  if (const size_t mode = options.padding_mode().index(); mode > 0) out << ", padding_mode=" << kPaddingModeNames[mode];
  out << ')';
}

template <size_t D>
std::string unless_zero(const char* option, const ExpandingArray<D>& values) {
  return all_are(values, 0) ? "" : str(", ", option, '=', values);
}

}  // namespace

Tensor functional::conv1d(const Tensor& input, const Tensor& weight) { return wick::conv1d(input, weight); }
Tensor functional::conv2d(const Tensor& input, const Tensor& weight) { return wick::conv2d(input, weight); }

Tensor functional::conv1d(const Tensor& input, const Tensor& weight, const Conv1dFuncOptions& options) {
  return convolve(input, weight, options.bias(), options);
}

Tensor functional::conv2d(const Tensor& input, const Tensor& weight, const Conv2dFuncOptions& options) {
  return convolve(input, weight, options.bias(), options);
}

Tensor functional::conv_transpose2d(const Tensor& input, const Tensor& weight,
                                    const ConvTranspose2dFuncOptions& options) {
  return wick::conv_transpose2d(input, weight, options.bias(), options.stride(), options.padding(),
                                options.output_padding(), options.groups(), options.dilation());
}

Tensor functional::conv3d(const Tensor& input, const Tensor& weight) { return wick::conv3d(input, weight); }

Tensor functional::conv3d(const Tensor& input, const Tensor& weight, const Conv3dFuncOptions& options) {
  return convolve(input, weight, options.bias(), options);
}

Tensor functional::conv_transpose1d(const Tensor& input, const Tensor& weight,
                                    const ConvTranspose1dFuncOptions& options) {
  return wick::conv_transpose1d(input, weight, options.bias(), options.stride(), options.padding(),
                                options.output_padding(), options.groups(), options.dilation());
}

Tensor functional::conv_transpose3d(const Tensor& input, const Tensor& weight,
                                    const ConvTranspose3dFuncOptions& options) {
  return wick::conv_transpose3d(input, weight, options.bias(), options.stride(), options.padding(),
                                options.output_padding(), options.groups(), options.dilation());
}

template <size_t D, class Derived>
ConvNdImpl<D, Derived>::ConvNdImpl(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size)
    : ConvNdImpl(ConvOptions<D>(in_channels, out_channels, kernel_size)) {}

template <size_t D, class Derived>
ConvNdImpl<D, Derived>::ConvNdImpl(const ConvOptions<D>& settings) : options(settings) {
  ConvNdImpl::reset();
}

template <size_t D, class Derived>
Tensor ConvNdImpl<D, Derived>::forward(const Tensor& input) {
  const size_t mode = options.padding_mode().index();
  if (mode == 0) return convolve(input, weight, bias, options);
  return in_name_of(std::array{"conv1d", "conv2d", "conv3d"}[D - 1], [&] {
    return convolve(pad(input, margins(options), kPadModeArguments[mode]), weight, bias,
                    ConvOptions<D>(options).padding(0));
  });
}

template <size_t D, class Derived>
void ConvNdImpl<D, Derived>::reset() {
  check_channels(kLayerName<D>, options);
  check(!pads_to_same(options) || all_are(options.stride(), 1), kLayerName<D>,
        "kSame needs a stride of 1, not {}; give the padding as numbers", IntArrayRef(options.stride()));
  Dims sizes{options.out_channels(), options.in_channels() / options.groups()};
  sizes.append(options.kernel_size());
  weight = this->register_parameter("weight", empty(sizes));
  bias = this->register_parameter("bias", options.bias() ? empty(options.out_channels()) : Tensor());
  reset_parameters();
}

template <size_t D, class Derived>
void ConvNdImpl<D, Derived>::reset_parameters() {
  default_init(weight, bias);
}

template <size_t D, class Derived>
void ConvNdImpl<D, Derived>::pretty_print(std::ostream& out) const {
  const auto* sizes = std::get_if<ExpandingArray<D>>(&options.padding());
  print(out, kLayerName<D>, options,
        sizes != nullptr ? unless_zero("padding", *sizes)
                         : str(", padding=", pads_to_same(options) ? "'same'" : "'valid'"));
}

template class ConvNdImpl<1, Conv1dImpl>;
template class ConvNdImpl<2, Conv2dImpl>;
template class ConvNdImpl<3, Conv3dImpl>;

template <size_t D, class Derived>
ConvTransposeNdImpl<D, Derived>::ConvTransposeNdImpl(int64_t in_channels, int64_t out_channels,
                                                     ExpandingArray<D> kernel_size)
    : ConvTransposeNdImpl(ConvTransposeOptions<D>(in_channels, out_channels, kernel_size)) {}

template <size_t D, class Derived>
ConvTransposeNdImpl<D, Derived>::ConvTransposeNdImpl(const ConvTransposeOptions<D>& settings) : options(settings) {
  ConvTransposeNdImpl::reset();
}

template <size_t D, class Derived>
Tensor ConvTransposeNdImpl<D, Derived>::forward(const Tensor& input, const optional<IntArrayRef>& output_size) {
  constexpr int64_t kAxes = D;
  std::array extra = *options.output_padding();
  for (int64_t axis = 0; output_size && axis < kAxes; ++axis) {
    check(output_size->size() == D || std::ssize(*output_size) == input.dim(), kTransposedName<D>,
          "output_size is {}; give the last {} sizes", *output_size, D);
    const int64_t stride = (*options.stride())[axis];
    const int64_t least = ((input.size(axis - kAxes) - 1) * stride) - (2 * (*options.padding())[axis]) +
                          ((*options.dilation())[axis] * (weight.size(2 + axis) - 1)) + 1;
    const int64_t wanted = (*output_size)[output_size->size() - D + axis];
    check(wanted >= least && wanted - least < stride, kTransposedName<D>,
          "input {} cannot become {} pixels long; ask for {} to {}", input.sizes(), wanted, least, least + stride - 1);
    extra[axis] = wanted - least;
  }
  return std::array{conv_transpose1d, conv_transpose2d, conv_transpose3d}[D - 1](
      input, weight, bias, options.stride(), options.padding(), extra, options.groups(), options.dilation());
}

template <size_t D, class Derived>
void ConvTransposeNdImpl<D, Derived>::reset() {
  check_channels(kTransposedName<D>, options);
  check(options.padding_mode().index() == 0, kTransposedName<D>, "padding_mode is {}; use kZeros",
        kPaddingModeNames[options.padding_mode().index()]);
  Dims sizes{options.in_channels(), options.out_channels() / options.groups()};
  sizes.append(options.kernel_size());
  weight = this->register_parameter("weight", empty(sizes));
  bias = this->register_parameter("bias", options.bias() ? empty(options.out_channels()) : Tensor());
  reset_parameters();
}

template <size_t D, class Derived>
void ConvTransposeNdImpl<D, Derived>::reset_parameters() {
  default_init(weight, bias);
}

template <size_t D, class Derived>
void ConvTransposeNdImpl<D, Derived>::pretty_print(std::ostream& out) const {
  print(out, kTransposedName<D>, options,
        unless_zero("padding", options.padding()) + unless_zero("output_padding", options.output_padding()));
}

template class ConvTransposeNdImpl<1, ConvTranspose1dImpl>;
template class ConvTransposeNdImpl<2, ConvTranspose2dImpl>;
template class ConvTransposeNdImpl<3, ConvTranspose3dImpl>;

}  // namespace wick::nn
