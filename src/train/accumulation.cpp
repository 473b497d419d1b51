#include "src/train/accumulation.h"

#include <wick/ops.h>

#include "src/nn/gradients.h"
#include "src/optim/parameters.h"

#include <limits>

namespace wick::train {
namespace {

/// A pointwise operator takes a 0-dim CPU tensor beside any other, but not one from another GPU.
Tensor beside(const Tensor& other, const LazyNumber& number) {
  return number.is_known() || other.is_cpu() ? number.tensor() : number.tensor().to(other.device());
}

/// The loss times its weight: 0 if it has none, and NaN if that is negative or a probability is invalid.
Tensor weighted_loss(const BatchScores& batch) {
  Tensor loss = batch.loss.tensor();
  for (const LazyNumber& probability : batch.probabilities) {
    const Tensor p = beside(loss, probability);
    loss = where(p == p.clamp(0, 1), loss, std::numeric_limits<double>::quiet_NaN());
  }
  const Tensor weight = beside(loss, batch.count.weight);
  if (batch.count.weight.is_known()) return batch.count.weight.may_be_positive() ? loss * weight : weight.sqrt();
  return where(weight > 0, loss * weight, weight.sqrt());
}

}  // namespace

GradientAccumulation::GradientAccumulation(optim::Optimizer& optimizer, const GradScaler& scaler,
                                           detail::DistributedContext& context)
    : optimizer_(optimizer), scaler_(scaler), context_(context) {
  optimizer_.zero_grad();
  context_.set_weight(0);
}

void GradientAccumulation::add(Scorer::Outcome batch, bool is_last) {
  batches_.push_back(std::move(batch.scores));
  // A loss may be a constant for a batch that has no weight. For any other, the backward pass must reject that.
  if (context_.world_size() > 1 || (batch.loss.defined() && !batch.loss.requires_grad()))
    LazyNumber::read_all(numbers());
  const LazyNumber& weight = batches_.back().count.weight;
  if (!weight.may_be_positive()) return;
  const LazyNumber earlier = weight_;
  weight_ += weight;
  Tensor loss = scaler_.scale(batch.loss);
  if (earlier.may_be_positive()) {
    nn::scale_each(nn::gradients_of(distinct_parameters(optimizer_)), earlier.share_of(weight_).tensor());
    const LazyNumber share = weight.share_of(weight_);
    loss = share.is_known() ? loss * share.value() : loss * share.tensor().to(loss.device());
  }
  // The loss of a batch that has no weight is 0 / 0, so its gradients may be NaN, and multiplying it by 0 would not do.
  // If it is the step's only batch, the whole step is skipped.
  if (!weight.is_known() && (earlier.may_be_positive() || !is_last))
    return nn::backward_unless(loss, distinct_parameters(optimizer_), weight.tensor() <= 0);
  if (weight_.is_known()) context_.set_weight(weight_.value());
  if (is_last) return loss.backward();
  context_.accumulate_locally([&loss] { loss.backward(); });
}

void GradientAccumulation::finish() { context_.synchronize(); }

std::vector<LazyNumber*> GradientAccumulation::numbers() {
  std::vector<LazyNumber*> all;
  for (BatchScores& batch : batches_) batch.list_numbers(all);
  return all;
}

Tensor GradientAccumulation::mean_loss() const {
  Tensor sum = weighted_loss(batches_[0]);
  for (size_t i = 1; i < batches_.size(); ++i) sum = sum + weighted_loss(batches_[i]);
  return sum / beside(sum, weight_);
}

}  // namespace wick::train
