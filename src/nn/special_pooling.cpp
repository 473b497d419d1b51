#include <wick/nn/special_pooling.h>

#include <wick/ops.h>

#include "src/ops/composite.h"
#include "src/ops/requirements.h"

namespace wick::nn {
namespace {

template <size_t D>
Tensor root_of_sum(const Tensor& means, const LPPoolOptions<D>& options) {
  // The product with the sign gives a window of zeros a gradient of 0, where the root's would be NaN.
  return (means.sign() * means.abs().relu() * count_of(options.kernel_size())).pow(1 / options.norm_type());
}

template <size_t D>
Dims unpooled_sizes(const Tensor& input, const MaxUnpoolOptions<D>& options) {
  constexpr int64_t kAxes = D;
  const auto& wanted = options.output_size();
  check(!wanted || wanted->size() == D || std::ssize(*wanted) == input.dim(), "max_unpool",
        "output_size has {} values; give the last {} sizes", wanted ? wanted->size() : 0, D);
  Dims sizes;
  for (int64_t axis = 0; axis < kAxes; ++axis) {
    const int64_t stride = (*options.stride())[axis];
    const int64_t usual =
        ((input.size(axis - kAxes) - 1) * stride) + (*options.kernel_size())[axis] - (2 * (*options.padding())[axis]);
    sizes.push_back(wanted ? (*wanted)[wanted->size() - D + axis] : usual);
    check(std::abs(sizes.back() - usual) < stride, "max_unpool",
          "input {} cannot become {} pixels long; ask for {} to {}", input.sizes(), sizes.back(), usual - stride + 1,
          usual + stride - 1);
  }
  return sizes;
}

template <size_t D>
Dims fractional_sizes(const Tensor& input, const FractionalMaxPoolOptions<D>& options) {
  constexpr int64_t kAxes = D;
  check(options.output_size().has_value() != options.output_ratio().has_value(), "fractional_max_pool",
        "give either output_size or output_ratio");
  if (options.output_size()) return IntArrayRef(*options.output_size());
  Dims sizes;
  for (int64_t axis = 0; axis < kAxes; ++axis)
    sizes.push_back(
        Scalar(std::floor(static_cast<double>(input.size(axis - kAxes)) * (**options.output_ratio())[axis])).toLong());
  return sizes;
}

template <size_t D>
Tensor samples_for(const Tensor& input, const FractionalMaxPoolOptions<D>& options) {
  constexpr int64_t kAxes = D;
  if (options._random_samples().defined()) return options._random_samples().to(input.device());
  return rand({input.dim() == kAxes + 2 ? input.size(0) : 1, input.size(-kAxes - 1), kAxes}, input.device());
}

}  // namespace

Tensor functional::lp_pool1d(const Tensor& input, const LPPool1dFuncOptions& options) {
  return root_of_sum(
      wick::avg_pool1d(input.pow(options.norm_type()), options.kernel_size(), options.stride(), 0, options.ceil_mode()),
      options);
}

Tensor functional::lp_pool2d(const Tensor& input, const LPPool2dFuncOptions& options) {
  return root_of_sum(
      wick::avg_pool2d(input.pow(options.norm_type()), options.kernel_size(), options.stride(), 0, options.ceil_mode()),
      options);
}

Tensor functional::lp_pool3d(const Tensor& input, const LPPool3dFuncOptions& options) {
  return root_of_sum(
      wick::avg_pool3d(input.pow(options.norm_type()), options.kernel_size(), options.stride(), 0, options.ceil_mode()),
      options);
}

Tensor functional::max_unpool1d(const Tensor& input, const Tensor& indices, const MaxUnpool1dFuncOptions& options) {
  return wick::max_unpool2d(input.unsqueeze(-1), indices.unsqueeze(-1), {unpooled_sizes(input, options)[0], 1})
      .squeeze(-1);
}

Tensor functional::max_unpool2d(const Tensor& input, const Tensor& indices, const MaxUnpool2dFuncOptions& options) {
  return wick::max_unpool2d(input, indices, unpooled_sizes(input, options));
}

Tensor functional::max_unpool3d(const Tensor& input, const Tensor& indices, const MaxUnpool3dFuncOptions& options) {
  return wick::max_unpool3d(input, indices, unpooled_sizes(input, options), options.stride(), options.padding());
}

Tensor functional::fractional_max_pool2d(const Tensor& input, const FractionalMaxPool2dFuncOptions& options) {
  return std::get<0>(fractional_max_pool2d_with_indices(input, options));
}

std::tuple<Tensor, Tensor> functional::fractional_max_pool2d_with_indices(
    const Tensor& input, const FractionalMaxPool2dFuncOptions& options) {
  return wick::fractional_max_pool2d(input, options.kernel_size(), fractional_sizes(input, options),
                                     samples_for(input, options));
}

Tensor functional::fractional_max_pool3d(const Tensor& input, const FractionalMaxPool3dFuncOptions& options) {
  return std::get<0>(fractional_max_pool3d_with_indices(input, options));
}

std::tuple<Tensor, Tensor> functional::fractional_max_pool3d_with_indices(
    const Tensor& input, const FractionalMaxPool3dFuncOptions& options) {
  return wick::fractional_max_pool3d(input, options.kernel_size(), fractional_sizes(input, options),
                                     samples_for(input, options));
}

}  // namespace wick::nn
