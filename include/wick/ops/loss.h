#pragma once

#include <wick/tensor.h>

namespace wick {

/// How a loss combines its elements.
namespace Reduction {
enum Reduction : int8_t { None, Mean, Sum };
}

/// (self - target)^2.
WICK_API Tensor mse_loss(const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean);
WICK_API Tensor& mse_loss_out(Tensor& out, const Tensor& self, const Tensor& target,
                              int64_t reduction = Reduction::Mean);

/// |self - target|.
WICK_API Tensor l1_loss(const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean);

/// Half the squared difference up to a difference of `delta`, and its tangent beyond.
WICK_API Tensor huber_loss(const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean,
                           double delta = 1);
WICK_API Tensor& huber_loss_out(Tensor& out, const Tensor& self, const Tensor& target,
                                int64_t reduction = Reduction::Mean, double delta = 1);

/// `huber_loss` over `beta`, which is `l1_loss` for a `beta` of 0.
WICK_API Tensor smooth_l1_loss(const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean,
                               double beta = 1);
WICK_API Tensor& smooth_l1_loss_out(Tensor& out, const Tensor& self, const Tensor& target,
                                    int64_t reduction = Reduction::Mean, double beta = 1);

/// Minus the log-probability, in self [C] or [N, C, ...], of the class in int64 target [] or [N, ...], times that
/// class's `weight`. A target of `ignore_index` counts for nothing, and the mean divides by the sum of the weights.
WICK_API Tensor nll_loss(const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
                         int64_t reduction = Reduction::Mean, int64_t ignore_index = -100);
WICK_API Tensor& nll_loss_out(Tensor& out, const Tensor& self, const Tensor& target,
                              const optional<Tensor>& weight = nullopt, int64_t reduction = Reduction::Mean,
                              int64_t ignore_index = -100);

/// `nll_loss` of the `log_softmax` of logits. A floating `target` of the same sizes holds class probabilities.
WICK_API Tensor cross_entropy_loss(const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
                                   int64_t reduction = Reduction::Mean, int64_t ignore_index = -100,
                                   double label_smoothing = 0);

/// -weight * (target * log(self) + (1 - target) * log(1 - self)), for probabilities. A logarithm is at least -100.
WICK_API Tensor binary_cross_entropy(const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
                                     int64_t reduction = Reduction::Mean);
WICK_API Tensor& binary_cross_entropy_out(Tensor& out, const Tensor& self, const Tensor& target,
                                          const optional<Tensor>& weight = nullopt,
                                          int64_t reduction = Reduction::Mean);

/// The same for the `sigmoid` of logits, with `pos_weight` on the first term.
WICK_API Tensor binary_cross_entropy_with_logits(const Tensor& self, const Tensor& target,
                                                 const optional<Tensor>& weight = nullopt,
                                                 const optional<Tensor>& pos_weight = nullopt,
                                                 int64_t reduction = Reduction::Mean);
WICK_API Tensor& binary_cross_entropy_with_logits_out(Tensor& out, const Tensor& self, const Tensor& target,
                                                      const optional<Tensor>& weight = nullopt,
                                                      const optional<Tensor>& pos_weight = nullopt,
                                                      int64_t reduction = Reduction::Mean);

/// target * (log(target) - self), where `self` is a log-probability, as `target` is too if `log_target`.
WICK_API Tensor kl_div(const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean,
                       bool log_target = false);

}  // namespace wick
