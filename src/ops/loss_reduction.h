#pragma once

#include <wick/ops/loss.h>

#include "src/ops/requirements.h"

namespace wick {

inline void require_reduction(int64_t reduction) {
  require(reduction == Reduction::None || reduction == Reduction::Mean || reduction == Reduction::Sum,
          "reduction {} is unknown; use Reduction::None, Reduction::Mean or Reduction::Sum", reduction);
}

inline Tensor reduced(const Tensor& losses, int64_t reduction) {
  require_reduction(reduction);
  if (reduction == Reduction::None) return losses;
  return reduction == Reduction::Mean ? losses.mean() : losses.sum();
}

}  // namespace wick
