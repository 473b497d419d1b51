#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

// Primitives that work on all the parameters or gradients of a model at once, so that a GPU needs few launches.
//
// The tensors of a list are floating and on one device, and may have any sizes and strides. Those of a call's first
// list may differ in dtype, and may overlap: the result is that of treating them one after another.

namespace wick::ops {

// One optimizer step, in place. Entry i of each list belongs to parameter i. It has that parameter's sizes and dtype,
// or is float32 beside a 16-bit parameter. A list of optional state is empty if it is not used. State may be flushed to
// zero once it is subnormal. If `skip`, a 0-dim bool, is given and true, no element changes.

/// g = grad + weight_decay * param. With buffers: buffer = momentum * buffer + (1 - dampening) * g, and then g is the
/// buffer, or g + momentum * buffer if `nesterov`. Last, param -= lr * g. `is_first` has a flag for each buffer, and
/// where that is set the dampening is 0.
WICK_PRIMITIVE(
    sgd_step,
    Op<void(TensorList params, TensorList grads, TensorList momentum_buffers, const Tensor& skip, IntArrayRef is_first,
            double lr, double momentum, double dampening, double weight_decay, bool nesterov)>);

using AdamStepOp = Op<void(TensorList params, TensorList grads, TensorList exp_avgs, TensorList exp_avg_sqs,
                           TensorList max_exp_avg_sqs, const Tensor& skip, IntArrayRef steps, double lr, double beta1,
                           double beta2, double eps, double weight_decay)>;

/// g = grad + weight_decay * param.
/// exp_avg = beta1 * exp_avg + (1 - beta1) * g, and exp_avg_sq = beta2 * exp_avg_sq + (1 - beta2) * g^2.
/// v is exp_avg_sq or, if given, max_exp_avg_sq = max(max_exp_avg_sq, exp_avg_sq). With each parameter's step counting
/// from 1, param -= lr * exp_avg / (1 - beta1^step) / (sqrt(v / (1 - beta2^step)) + eps).
WICK_PRIMITIVE(adam_step, AdamStepOp);
/// The same, but g = grad, and first param *= 1 - lr * weight_decay.
WICK_PRIMITIVE(adamw_step, AdamStepOp);

/// g = grad + weight_decay * param, and square_avg = alpha * square_avg + (1 - alpha) * g^2. v is square_avg or, if
/// `grad_avgs` are given, square_avg - grad_avg^2 after grad_avg = alpha * grad_avg + (1 - alpha) * g.
/// d = g / (sqrt(v) + eps). With buffers: buffer = momentum * buffer + d, and then d is the buffer. param -= lr * d.
WICK_PRIMITIVE(rmsprop_step, Op<void(TensorList params, TensorList grads, TensorList square_avgs, TensorList grad_avgs,
                                     TensorList momentum_buffers, const Tensor& skip, double lr, double alpha,
                                     double eps, double weight_decay, double momentum)>);

/// g = grad + weight_decay * param, and sum += g^2. With each parameter's step counting from 1,
/// param -= lr / (1 + (step - 1) * lr_decay) * g / (sqrt(sum) + eps).
WICK_PRIMITIVE(adagrad_step, Op<void(TensorList params, TensorList grads, TensorList sums, const Tensor& skip,
                                     IntArrayRef steps, double lr, double lr_decay, double eps, double weight_decay)>);

/// Sets every element to `value`.
WICK_PRIMITIVE(foreach_fill, Op<void(TensorList tensors, double value)>);
/// Holds every element that is not NaN between `min` and `max`.
WICK_PRIMITIVE(foreach_clamp, Op<void(TensorList tensors, double min, double max)>);
/// Multiplies every element by `factor`, a 0-dim float64.
WICK_PRIMITIVE(foreach_mul, Op<void(TensorList tensors, const Tensor& factor)>);
/// Multiplies every element by `inv_scale`. Sets `found_inf`, a 0-dim bool, if a result is infinite or NaN, or
/// on a GPU if an index out of range is yet to be reported. Otherwise it leaves it as it is.
WICK_PRIMITIVE(foreach_unscale, Op<void(TensorList tensors, const Tensor& found_inf, double inv_scale)>);
/// The p-norm of each tensor, as a float64 vector that is accurate to at least float32. No tensor may be empty.
WICK_PRIMITIVE(foreach_norm, Op<Tensor(TensorList tensors, double p)>);

}  // namespace wick::ops
