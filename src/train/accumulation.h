#pragma once

#include <wick/optim/distributed_context.h>
#include <wick/optim/grad_scaler.h>

#include "src/train/scorer.h"

namespace wick::train {

/// Computes the gradients of one step from its batches, as if they and those of the other ranks were one batch.
///
/// A batch's share is its weight over that of all, which is known only after the last. So the gradients are kept as a
/// running mean. They then always have the magnitude of one batch's, which is what the loss scale is tuned to.
class GradientAccumulation {
 public:
  /// Clears the gradients. `zero` is the totals of no batch.
  GradientAccumulation(optim::Optimizer& optimizer, const GradScaler& scaler, detail::DistributedContext& context,
                       Totals zero);

  /// If it is known to be the last, the ranks average their gradients during this batch's backward pass.
  void add(const Scorer::Outcome& batch, bool is_last);
  /// Every rank calls it, even one with no batches. Returns this rank's totals.
  Totals finish();

 private:
  optim::Optimizer& optimizer_;
  const GradScaler& scaler_;
  detail::DistributedContext& context_;
  Totals totals_;
};

}  // namespace wick::train
