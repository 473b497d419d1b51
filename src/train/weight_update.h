#pragma once

#include <wick/optim/grad_scaler.h>

#include "src/train/lazy_number.h"

namespace wick::train {

/// The end of a step: unscales and clips the gradients, takes the optimizer's step unless they have overflowed, and
/// adjusts the loss scale. The host waits for a GPU at most once.
class WeightUpdate {
 public:
  WeightUpdate(optim::Optimizer& optimizer, GradScaler& scaler, optional<double> max_grad_norm)
      : optimizer_(optimizer), scaler_(scaler), max_grad_norm_(max_grad_norm) {}

  void apply() const;
  /// The same if `loss`, a 0-dim tensor, is finite and no index was out of range. Otherwise the weights, the
  /// optimizer and the scale stay as they are. The wait also reads `numbers`.
  void apply_if_finite(const Tensor& loss, std::vector<LazyNumber*> numbers) const;

 private:
  void prepare_gradients() const;

  optim::Optimizer& optimizer_;
  GradScaler& scaler_;
  optional<double> max_grad_norm_;
};

}  // namespace wick::train
