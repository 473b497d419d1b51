// The kinds of dropout that drop whole channels, or keep the statistics of SELU.

#include <wick/ops.h>

#include "src/common/selu.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

/// A bool mask that keeps each element, or each channel of each sample. It is undefined if nothing is dropped.
Tensor keep_mask(const Tensor& input, double p, bool train, bool by_channel) {
  require(p >= 0 && p <= 1, "p is {}; use 0 to 1", p);
  if (!train || p == 0 || input.numel() == 0) return {};
  require_floating("the input", input.scalar_type());
  if (by_channel) require_rank("the input", input, 2);
  return ops::bernoulli(by_channel ? leading_sizes(input, 2, Dims(input.dim() - 2, 1)) : Dims(input.sizes()),
                        input.device(), 1 - p, default_generator());
}

Tensor scaled_by_mask(const Tensor& input, const Tensor& mask, double p) {
  return mask.defined() ? ops::masked_scale(input, mask, wrap_number(p < 1 ? 1 / (1 - p) : 0)) : input;
}

/// A dropped element takes the value to which SELU saturates. An affine map then restores the mean and the variance.
Tensor saturated(const Tensor& input, const Tensor& mask, double p) {
  if (!mask.defined()) return input;
  constexpr double kFloor = -kSeluAlpha * kSeluScale;
  const double scale = p < 1 ? 1 / std::sqrt((1 - p) * (1 + (p * kFloor * kFloor))) : 0;
  return where(mask, input, kFloor).sub_(p * kFloor).mul_(scale);
}

}  // namespace

WICK_COMPOSITE(feature_dropout, (const Tensor& input, double p, bool train) -> Tensor) {
  return scaled_by_mask(input, keep_mask(input, p, train, true), p);
}

WICK_COMPOSITE(alpha_dropout, (const Tensor& input, double p, bool train) -> Tensor) {
  return saturated(input, keep_mask(input, p, train, false), p);
}

WICK_COMPOSITE(feature_alpha_dropout, (const Tensor& input, double p, bool train) -> Tensor) {
  return saturated(input, keep_mask(input, p, train, true), p);
}

WICK_COMPOSITE(feature_dropout_, (const Tensor& self, double p, bool train) -> Tensor&) {
  return train ? self.copy_(feature_dropout(self, p, train)) : const_cast<Tensor&>(self);
}

WICK_COMPOSITE(alpha_dropout_, (const Tensor& self, double p, bool train) -> Tensor&) {
  return train ? self.copy_(alpha_dropout(self, p, train)) : const_cast<Tensor&>(self);
}

WICK_COMPOSITE(feature_alpha_dropout_, (const Tensor& self, double p, bool train) -> Tensor&) {
  return train ? self.copy_(feature_alpha_dropout(self, p, train)) : const_cast<Tensor&>(self);
}

WICK_COMPOSITE_FORMS(native_dropout, (OUT_2),
                     (const Tensor& input, double p, optional<bool> train)->std::tuple<Tensor, Tensor>) {
  const Tensor mask = keep_mask(input, p, train.value_or(true), false);
  return mask.defined() ? std::tuple(scaled_by_mask(input, mask, p), mask)
                        : std::tuple(input.clone(), ones_like(input, kBool));
}

}  // namespace wick
