#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Losses", "`reduction` is `Reduction::None`, `Reduction::Mean` or `Reduction::Sum`.");

/// How a loss combines its elements.
namespace Reduction {
enum Reduction : int8_t { None, Mean, Sum };
}

WICK_DOC("The squared error, (self - target)^2.");
WICK_FUNCTION(mse_loss, "", (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor);
WICK_FUNCTION(mse_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor&);

WICK_DOC("The absolute error, |self - target|.");
WICK_FUNCTION(l1_loss, "", (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor);

WICK_DOC("Half the squared difference up to a difference of `delta`, and its tangent beyond.");
WICK_FUNCTION(huber_loss, "",
              (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean, double delta = 1)
                  -> Tensor);
WICK_FUNCTION(huber_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean,
               double delta = 1) -> Tensor&);

WICK_DOC("`huber_loss` divided by `beta`. With a `beta` of 0 it is `l1_loss`.");
WICK_FUNCTION(smooth_l1_loss, "",
              (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean, double beta = 1)
                  -> Tensor);
WICK_FUNCTION(smooth_l1_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean,
               double beta = 1) -> Tensor&);

WICK_DOC(
    "Minus the log-probability, in self [C] or [N, C, ...], of the class in int64 target [] or [N, ...], times that "
    "class's `weight`. A target of `ignore_index` counts for nothing, and the mean divides by the sum of the weights.");
WICK_FUNCTION(nll_loss, "",
              (const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean, int64_t ignore_index = -100) -> Tensor);
WICK_FUNCTION(nll_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean, int64_t ignore_index = -100) -> Tensor&);

WICK_DOC("`nll_loss` of the `log_softmax` of logits. A floating `target` of the same sizes holds class probabilities.");
WICK_FUNCTION(cross_entropy_loss, "",
              (const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean, int64_t ignore_index = -100, double label_smoothing = 0) -> Tensor);

WICK_DOC(
    "-weight * (target * log(self) + (1 - target) * log(1 - self)), for probabilities. A logarithm is at least -100.");
WICK_FUNCTION(binary_cross_entropy, "",
              (const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean) -> Tensor);
WICK_FUNCTION(binary_cross_entropy_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean) -> Tensor&);

WICK_DOC("`binary_cross_entropy` of the `sigmoid` of logits, with `pos_weight` on the first term.");
WICK_FUNCTION(binary_cross_entropy_with_logits, "",
              (const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               const optional<Tensor>& pos_weight = nullopt, int64_t reduction = Reduction::Mean) -> Tensor);
WICK_FUNCTION(binary_cross_entropy_with_logits_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               const optional<Tensor>& pos_weight = nullopt, int64_t reduction = Reduction::Mean) -> Tensor&);

WICK_DOC("target * (log(target) - self), where `self` is a log-probability, as `target` is too if `log_target`.");
WICK_FUNCTION(kl_div, "",
              (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean, bool log_target = false)
                  -> Tensor);

WICK_DOC("Another name for `nll_loss`, which takes any number of dimensions.");
WICK_FUNCTION(nll_loss_nd, "",
              (const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean, int64_t ignore_index = -100) -> Tensor);

WICK_DOC(
    "The negative log-likelihood of counts, whose mean is `input` or, with `log_input`, its exponential. `full` adds "
    "Stirling's approximation of log(target!).");
WICK_FUNCTION(poisson_nll_loss, "",
              (const Tensor& input, const Tensor& target, bool log_input, bool full, double eps, int64_t reduction)
                  -> Tensor);

WICK_DOC("max(0, margin - target * (input1 - input2)).");
WICK_FUNCTION(margin_ranking_loss, "",
              (const Tensor& input1, const Tensor& input2, const Tensor& target, double margin = 0,
               int64_t reduction = Reduction::Mean) -> Tensor);

WICK_DOC("x where the target is 1, and max(0, margin - x) where it is -1.");
WICK_FUNCTION(hinge_embedding_loss, "",
              (const Tensor& self, const Tensor& target, double margin = 1, int64_t reduction = Reduction::Mean)
                  -> Tensor);

WICK_DOC("1 - cos for the rows whose target is 1, and max(0, cos - margin) for those whose target is -1.");
WICK_FUNCTION(cosine_embedding_loss, "",
              (const Tensor& input1, const Tensor& input2, const Tensor& target, double margin = 0,
               int64_t reduction = Reduction::Mean) -> Tensor);

WICK_DOC(
    "max(0, margin + d(anchor, positive) - d(anchor, negative)). With `swap`, the negative's distance is that to the "
    "nearer of the others.");
WICK_FUNCTION(triplet_margin_loss, "",
              (const Tensor& anchor, const Tensor& positive, const Tensor& negative, double margin = 1, double p = 2,
               double eps = 1e-06, bool swap = false, int64_t reduction = Reduction::Mean) -> Tensor);

WICK_DOC("log(1 + exp(-target * x)).");
WICK_FUNCTION(soft_margin_loss, "",
              (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor);
WICK_FUNCTION(soft_margin_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor&);

WICK_DOC(
    "The mean over the classes of max(0, margin - x[target] + x[class]) to the power `p`, without the target's own "
    "term.");
WICK_FUNCTION(multi_margin_loss, "",
              (const Tensor& self, const Tensor& target, const Scalar& p = 1, const Scalar& margin = 1,
               const optional<Tensor>& weight = nullopt, int64_t reduction = Reduction::Mean) -> Tensor);
WICK_FUNCTION(multi_margin_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, const Scalar& p = 1, const Scalar& margin = 1,
               const optional<Tensor>& weight = nullopt, int64_t reduction = Reduction::Mean) -> Tensor&);

WICK_DOC(
    "The sum of max(0, 1 - x[label] + x[other class]), divided by the number of classes. Each row of `target` lists "
    "labels up to its first -1.");
WICK_FUNCTION(multilabel_margin_loss, "",
              (const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor);
WICK_FUNCTION(multilabel_margin_loss_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction = Reduction::Mean) -> Tensor&);

WICK_DOC("`nll_loss` for images [N, C, H, W].");
WICK_FUNCTION(nll_loss2d, "",
              (const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean, int64_t ignore_index = -100) -> Tensor);
WICK_FUNCTION(nll_loss2d_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& target, const optional<Tensor>& weight = nullopt,
               int64_t reduction = Reduction::Mean, int64_t ignore_index = -100) -> Tensor&);

}  // namespace wick

namespace wick::ops {

// `reduction` is a `Reduction`, and results are contiguous.

/// The mean or the sum of the squared differences between tensors of equal sizes, in their promoted dtype.
WICK_PRIMITIVE(mse_loss, Op<Tensor(const Tensor& self, const Tensor& target, int64_t reduction)>);

/// The loss, and the 0-dim sum of the targets' weights, in the dtype in which `self` is computed.
/// The weight may be undefined. The kernel throws if a target is neither a class nor `ignore_index`.
WICK_PRIMITIVE(nll_loss, Op<std::tuple<Tensor, Tensor>(const Tensor& self, const Tensor& target, const Tensor& weight,
                                                       int64_t reduction, int64_t ignore_index)>);

/// The gradient of a `self` of `sizes`.
WICK_PRIMITIVE(nll_loss_backward,
               Op<Tensor(const Tensor& grad_output, const Tensor& target, const Tensor& weight,
                         const Tensor& total_weight, IntArrayRef sizes, int64_t reduction, int64_t ignore_index)>);

/// (self, target): each element's loss.
WICK_PRIMITIVE(binary_cross_entropy, BinaryOp);
/// (self, target, delta): each element's loss.
WICK_PRIMITIVE(huber, TernaryOp);

}  // namespace wick::ops
