#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick::ops {

// One optimizer step for one parameter, in one pass and in place. All tensors have the parameter's sizes and floating
// dtype, or float32 beside a 16-bit parameter, and any strides. State starts as zeros, and may be flushed to zero once
// it is subnormal.

/// g = grad + weight_decay * param. With a buffer: buffer = momentum * buffer + (1 - dampening) * g, and then g is the
/// buffer, or g + momentum * buffer if `nesterov`. Last, param -= lr * g.
WICK_PRIMITIVE(sgd_step, Op<void(const Tensor& param, const Tensor& grad, const Tensor& momentum_buffer, double lr,
                                 double momentum, double dampening, double weight_decay, bool nesterov)>);

/// g = grad + weight_decay * param; if `decoupled`, g = grad and param *= 1 - lr * weight_decay instead.
/// exp_avg = beta1 * exp_avg + (1 - beta1) * g, and exp_avg_sq = beta2 * exp_avg_sq + (1 - beta2) * g^2.
/// v is exp_avg_sq or, if given, max_exp_avg_sq = max(max_exp_avg_sq, exp_avg_sq). With `step` counting from 1,
/// param -= lr * exp_avg / (1 - beta1^step) / (sqrt(v / (1 - beta2^step)) + eps).
WICK_PRIMITIVE(adam_step, Op<void(const Tensor& param, const Tensor& grad, const Tensor& exp_avg,
                                  const Tensor& exp_avg_sq, const Tensor& max_exp_avg_sq, int64_t step, double lr,
                                  double beta1, double beta2, double eps, double weight_decay, bool decoupled)>);

}  // namespace wick::ops
