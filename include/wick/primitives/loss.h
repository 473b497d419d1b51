#pragma once

#include <wick/dispatch/op.h>

// `reduction` is a `Reduction`, and results are contiguous.

namespace wick::ops {

/// The mean or the sum of the squared differences between tensors of equal sizes, in their promoted dtype.
extern WICK_API Op<Tensor(const Tensor& self, const Tensor& target, int64_t reduction)> mse_loss;

/// The loss, and the 0-dim sum of the targets' weights, in the dtype in which `self` is computed.
/// The weight may be undefined. The kernel throws if a target is neither a class nor `ignore_index`.
extern WICK_API Op<std::tuple<Tensor, Tensor>(const Tensor& self, const Tensor& target, const Tensor& weight,
                                              int64_t reduction, int64_t ignore_index)>
    nll_loss;

/// The gradient of a `self` of `sizes`.
extern WICK_API Op<Tensor(const Tensor& grad_output, const Tensor& target, const Tensor& weight,
                          const Tensor& total_weight, IntArrayRef sizes, int64_t reduction, int64_t ignore_index)>
    nll_loss_backward;

}  // namespace wick::ops
