#pragma once

#include <wick/ops/loss.h>

namespace wick {

WICK_FAMILY("Connectionist temporal classification", "");

WICK_DOC(
    "The loss of connectionist temporal classification, for `log_probs` [T, N, C] or [T, C]. The targets are padded to "
    "[N, S], or joined into one vector. The mean first divides each loss by its target's length.");
WICK_FUNCTION(ctc_loss, ".IntList",
              (const Tensor& log_probs, const Tensor& targets, IntArrayRef input_lengths, IntArrayRef target_lengths,
               int64_t blank = 0, int64_t reduction = Reduction::Mean, bool zero_infinity = false) -> Tensor);
WICK_FUNCTION(ctc_loss, ".Tensor",
              (const Tensor& log_probs, const Tensor& targets, const Tensor& input_lengths,
               const Tensor& target_lengths, int64_t blank = 0, int64_t reduction = Reduction::Mean,
               bool zero_infinity = false) -> Tensor);

}  // namespace wick

namespace wick::ops {

// `log_probs` is [T, N, C] of float32 or float64, and `targets` int64 [N, S]. `lengths` is int64 [2, N]: those of the
// inputs, and those of the targets.

/// The losses [N], and the logarithms of the forward variables [N, T, 2 * S + 1].
WICK_PRIMITIVE(ctc, Op<std::tuple<Tensor, Tensor>(const Tensor& log_probs, const Tensor& targets, const Tensor& lengths,
                                                  int64_t blank)>);

/// The gradient of `log_probs`. As in PyTorch, it has the probabilities added, which `log_softmax` cancels.
WICK_PRIMITIVE(ctc_backward,
               Op<Tensor(const Tensor& grad_output, const Tensor& log_probs, const Tensor& targets,
                         const Tensor& lengths, int64_t blank, const Tensor& losses, const Tensor& log_alpha)>);

}  // namespace wick::ops
