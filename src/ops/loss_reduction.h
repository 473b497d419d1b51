#pragma once

#include <wick/ops/loss.h>

#include "src/ops/loss_observer.h"
#include "src/ops/requirements.h"

namespace wick {

inline void require_reduction(int64_t reduction) {
  require(reduction == Reduction::None || reduction == Reduction::Mean || reduction == Reduction::Sum,
          "reduction {} is unknown; use Reduction::None, Reduction::Mean or Reduction::Sum", reduction);
}

/// Each loss that reduces its terms without `reduced` calls this.
inline void report_reduction(int64_t reduction, int64_t terms) {
  LossObserver* const observer = LossObserver::current();
  if (observer != nullptr && reduction == Reduction::Mean) observer->on_mean(terms);
}

inline Tensor reduced(const Tensor& losses, int64_t reduction) {
  require_reduction(reduction);
  report_reduction(reduction, losses.numel());
  if (reduction == Reduction::None) return losses;
  return reduction == Reduction::Mean ? losses.mean() : losses.sum();
}

}  // namespace wick
