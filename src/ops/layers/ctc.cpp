#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"
#include "src/ops/loss_reduction.h"

#include <numeric>

namespace wick {
namespace {

std::array<TensorSpec, 2> ctc_rule(const Tensor& log_probs, const Tensor& targets, const Tensor& lengths,
                                   int64_t blank) {
  require_rank("log_probs", log_probs, 3, 3);
  const ScalarType dtype = log_probs.scalar_type();
  require(dtype == kFloat || dtype == kDouble, "log_probs is {} but must be floating; convert it with .to()", dtype);
  require(blank >= 0 && blank < log_probs.size(2), "blank is {} but there are {} classes; name one of them", blank,
          log_probs.size(2));
  const int64_t samples = log_probs.size(1);
  require_sizes("targets", targets, {samples, targets.size(-1)});
  require_sizes("the lengths", lengths, {2, samples});
  require_dtype("targets", targets, kLong);
  require_dtype("the lengths", lengths, kLong);
  return {TensorSpec::dense(samples, dtype),
          TensorSpec::dense({samples, log_probs.size(0), (2 * targets.size(1)) + 1}, dtype)};
}

TensorSpec ctc_backward_rule(const Tensor& grad_output, const Tensor& log_probs, const Tensor& targets,
                             const Tensor& lengths, int64_t blank, const Tensor& losses, const Tensor& log_alpha) {
  const auto [per_sample, per_state] = ctc_rule(log_probs, targets, lengths, blank);
  require_sizes("grad_output", grad_output, per_sample.sizes);
  require_sizes("losses", losses, per_sample.sizes);
  require_sizes("log_alpha", log_alpha, per_state.sizes);
  return TensorSpec::dense(log_probs.sizes(), log_probs.scalar_type());
}

/// Targets that are padded or joined end to end, as [N, longest] with zeros after each.
Tensor padded_targets(const Tensor& targets, const Tensor& lengths, int64_t longest) {
  require(isIntegralType(targets.scalar_type(), false), "targets are {}; convert them with .to(kLong)",
          targets.scalar_type());
  require_rank("targets", targets, 1, 2);
  const Tensor places = positions_for(lengths, longest);
  const Tensor is_padding = places >= lengths.unsqueeze(1);
  const Tensor labels = targets.to(lengths.options());
  if (targets.dim() == 1)
    return labels.take(((lengths.cumsum(0) - lengths).unsqueeze(1) + places).masked_fill_(is_padding, 0))
        .masked_fill_(is_padding, 0);
  require(targets.size(0) == lengths.numel() && targets.size(1) >= longest, "targets {} must be [{}, at least {}]",
          targets.sizes(), lengths.numel(), longest);
  return labels.narrow(1, 0, longest).masked_fill(is_padding, 0);
}

std::vector<int64_t> listed_lengths(const Tensor& lengths) {
  require(isIntegralType(lengths.scalar_type(), false), "the lengths are {}; convert them with .to(kLong)",
          lengths.scalar_type());
  const deferral::ReaderName name("ctc_loss");
  const Tensor dense = lengths.to(kCPU, kLong).contiguous();
  return {dense.const_data_ptr<int64_t>(), dense.const_data_ptr<int64_t>() + dense.numel()};
}

}  // namespace

constinit decltype(ops::ctc) ops::ctc{
    "ctc(log_probs, targets, lengths, blank) -> losses, log_alpha", ctc_rule, Tags::None,
    gradient("log_probs", "grad, log_probs, targets, lengths, blank, losses, log_alpha",
             [](const Tensor& grad, const Tensor& log_probs, const Tensor& targets, const Tensor& lengths,
                int64_t blank, const Tensor& losses, const Tensor& log_alpha) {
               return ops::ctc_backward(grad, log_probs, targets, lengths, blank, losses, log_alpha);
             })};

constinit decltype(ops::ctc_backward) ops::ctc_backward{
    "ctc_backward(grad_output, log_probs, targets, lengths, blank, losses, log_alpha)", ctc_backward_rule, Tags::None,
    kNoDerivative};

WICK_AUTOCAST_COMPOSITE(ctc_loss, Tags::AutocastFloat,
                        (const Tensor& log_probs, const Tensor& targets, IntArrayRef input_lengths,
                         IntArrayRef target_lengths, int64_t blank, int64_t reduction, bool zero_infinity) -> Tensor) {
  require_rank("log_probs", log_probs, 2, 3);
  const Tensor batch = log_probs.dim() == 2 ? log_probs.unsqueeze(1) : log_probs;
  require(
      std::ssize(input_lengths) == batch.size(1) && target_lengths.size() == input_lengths.size() && batch.numel() > 0,
      "log_probs {} has {} input lengths and {} target lengths; pass some samples, and one of each for each",
      log_probs.sizes(), input_lengths.size(), target_lengths.size());
  require(std::ranges::min(input_lengths) >= 0 && std::ranges::max(input_lengths) <= batch.size(0),
          "the input lengths {} must be from 0 to {}", input_lengths, batch.size(0));
  require(std::ranges::min(target_lengths) >= 0 && std::ranges::max(target_lengths) <= targets.numel() &&
              (targets.dim() != 1 || std::reduce(target_lengths.begin(), target_lengths.end()) == targets.numel()),
          "the target lengths {} do not fit targets {}", target_lengths, targets.sizes());
  const Tensor lengths = stack({tensor(input_lengths, kCPU), tensor(target_lengths, kCPU)}).to(batch.device());
  const Tensor labels = padded_targets(targets, lengths[1], std::ranges::max(target_lengths));
  // This throws for a label that is no class.
  labels.new_zeros(batch.size(2), kBool).index_select(0, labels.flatten());
  Tensor losses = std::get<0>(ops::ctc(widen(batch), labels, lengths, blank));
  if (zero_infinity) losses = losses.masked_fill(losses.isinf(), 0);
  if (reduction == Reduction::Mean) losses = losses / lengths[1].clamp_min(1);
  return reduced(log_probs.dim() == 2 ? losses.squeeze(0) : losses, reduction).to(log_probs.scalar_type());
}

WICK_COMPOSITE(ctc_loss,
               (const Tensor& log_probs, const Tensor& targets, const Tensor& input_lengths,
                const Tensor& target_lengths, int64_t blank, int64_t reduction, bool zero_infinity) -> Tensor) {
  return ctc_loss(log_probs, targets, listed_lengths(input_lengths), listed_lengths(target_lengths), blank, reduction,
                  zero_infinity);
}

}  // namespace wick
