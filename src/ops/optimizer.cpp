#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/core/check.h"
#include "src/core/visit_dtype.h"

namespace wick::ops {
namespace {

void require_floating_list(TensorList tensors, const char* name) {
  require(!tensors.empty(), "the list is empty; pass at least one {}", name);
  for (const Tensor& tensor : tensors)
    require(tensor.is_floating_point(), "a {} is {}; convert it to a floating dtype", name, tensor.scalar_type());
}

void require_one_number(const Tensor& tensor, const char* name, ScalarType dtype) {
  require(tensor.dim() == 0 && tensor.scalar_type() == dtype, "{} is {} {}; pass a 0-dim tensor of {}", name,
          tensor.scalar_type(), tensor.sizes(), dtype);
}

void require_one_each(TensorList params, size_t count, const char* name) {
  require(count == params.size(), "there are {} parameters and {} of {}; pass one for each", params.size(), count,
          name);
}

void require_like_parameters(TensorList params, TensorList others, const char* name) {
  require_one_each(params, others.size(), name);
  for (size_t i = 0; i < params.size(); ++i) {
    const ScalarType own = params[i].scalar_type();
    const ScalarType dtype = others[i].scalar_type();
    require(others[i].sizes() == params[i].sizes() && (dtype == own || dtype == widened(own)),
            "a parameter is {} {} but its {} is {} {}; after changing a parameter, make a new optimizer", own,
            params[i].sizes(), name, dtype, others[i].sizes());
  }
}

void require_optional_state(TensorList params, TensorList state, const char* name) {
  if (!state.empty()) require_like_parameters(params, state, name);
}

void require_trainable(TensorList params, TensorList grads, const Tensor& skip) {
  require_floating_list(params, "parameter");
  require_like_parameters(params, grads, "grad");
  if (skip.defined()) require_one_number(skip, "skip", kBool);
}

void require_step_counts(TensorList params, IntArrayRef steps) {
  require_one_each(params, steps.size(), "step");
  for (const int64_t step : steps) require(step >= 1, "a step is {}; count steps from 1", step);
}

void sgd_rule(TensorList params, TensorList grads, TensorList momentum_buffers, const Tensor& skip,
              IntArrayRef is_first, double /*lr*/, double /*momentum*/, double /*dampening*/, double /*weight_decay*/,
              bool /*nesterov*/) {
  require_trainable(params, grads, skip);
  require_optional_state(params, momentum_buffers, "momentum_buffer");
  if (!momentum_buffers.empty()) require_one_each(params, is_first.size(), "is_first");
}

void adam_rule(TensorList params, TensorList grads, TensorList exp_avgs, TensorList exp_avg_sqs,
               TensorList max_exp_avg_sqs, const Tensor& skip, IntArrayRef steps, double /*lr*/, double /*beta1*/,
               double /*beta2*/, double /*eps*/, double /*weight_decay*/) {
  require_trainable(params, grads, skip);
  require_like_parameters(params, exp_avgs, "exp_avg");
  require_like_parameters(params, exp_avg_sqs, "exp_avg_sq");
  require_optional_state(params, max_exp_avg_sqs, "max_exp_avg_sq");
  require_step_counts(params, steps);
}

void rmsprop_rule(TensorList params, TensorList grads, TensorList square_avgs, TensorList grad_avgs,
                  TensorList momentum_buffers, const Tensor& skip, double /*lr*/, double /*alpha*/, double /*eps*/,
                  double /*weight_decay*/, double /*momentum*/) {
  require_trainable(params, grads, skip);
  require_like_parameters(params, square_avgs, "square_avg");
  require_optional_state(params, grad_avgs, "grad_avg");
  require_optional_state(params, momentum_buffers, "momentum_buffer");
}

void adagrad_rule(TensorList params, TensorList grads, TensorList sums, const Tensor& skip, IntArrayRef steps,
                  double /*lr*/, double /*lr_decay*/, double /*eps*/, double /*weight_decay*/) {
  require_trainable(params, grads, skip);
  require_like_parameters(params, sums, "sum");
  require_step_counts(params, steps);
}

void foreach_fill_rule(TensorList tensors, double /*value*/) { require_floating_list(tensors, "tensor"); }

void foreach_clamp_rule(TensorList tensors, double /*min*/, double /*max*/) {
  require_floating_list(tensors, "tensor");
}

void foreach_mul_rule(TensorList tensors, const Tensor& factor) {
  require_floating_list(tensors, "tensor");
  require_one_number(factor, "factor", kDouble);
}

void foreach_unscale_rule(TensorList tensors, const Tensor& found_inf, double /*inv_scale*/) {
  require_floating_list(tensors, "tensor");
  require_one_number(found_inf, "found_inf", kBool);
}

TensorSpec foreach_norm_rule(TensorList tensors, double /*p*/) {
  require_floating_list(tensors, "tensor");
  for (const Tensor& tensor : tensors)
    require(tensor.numel() > 0, "a tensor {} has no elements; leave it out", tensor.sizes());
  return TensorSpec::dense({std::ssize(tensors)}, kDouble);
}

}  // namespace

constinit decltype(sgd_step) sgd_step{
    "sgd_step(params!, grads, momentum_buffers!, skip?, is_first, lr, momentum, dampening, weight_decay, nesterov)",
    sgd_rule, Tags::None, kNotDifferentiable};

constinit AdamStepOp adam_step{
    "adam_step(params!, grads, exp_avgs!, exp_avg_sqs!, max_exp_avg_sqs!, skip?, steps, lr, beta1, beta2, eps, "
    "weight_decay)",
    adam_rule, Tags::None, kNotDifferentiable};

constinit AdamStepOp adamw_step{
    "adamw_step(params!, grads, exp_avgs!, exp_avg_sqs!, max_exp_avg_sqs!, skip?, steps, lr, beta1, beta2, eps, "
    "weight_decay)",
    adam_rule, Tags::None, kNotDifferentiable};

constinit decltype(rmsprop_step) rmsprop_step{
    "rmsprop_step(params!, grads, square_avgs!, grad_avgs!, momentum_buffers!, skip?, lr, alpha, eps, weight_decay, "
    "momentum)",
    rmsprop_rule, Tags::None, kNotDifferentiable};

constinit decltype(adagrad_step) adagrad_step{
    "adagrad_step(params!, grads, sums!, skip?, steps, lr, lr_decay, eps, weight_decay)", adagrad_rule, Tags::None,
    kNotDifferentiable};

constinit decltype(foreach_fill) foreach_fill{"foreach_fill(tensors!, value)", foreach_fill_rule, Tags::None,
                                              kNotDifferentiable};

constinit decltype(foreach_clamp) foreach_clamp{"foreach_clamp(tensors!, min, max)", foreach_clamp_rule, Tags::None,
                                                kNotDifferentiable};

constinit decltype(foreach_mul) foreach_mul{"foreach_mul(tensors!, factor)", foreach_mul_rule, Tags::None,
                                            kNotDifferentiable};

constinit decltype(foreach_unscale) foreach_unscale{"foreach_unscale(tensors!, found_inf!, inv_scale)",
                                                    foreach_unscale_rule, Tags::None, kNotDifferentiable};

constinit decltype(foreach_norm) foreach_norm{"foreach_norm(tensors, p)", foreach_norm_rule, Tags::None,
                                              kNotDifferentiable};

}  // namespace wick::ops
