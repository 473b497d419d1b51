#include "src/train/accumulation.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/operators.h>

#include "src/optim/parameters.h"

namespace wick::train {
namespace {

void scale_gradients(const optim::Optimizer& optimizer, double factor) {
  const NoGradGuard no_grad;
  for (const Tensor& parameter : distinct_parameters(optimizer)) {
    if (parameter.grad().defined()) parameter.grad().mul_(factor);
  }
}

}  // namespace

GradientAccumulation::GradientAccumulation(optim::Optimizer& optimizer, const GradScaler& scaler,
                                           detail::DistributedContext& context, Totals zero)
    : optimizer_(optimizer), scaler_(scaler), context_(context), totals_(std::move(zero)) {
  optimizer_.zero_grad();
  context_.set_weight(0);
}

void GradientAccumulation::add(const Scorer::Outcome& batch, bool is_last) {
  const double earlier = totals_.weight();
  totals_ += batch.totals;
  if (!batch.loss.defined()) return;
  Tensor loss = scaler_.scale(batch.loss);
  if (earlier > 0) {
    scale_gradients(optimizer_, earlier / totals_.weight());
    loss = loss * (batch.totals.weight() / totals_.weight());
  }
  context_.set_weight(totals_.weight());
  if (is_last) return loss.backward();
  context_.accumulate_locally([&loss] { loss.backward(); });
}

Totals GradientAccumulation::finish() {
  context_.synchronize();
  return totals_;
}

}  // namespace wick::train
