// The backward functions of ATen whose forward ones are composed of several primitives, so that autograd finds them.

#include <wick/autograd/backward.h>
#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {

namespace {

/// The gradient of a `function` that is linear in an operand like `model`.
Tensor transpose_of(FunctionRef<Tensor(const Tensor&)> function, const Tensor& model, const Tensor& grad_output) {
  const bool is_recorded = GradMode::is_enabled();
  const AutoGradMode records(true);
  const Tensor operand = model.detach().requires_grad_();
  return autograd::grad({function(operand)}, {operand}, {grad_output}, is_recorded, is_recorded)[0];
}

}  // namespace

WICK_COMPOSITE(embedding_dense_backward, (const Tensor& grad_output, const Tensor& indices, int64_t num_weights,
                                          int64_t padding_idx, bool scale_grad_by_freq) -> Tensor) {
  require_rank("grad_output", grad_output, 1);
  return transpose_of([&](const Tensor& weight) { return embedding(weight, indices, padding_idx, scale_grad_by_freq); },
                      grad_output.new_zeros({}).expand({num_weights, grad_output.size(-1)}), grad_output);
}

WICK_COMPOSITE(convolution_backward, (const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                                      OptionalIntArrayRef /*bias_sizes*/, IntArrayRef stride, IntArrayRef padding,
                                      IntArrayRef dilation, bool transposed, IntArrayRef output_padding, int64_t groups,
                                      WantedGradients output_mask) -> std::tuple<Tensor, Tensor, Tensor>) {
  const auto convolve = [&](const Tensor& x, const Tensor& w) {
    return convolution(x, w, nullopt, stride, padding, dilation, transposed, output_padding, groups);
  };
  require_rank("grad_output", grad_output, 3);
  return {output_mask[0] ? transpose_of([&](const Tensor& x) { return convolve(x, weight); }, input, grad_output)
                         : Tensor(),
          output_mask[1] ? transpose_of([&](const Tensor& w) { return convolve(input, w); }, weight, grad_output)
                         : Tensor(),
          output_mask[2] ? grad_output.flatten(2).sum({0, 2}) : Tensor()};
}

}  // namespace wick
