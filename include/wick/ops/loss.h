#pragma once

#include <wick/tensor.h>

namespace wick {

/// How a loss combines its elements.
struct Reduction {
  enum Kind : int8_t { None, Mean, Sum };
};

/// (self - target)^2.
WICK_API Tensor mse_loss(const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean);
WICK_API Tensor& mse_loss_out(Tensor& out, const Tensor& self, const Tensor& target,
                              int64_t reduction = Reduction::Mean);

/// Minus the log-probability, in self [C] or [N, C, ...], of the class in int64 target [] or [N, ...], times that
/// class's `weight`. A target of `ignore_index` counts for nothing, and the mean divides by the sum of the weights.
WICK_API Tensor nll_loss(const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
                         int64_t reduction = Reduction::Mean, int64_t ignore_index = -100);

/// `nll_loss` of the `log_softmax` of logits. A floating `target` of the same sizes holds class probabilities.
WICK_API Tensor cross_entropy_loss(const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
                                   int64_t reduction = Reduction::Mean, int64_t ignore_index = -100,
                                   double label_smoothing = 0);

}  // namespace wick
