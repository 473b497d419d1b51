#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/reduce.h>

#include "src/core/check.h"

#include <cmath>

namespace wick {

/// The kernel of `check_range` for any device. It waits for a GPU.
inline void check_range_kernel(const Tensor& self, ops::Range range) {
  if (self.numel() == 0) return;
  const auto least = self.min().item<double>();
  if (range == ops::Range::NotNegative) return require(least >= 0, "an element is {}; each must be 0 or more", least);
  const auto most = self.max().item<double>();
  if (range == ops::Range::Probability) {
    require(least >= 0 && most <= 1, "an element is {}; each must be a probability from 0 to 1",
            least >= 0 ? most : least);
  } else {
    require(least > 0 && std::isfinite(most), "the weights of a row add up to {}; give it a positive, finite total",
            least > 0 ? most : least);
  }
}

}  // namespace wick
