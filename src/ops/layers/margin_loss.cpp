// The losses that compare scores or embeddings with a margin, and the Poisson loss.

#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"
#include "src/ops/loss_reduction.h"

#include <numbers>

namespace wick {
namespace {

/// Scores [N, C], [C] or one number, as a matrix.
Tensor score_rows(const Tensor& self) {
  require_floating("the input", self.scalar_type());
  require(self.dim() <= 2 && with_a_dim(self).size(-1) > 0,
          "the input has sizes {} but must be [N, C] or [C], with some classes", self.sizes());
  return atleast_2d(self);
}

Tensor hinge(const Tensor& x) { return x.clamp_min(0); }

}  // namespace

WICK_AUTOCAST_COMPOSITE(poisson_nll_loss, Tags::AutocastFloat,
                        (const Tensor& input, const Tensor& target, bool log_input, bool full, double eps,
                         int64_t reduction) -> Tensor) {
  Tensor losses = log_input ? input.exp() - (target * input) : input - (target * (input + eps).log());
  if (full)
    losses =
        losses +
        ((target * target.log()) - target + (0.5 * (2 * std::numbers::pi * target).log())).masked_fill(target <= 1, 0);
  return reduced(losses, reduction);
}

WICK_AUTOCAST_COMPOSITE(margin_ranking_loss, Tags::AutocastFloat,
                        (const Tensor& input1, const Tensor& input2, const Tensor& target, double margin,
                         int64_t reduction) -> Tensor) {
  require(input1.dim() == input2.dim() && input1.dim() == target.dim(),
          "sizes {}, {} and {} must have as many dimensions", input1.sizes(), input2.sizes(), target.sizes());
  return reduced(hinge(margin - (target * (input1 - input2))), reduction);
}

WICK_AUTOCAST_COMPOSITE(hinge_embedding_loss, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, double margin, int64_t reduction) -> Tensor) {
  return reduced(where(target != 1, hinge(margin - self), 0) + where(target != -1, self, 0), reduction);
}

WICK_AUTOCAST_COMPOSITE(cosine_embedding_loss, Tags::AutocastFloat,
                        (const Tensor& input1, const Tensor& input2, const Tensor& target, double margin,
                         int64_t reduction) -> Tensor) {
  require(target.dim() <= 1 && input1.dim() == target.dim() + 1 && input2.dim() == input1.dim(),
          "the inputs {} and {} and the target {} must be [N, D], [N, D] and [N], or lack N", input1.sizes(),
          input2.sizes(), target.sizes());
  constexpr float kTiny = 1e-12F;
  const Tensor cosines =
      (input1 * input2).sum(-1) / ((input1.square().sum(-1) + kTiny) * (input2.square().sum(-1) + kTiny)).sqrt();
  return reduced(where(target == 1, 1 - cosines, 0) + where(target == -1, hinge(cosines - margin), 0), reduction);
}

WICK_AUTOCAST_COMPOSITE(triplet_margin_loss, Tags::AutocastFloat,
                        (const Tensor& anchor, const Tensor& positive, const Tensor& negative, double margin, double p,
                         double eps, bool swap, int64_t reduction) -> Tensor) {
  require(anchor.dim() == positive.dim() && anchor.dim() == negative.dim(),
          "sizes {}, {} and {} must have as many dimensions", anchor.sizes(), positive.sizes(), negative.sizes());
  Tensor apart = pairwise_distance(anchor, negative, p, eps);
  if (swap) apart = minimum(apart, pairwise_distance(positive, negative, p, eps));
  return reduced(hinge(margin + pairwise_distance(anchor, positive, p, eps) - apart), reduction);
}

WICK_AUTOCAST_COMPOSITE_FORMS(soft_margin_loss, Tags::AutocastFloat, (OUT),
                              (const Tensor& self, const Tensor& target, int64_t reduction)->Tensor) {
  return reduced(-log_sigmoid(self * target.detach().expand_as(self)), reduction);
}

WICK_AUTOCAST_COMPOSITE_FORMS(multi_margin_loss, Tags::AutocastFloat, (OUT),
                              (const Tensor& self, const Tensor& target, const Scalar& p, const Scalar& margin,
                               const optional<Tensor>& weight, int64_t reduction)
                                  ->Tensor) {
  require(p.toDouble() == 1 || p.toDouble() == 2, "p is {}; use 1 or 2", p);
  const Tensor scores = score_rows(self);
  require(target.dim() <= 1 && target.numel() == scores.size(0),
          "target {} does not fit input {}; give one class for each row", target.sizes(), self.sizes());
  const Tensor classes = target.reshape({-1, 1});
  const Tensor excess = (scores + (margin - scores.gather(1, classes))).scatter_(1, classes, 0).relu_();
  Tensor losses = (p.toDouble() == 2 ? excess.square() : excess).mean(1);
  if (or_undefined(weight).defined()) {
    require_sizes("weight", with_a_dim(*weight), scores.size(1));
    losses = losses * with_a_dim(weight->detach()).index_select(0, classes.flatten());
  }
  return reduced(losses.view(target.sizes()), reduction);
}

WICK_AUTOCAST_COMPOSITE_FORMS(multilabel_margin_loss, Tags::AutocastFloat, (OUT),
                              (const Tensor& self, const Tensor& target, int64_t reduction)->Tensor) {
  const Tensor scores = score_rows(self);
  require_sizes("target", atleast_2d(target), scores.sizes());
  const Tensor is_listed = (atleast_2d(target) < 0).cumsum(1) == 0;
  const Tensor labels = atleast_2d(target).masked_fill(~is_listed, 0);
  const Tensor others = scores.masked_fill(zeros_like(labels).scatter_add_(1, labels, is_listed.to(kLong)) > 0,
                                           -std::numeric_limits<double>::infinity());
  const Tensor thresholds = scores.gather(1, labels) - 1;
  Tensor sums = scores.sum(1) * 0;
  const deferral::ReaderName name("multilabel_margin_loss");
  for (int64_t place = 0, most = is_listed.any(0).sum().item<int64_t>(); place < most; ++place)
    sums = sums + where(is_listed.select(1, place), (others - thresholds.narrow(1, place, 1)).relu_().sum(1), 0);
  const Tensor losses = sums / scores.size(1);
  return reduced(self.dim() == 2 ? losses : losses.squeeze(0), reduction);
}

WICK_COMPOSITE_FORMS(nll_loss2d, (OUT),
                     (const Tensor& self, const Tensor& target, const optional<Tensor>& weight, int64_t reduction,
                      int64_t ignore_index)
                         ->Tensor) {
  require_rank("the input", self, 4, 4);
  return nll_loss(self, target, weight, reduction, ignore_index);
}

}  // namespace wick
