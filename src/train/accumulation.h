#pragma once

#include <wick/optim/distributed_context.h>
#include <wick/optim/grad_scaler.h>

#include "src/train/scorer.h"

namespace wick::train {

/// Computes the gradients of one step from its batches, as if they and those of the other ranks were one batch.
///
/// A batch's share is its weight over that of all, which is known only after the last. So the gradients are kept as a
/// running mean. They then always have the magnitude of one batch's, which is what the loss scale is tuned to.
///
/// A single process reads nothing from its GPU here. One of several ranks reads each batch's scores, since the ranks
/// exchange their weights on the host.
class GradientAccumulation {
 public:
  /// Clears the gradients.
  GradientAccumulation(optim::Optimizer& optimizer, const GradScaler& scaler, detail::DistributedContext& context);

  /// If it is known to be the last, the ranks average their gradients during this batch's backward pass.
  void add(Scorer::Outcome batch, bool is_last);
  /// Every rank calls it, even one with no batches.
  void finish();

  const std::vector<BatchScores>& batches() const { return batches_; }
  /// All the numbers in `batches`.
  std::vector<LazyNumber*> numbers();
  /// The mean loss of this rank's batches, as a 0-dim float64. It is NaN if they have no weight, or an invalid one.
  Tensor mean_loss() const;

 private:
  optim::Optimizer& optimizer_;
  const GradScaler& scaler_;
  detail::DistributedContext& context_;
  std::vector<BatchScores> batches_;
  LazyNumber weight_;
};

}  // namespace wick::train
