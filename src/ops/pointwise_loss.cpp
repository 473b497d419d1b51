// The losses that are a function of each element and its target, and then a reduction.

#include <wick/dispatch/op.h>
#include <wick/ops/activation.h>
#include <wick/ops/loss.h>
#include <wick/ops/operators.h>
#include <wick/ops/reduce.h>
#include <wick/ops/ternary.h>

#include "src/common/pieces.h"
#include "src/common/reduction.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"
#include "src/ops/loss_reduction.h"

namespace wick {
namespace {

/// Reduces `losses(operands)`. The operands are the input, the target and any weights, and 16-bit ones reach `losses`
/// as float32.
Tensor reduced_losses(std::vector<Tensor> operands, int64_t reduction, PieceFunction losses) {
  const ScalarType dtype = promoted_type({operands.data(), &operands[1]});
  require_floating("the loss", dtype);
  require_reduction(reduction);
  const auto wide_losses = [&](TensorList narrow) {
    std::vector<Tensor> wide = narrow.vec();
    for (Tensor& operand : wide) operand = operand.to(widened(dtype));
    return losses(wide);
  };
  const Dims sizes = broadcast_sizes(operands[0].sizes(), operands[1].sizes());
  const int64_t count = term_count(sizes, {});
  if (reduction == Reduction::None || count <= piece_size(operands[0].device()))
    return reduced(wide_losses(operands), reduction).to(dtype);
  report_reduction(reduction, count);
  for (Tensor& operand : operands) {
    if (operand.dim() == 0) operand = operand.to(operands[operands[0].dim() == 0 ? 1 : 0].device());
    if (operand.sizes() != sizes) operand = operand.to(widened(dtype)).expand(sizes);
  }
  const Tensor sum = sum_pieces(operands, {}, wide_losses).squeeze();
  return (reduction == Reduction::Mean ? sum / count : sum).to(dtype);
}

/// The same for `losses(self, target)`.
template <class Losses>
Tensor pointwise_loss(const Tensor& self, const Tensor& target, int64_t reduction, const Losses& losses) {
  return reduced_losses({self, target}, reduction, [&](TensorList both) { return losses(both[0], both[1]); });
}

/// Appends a weight to the operands if there is one, and returns its position.
optional<size_t> add_weight(std::vector<Tensor>& operands, std::string_view name, const optional<Tensor>& weight) {
  if (!weight || !weight->defined()) return nullopt;
  const IntArrayRef sizes = operands[0].sizes();
  require(broadcast_sizes(weight->sizes(), sizes) == sizes,
          "{} {} does not broadcast to the input's sizes {}; reshape it", name, weight->sizes(), sizes);
  operands.push_back(*weight);
  return operands.size() - 1;
}

Tensor weighted(const Tensor& losses, TensorList operands, optional<size_t> weight) {
  return weight ? losses * operands[*weight] : losses;
}

void require_probabilities(const Tensor& tensor) {
  LossObserver* const observer = LossObserver::current();
  if (observer != nullptr && !tensor.is_cpu() && tensor.numel() > 0)
    return observer->on_unchecked_probabilities(tensor);
  ops::check_range(tensor, ops::Range::Probability);
}

Tensor entropy_of_probabilities(const Tensor& self, const Tensor& target, const optional<Tensor>& weight,
                                int64_t reduction) {
  const Tensor goal = target.sizes() == self.sizes() || target.squeeze().sizes() != self.squeeze().sizes()
                          ? target
                          : target.reshape(self.sizes());
  require_sizes("target", goal, self.sizes());
  require_dtype("target", goal, self.scalar_type());
  require_probabilities(self);
  require_probabilities(goal);
  std::vector<Tensor> operands{self, goal};
  const optional<size_t> weight_at = add_weight(operands, "weight", weight);
  return reduced_losses(std::move(operands), reduction, [&](TensorList all) {
    return weighted(ops::binary_cross_entropy(all[0], all[1]), all, weight_at);
  });
}

constexpr auto kHuberGradient = [](const Tensor& grad, const Tensor& own, const Tensor& other, const Tensor& delta) {
  return grad * (own - other).clamp(-delta.item(), delta.item());
};

}  // namespace

constinit ops::TernaryOp ops::huber{"huber(self, target, delta)", rules::real, Tags::Pointwise,
                                    gradient("self", "grad, self, target, delta", kHuberGradient),
                                    gradient("target", "grad, target, self, delta", kHuberGradient)};

constinit ops::BinaryOp ops::binary_cross_entropy{
    "binary_cross_entropy(self, target)", rules::real, Tags::Pointwise,
    gradient("self", "grad, self, target",
             [](const Tensor& grad, const Tensor& self, const Tensor& target) {
               // The floor keeps the gradient finite at 0 and 1. It is a float32 in PyTorch, whatever the dtype.
               return grad * (self - target) / (self * (1 - self)).clamp_min(1e-12F);
             }),
    gradient("target", "grad, self",
             [](const Tensor& grad, const Tensor& self) { return grad * ((-self).log1p() - self.log()); })};

WICK_AUTOCAST_COMPOSITE(l1_loss, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, int64_t reduction) -> Tensor) {
  if (self.is_complex() || target.is_complex() || (!self.is_floating_point() && !target.is_floating_point()))
    return reduced((self - target).abs(), reduction);
  return pointwise_loss(self, target, reduction, [](const Tensor& x, const Tensor& y) { return (x - y).abs(); });
}

WICK_AUTOCAST_COMPOSITE(huber_loss, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, int64_t reduction, double delta) -> Tensor) {
  require(delta > 0, "delta is {} but must be positive", delta);
  return pointwise_loss(self, target, reduction,
                        [delta](const Tensor& x, const Tensor& y) { return ops::huber(x, y, wrap_number(delta)); });
}

WICK_AUTOCAST_COMPOSITE(smooth_l1_loss, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, int64_t reduction, double beta) -> Tensor) {
  require(beta >= 0, "beta is {} but must not be negative", beta);
  return pointwise_loss(self, target, reduction, [beta](const Tensor& x, const Tensor& y) {
    return beta == 0 ? (x - y).abs() : ops::huber(x, y, wrap_number(beta)) / beta;
  });
}

WICK_COMPOSITE(binary_cross_entropy, (const Tensor& self, const Tensor& target, const optional<Tensor>& weight,
                                      int64_t reduction) -> Tensor) {
  require(!autocast::choose(nullopt, Tags::AutocastFloatOnGpu, self),
          "under autocast on a GPU its gradient can overflow 16 bits; use binary_cross_entropy_with_logits without the "
          "sigmoid");
  return autocast::call(Tags::AutocastFloat, entropy_of_probabilities, self, target, weight, reduction);
}

WICK_AUTOCAST_COMPOSITE(binary_cross_entropy_with_logits, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, const optional<Tensor>& weight,
                         const optional<Tensor>& pos_weight, int64_t reduction) -> Tensor) {
  require_sizes("target", target, self.sizes());
  std::vector<Tensor> operands{self, target};
  const optional<size_t> pos_weight_at = add_weight(operands, "pos_weight", pos_weight);
  const optional<size_t> weight_at = add_weight(operands, "weight", weight);
  return reduced_losses(std::move(operands), reduction, [&](TensorList all) {
    const Tensor& x = all[0];
    const Tensor& y = all[1];
    return weighted(((y - 1) * log_sigmoid(-x)) - weighted(y * log_sigmoid(x), all, pos_weight_at), all, weight_at);
  });
}

WICK_AUTOCAST_COMPOSITE(kl_div, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, int64_t reduction, bool log_target) -> Tensor) {
  require_floating("the input", self.scalar_type());
  require_floating("target", target.scalar_type());
  return pointwise_loss(self, target, reduction, [log_target](const Tensor& x, const Tensor& y) {
    return log_target ? y.exp() * (y - x) : y * (where(y == 0, 1, y).log() - x);
  });
}

WICK_OUT_BY_COPY(huber_loss, Overlap::Identical,
                 (const Tensor& self, const Tensor& target, int64_t reduction, double delta));

WICK_OUT_BY_COPY(smooth_l1_loss, Overlap::Identical,
                 (const Tensor& self, const Tensor& target, int64_t reduction, double beta));

WICK_OUT_BY_COPY(binary_cross_entropy, Overlap::Identical,
                 (const Tensor& self, const Tensor& target, const optional<Tensor>& weight, int64_t reduction));

WICK_OUT_BY_COPY(binary_cross_entropy_with_logits, Overlap::Any,
                 (const Tensor& self, const Tensor& target, const optional<Tensor>& weight,
                  const optional<Tensor>& pos_weight, int64_t reduction));

}  // namespace wick
