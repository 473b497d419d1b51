#include "src/train/weight_update.h"

#include <wick/ops.h>

#include "src/autocast/state.h"
#include "src/nn/gradients.h"
#include "src/optim/parameters.h"
#include "src/optim/step.h"

#include <cmath>

namespace wick::train {

void WeightUpdate::prepare_gradients() const {
  scaler_.unscale_(optimizer_);
  if (!max_grad_norm_) return;
  const std::vector<Tensor> gradients = nn::gradients_of(distinct_parameters(optimizer_));
  if (!gradients.empty()) nn::clip_to_norm(gradients, nn::total_norm(gradients, 2), *max_grad_norm_);
}

void WeightUpdate::apply() const {
  const autocast::Override off;
  prepare_gradients();
  scaler_.step(optimizer_);
  scaler_.update();
}

void WeightUpdate::apply_if_finite(const Tensor& loss, std::vector<LazyNumber*> numbers) const {
  const autocast::Override off;
  prepare_gradients();
  // This finds a loss that is not finite, and also an index that was out of range.
  Tensor skip = nn::unscale_each(loss, 1);
  LazyNumber lazy_loss(loss);
  LazyNumber overflows;
  if (scaler_.is_enabled()) {
    const Tensor& found_inf = scaler_.per_optimizer_.at(&optimizer_).found_inf;
    skip = skip.logical_or(found_inf.is_cpu() || skip.is_cpu() ? found_inf : found_inf.to(skip.device()));
    overflows = LazyNumber(found_inf);
  }
  numbers.insert(numbers.end(), {&lazy_loss, &overflows});
  optim::step_unless(optimizer_, skip, [&] {
    LazyNumber::read_all(numbers);
    return !std::isfinite(lazy_loss.value()) || overflows.value() != 0;
  });
  if (!scaler_.is_enabled()) return;
  scaler_.per_optimizer_.at(&optimizer_).found_inf = overflows.tensor() != 0;
  scaler_.update(std::isfinite(lazy_loss.value()) ? nullopt : optional(scaler_.get_scale()));
}

}  // namespace wick::train
