#include <wick/nn/convolution.h>

#include <wick/ops/convolution.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>

#include "src/core/arithmetic.h"
#include "src/nn/default_init.h"

#include <algorithm>

namespace wick::nn {
namespace {

using Pair = ExpandingArray<2>;

bool both_are(const Pair& values, int64_t wanted) { return values->front() == wanted && values->back() == wanted; }

bool is_same_padding(const detail::ConvPadding<2>& padding) { return std::holds_alternative<enumtype::kSame>(padding); }

/// `Options` are those of the module or of the function.
template <class Options>
Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias, const Options& options) {
  const auto with_padding = [&](auto padding) {
    return wick::conv2d(input, weight, bias, options.stride(), padding, options.dilation(), options.groups());
  };
  if (const Pair* sizes = std::get_if<Pair>(&options.padding())) return with_padding(IntArrayRef(*sizes));
  return with_padding(std::string_view(is_same_padding(options.padding()) ? "same" : "valid"));
}

/// In the order of `ConvPaddingMode`.
constexpr std::array kModeNames{"kZeros", "kReflect", "kReplicate", "kCircular"};

/// Extends one dimension with the image's own pixels.
Tensor extended(const Tensor& input, int64_t dim, int64_t before, int64_t after, const detail::ConvPaddingMode& mode) {
  const int64_t size = input.size(dim);
  const bool reflects = std::holds_alternative<enumtype::kReflect>(mode);
  const bool wraps = std::holds_alternative<enumtype::kCircular>(mode);
  require(before >= 0 && size > 0 && (after < size || (wraps ? after == size : !reflects)),
          "{} cannot pad {} pixels by {}; pad by 0 or more, and by less than the image", kModeNames[mode.index()], size,
          after);
  const auto pixel = [&](int64_t at) {
    const int64_t edge = std::clamp<int64_t>(at, 0, size - 1);
    return input.narrow(dim, wraps ? (at + size) % size : reflects ? (2 * edge) - at : edge, 1);
  };
  std::vector<Tensor> pieces;
  for (int64_t at = -before; at < 0; ++at) pieces.push_back(pixel(at));
  pieces.push_back(input);
  for (int64_t at = size; at < size + after; ++at) pieces.push_back(pixel(at));
  return cat(pieces, dim);
}

Tensor padded(Tensor input, const Conv2dOptions& options) {
  const Pair* sizes = std::get_if<Pair>(&options.padding());
  for (const int64_t axis : {0, 1}) {
    const int64_t overhang = checked_mul((*options.dilation())[axis], (*options.kernel_size())[axis] - 1);
    const int64_t total = sizes != nullptr                     ? checked_mul((**sizes)[axis], 2)
                          : is_same_padding(options.padding()) ? overhang
                                                               : 0;
    input = extended(input, axis - 2, total / 2, total - (total / 2), options.padding_mode());
  }
  return input;
}

void check_options(const Conv2dOptions& options) {
  const int64_t in = options.in_channels();
  const int64_t out = options.out_channels();
  const int64_t groups = options.groups();
  const IntArrayRef window = options.kernel_size();
  check(in >= 0 && out >= 0, "Conv2d", "in_channels is {} and out_channels is {}; neither may be negative", in, out);
  check(window[0] > 0 && window[1] > 0, "Conv2d", "kernel_size is {}; it must be positive", window);
  check(groups > 0 && in % groups == 0 && out % groups == 0, "Conv2d",
        "{} input and {} output channels do not split into {} groups; choose a positive number that divides both", in,
        out, groups);
  check(!is_same_padding(options.padding()) || both_are(options.stride(), 1), "Conv2d",
        "kSame needs a stride of 1, not {}; give the padding as numbers", IntArrayRef(options.stride()));
}

}  // namespace

Tensor functional::conv2d(const Tensor& input, const Tensor& weight) { return wick::conv2d(input, weight); }

Tensor functional::conv2d(const Tensor& input, const Tensor& weight, const Conv2dFuncOptions& options) {
  return convolve(input, weight, options.bias(), options);
}

Conv2dImpl::Conv2dImpl(int64_t in_channels, int64_t out_channels, ExpandingArray<2> kernel_size)
    : Conv2dImpl(Conv2dOptions(in_channels, out_channels, kernel_size)) {}

Conv2dImpl::Conv2dImpl(const Conv2dOptions& settings) : options(settings) { Conv2dImpl::reset(); }

Tensor Conv2dImpl::forward(const Tensor& input) {
  if (std::holds_alternative<enumtype::kZeros>(options.padding_mode())) return convolve(input, weight, bias, options);
  return in_name_of("conv2d",
                    [&] { return convolve(padded(input, options), weight, bias, Conv2dOptions(options).padding(0)); });
}

void Conv2dImpl::reset() {
  check_options(options);
  const auto [height, width] = *options.kernel_size();
  const int64_t out = options.out_channels();
  weight = register_parameter("weight", empty({out, options.in_channels() / options.groups(), height, width}));
  bias = register_parameter("bias", options.bias() ? empty({out}) : Tensor());
  reset_parameters();
}

void Conv2dImpl::reset_parameters() { default_init(weight, bias); }

void Conv2dImpl::pretty_print(std::ostream& out) const {
  out << "wick::nn::Conv2d(" << options.in_channels() << ", " << options.out_channels()
      << ", kernel_size=" << options.kernel_size() << ", stride=" << options.stride();
  if (const Pair* sizes = std::get_if<Pair>(&options.padding())) {
    if (!both_are(*sizes, 0)) out << ", padding=" << *sizes;
  } else {
    out << (is_same_padding(options.padding()) ? ", padding='same'" : ", padding='valid'");
  }
  if (!both_are(options.dilation(), 1)) out << ", dilation=" << options.dilation();
  if (options.groups() != 1) out << ", groups=" << options.groups();
  if (!options.bias()) out << ", bias=false";
  if (const size_t mode = options.padding_mode().index(); mode > 0) out << ", padding_mode=" << kModeNames[mode];
  out << ')';
}

}  // namespace wick::nn
