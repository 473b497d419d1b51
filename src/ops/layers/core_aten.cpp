#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {

namespace {

using Three = std::tuple<Tensor, Tensor, Tensor>;

Three only_wanted(const Three& all, WantedGradients wanted, ScalarType dtype) {
  const auto pick = [&](const Tensor& gradient, size_t position) {
    return wanted[position] ? gradient.to(dtype) : Tensor();
  };
  return {pick(std::get<0>(all), 0), pick(std::get<1>(all), 1), pick(std::get<2>(all), 2)};
}

int64_t first_normalised(const Tensor& input, IntArrayRef shape) {
  const int64_t first = input.dim() - std::ssize(shape);
  require(!shape.empty() && first >= 0 && input.sizes().slice(first) == shape,
          "input {} does not end in normalized_shape {}; make them agree", input.sizes(), shape);
  return first;
}

Tensor reshaped_if_given(const optional<Tensor>& parameter, IntArrayRef sizes) {
  return or_undefined(parameter).defined() ? parameter->reshape(sizes) : Tensor();
}

Dims grouped_sizes(int64_t samples, int64_t channels, int64_t pixels, int64_t groups) {
  require(groups > 0 && channels % groups == 0,
          "{} channels do not split into {} groups; choose a positive number that divides them", channels, groups);
  return {samples, groups, channels / groups, pixels};
}

Tensor as_image_batch(const Tensor& images) { return images.dim() == 3 ? images.unsqueeze(0) : images; }

}  // namespace

WICK_COMPOSITE(_softmax, (const Tensor& self, int64_t dim, bool half_to_float) -> Tensor) {
  return softmax(self, dim, half_to_float ? optional(kFloat) : nullopt);
}

WICK_COMPOSITE(_log_softmax, (const Tensor& self, int64_t dim, bool half_to_float) -> Tensor) {
  return log_softmax(self, dim, half_to_float ? optional(kFloat) : nullopt);
}

WICK_COMPOSITE(_to_copy, (const Tensor& self, TensorOptions options, bool non_blocking,
                          optional<MemoryFormat> memory_format) -> Tensor) {
  return self.to(options, non_blocking, /*copy=*/true, memory_format);
}

WICK_COMPOSITE(_local_scalar_dense, (const Tensor& self) -> Scalar) { return self.item(); }

WICK_COMPOSITE(sym_size, (const Tensor& self, int64_t dim) -> int64_t) { return self.size(dim); }

WICK_COMPOSITE(sym_stride, (const Tensor& self, int64_t dim) -> int64_t) { return self.stride(dim); }

WICK_COMPOSITE(sym_numel, (const Tensor& self) -> int64_t) { return self.numel(); }

WICK_COMPOSITE(sym_storage_offset, (const Tensor& self) -> int64_t) { return self.storage_offset(); }

WICK_COMPOSITE(sym_is_contiguous, (const Tensor& self, MemoryFormat memory_format) -> bool) {
  return self.is_contiguous(memory_format);
}

WICK_COMPOSITE(_cdist_forward,
               (const Tensor& x1, const Tensor& x2, double p, optional<int64_t> compute_mode) -> Tensor) {
  return cdist(x1, x2, p, compute_mode);
}

WICK_COMPOSITE(_pdist_forward, (const Tensor& self, double p) -> Tensor) { return pdist(self, p); }

WICK_COMPOSITE(_adaptive_avg_pool2d, (const Tensor& self, IntArrayRef output_size) -> Tensor) {
  return adaptive_avg_pool2d(self, output_size);
}

WICK_COMPOSITE(_adaptive_avg_pool3d, (const Tensor& self, IntArrayRef output_size) -> Tensor) {
  return adaptive_avg_pool3d(self, output_size);
}

WICK_COMPOSITE(_adaptive_avg_pool2d_backward, (const Tensor& grad_output, const Tensor& self) -> Tensor) {
  return ops::adaptive_avg_pool2d_backward(as_image_batch(grad_output), as_image_batch(self).sizes(),
                                           self.suggest_memory_format())
      .view(self.sizes());
}

WICK_COMPOSITE(avg_pool2d_backward, (const Tensor& grad_output, const Tensor& self, IntArrayRef kernel_size,
                                     IntArrayRef stride, IntArrayRef padding, bool ceil_mode, bool count_include_pad,
                                     optional<int64_t> divisor_override) -> Tensor) {
  return ops::avg_pool2d_backward(
             as_image_batch(grad_output), as_image_batch(self).sizes(), self.suggest_memory_format(),
             per_axis("kernel_size", kernel_size), per_axis("stride", stride.empty() ? kernel_size : stride),
             per_axis("padding", padding), ceil_mode, count_include_pad, divisor_override.value_or(0))
      .view(self.sizes());
}

WICK_COMPOSITE(max_pool2d_with_indices_backward,
               (const Tensor& grad_output, const Tensor& self, IntArrayRef /*kernel_size*/, IntArrayRef /*stride*/,
                IntArrayRef /*padding*/, IntArrayRef /*dilation*/, bool /*ceil_mode*/, const Tensor& indices)
                   -> Tensor) {
  require_rank("the input", self, 3, 4);
  require_sizes("indices", indices, grad_output.sizes());
  return grad_output.new_zeros(self.sizes())
      .flatten(-2)
      .scatter_add_(-1, indices.flatten(-2), grad_output.flatten(-2))
      .view(self.sizes())
      .contiguous(self.suggest_memory_format());
}

WICK_COMPOSITE(native_layer_norm, (const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight,
                                   const optional<Tensor>& bias, double eps) -> std::tuple<Tensor, Tensor, Tensor>) {
  const int64_t first = first_normalised(input, normalized_shape);
  const int64_t length = count_of(normalized_shape);
  const auto [result, mean, inverse_std] = ops::layer_norm(input.flatten(first), reshaped_if_given(weight, length),
                                                           reshaped_if_given(bias, length), eps, true);
  const Dims kept = leading_sizes(input, first, Dims(normalized_shape.size(), 1));
  return {result.view(input.sizes()), mean.view(kept).to(input.scalar_type()),
          inverse_std.view(kept).to(input.scalar_type())};
}

WICK_COMPOSITE(native_layer_norm_backward,
               (const Tensor& grad_out, const Tensor& input, IntArrayRef normalized_shape, const Tensor& mean,
                const Tensor& rstd, const optional<Tensor>& weight, const optional<Tensor>& /*bias*/,
                WantedGradients output_mask) -> std::tuple<Tensor, Tensor, Tensor>) {
  const int64_t first = first_normalised(input, normalized_shape);
  const Dims rows = leading_sizes(input, first);
  const auto [of_input, of_weight, of_bias] = ops::layer_norm_backward(
      grad_out.flatten(first), input.flatten(first), reshaped_if_given(weight, count_of(normalized_shape)),
      mean.reshape(rows).to(kDouble), widen(rstd.reshape(rows)), true);
  return only_wanted({of_input.view(input.sizes()), of_weight.view(normalized_shape), of_bias.view(normalized_shape)},
                     output_mask, input.scalar_type());
}

WICK_COMPOSITE(native_group_norm,
               (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias, int64_t N, int64_t C,
                int64_t HxW, int64_t group, double eps) -> std::tuple<Tensor, Tensor, Tensor>) {
  const Dims sizes = grouped_sizes(N, C, HxW, group);
  const auto [result, mean, inverse_std] =
      ops::group_norm(input.reshape(sizes), reshaped_if_given(weight, {group, C / group}),
                      reshaped_if_given(bias, {group, C / group}), eps);
  return {result.view(input.sizes()), mean.to(input.scalar_type()), inverse_std.to(input.scalar_type())};
}

WICK_COMPOSITE(native_group_norm_backward,
               (const Tensor& grad_out, const Tensor& input, const Tensor& mean, const Tensor& rstd,
                const optional<Tensor>& weight, int64_t N, int64_t C, int64_t HxW, int64_t group,
                WantedGradients output_mask) -> std::tuple<Tensor, Tensor, Tensor>) {
  const Dims sizes = grouped_sizes(N, C, HxW, group);
  const auto [of_input, of_weight, of_bias] =
      ops::group_norm_backward(grad_out.reshape(sizes), input.reshape(sizes),
                               reshaped_if_given(weight, {group, C / group}), mean.to(kDouble), widen(rstd));
  return only_wanted({of_input.view(input.sizes()), of_weight.flatten(), of_bias.flatten()}, output_mask,
                     input.scalar_type());
}

WICK_COMPOSITE(_native_batch_norm_legit,
               (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
                const Tensor& running_mean, const Tensor& running_var, bool training, double momentum, double eps)
                   -> std::tuple<Tensor, Tensor, Tensor>) {
  if (!training)
    return _native_batch_norm_legit_no_training(input, weight, bias, running_mean, running_var, momentum, eps);
  const auto [result, mean, inverse_std] = ops::batch_norm_training(input, or_undefined(weight), or_undefined(bias),
                                                                    running_mean, running_var, momentum, eps);
  return {result, mean.to(input.scalar_type()), inverse_std.to(input.scalar_type())};
}

WICK_COMPOSITE(_native_batch_norm_legit,
               (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias, bool training,
                double momentum, double eps) -> std::tuple<Tensor, Tensor, Tensor>) {
  return _native_batch_norm_legit(input, weight, bias, Tensor(), Tensor(), training, momentum, eps);
}

WICK_COMPOSITE(_native_batch_norm_legit_no_training,
               (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
                const Tensor& running_mean, const Tensor& running_var, double momentum, double eps)
                   -> std::tuple<Tensor, Tensor, Tensor>) {
  return {batch_norm(input, weight, bias, running_mean, running_var, false, momentum, eps, false), input.new_empty(0),
          input.new_empty(0)};
}

}  // namespace wick
