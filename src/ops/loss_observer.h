#pragma once

#include <wick/tensor.h>

namespace wick {

/// Is told of each loss that its thread computes while it lives. From that, `fit` learns which targets a program's own
/// loss function counts.
class LossObserver {
 public:
  LossObserver() : outer_(std::exchange(innermost, this)) {}
  LossObserver(const LossObserver&) = delete;
  LossObserver& operator=(const LossObserver&) = delete;
  virtual ~LossObserver() { innermost = outer_; }

  /// Null if the thread has none.
  static LossObserver* current() { return innermost; }

  /// A call of `cross_entropy` or `nll_loss`.
  struct Classification {
    /// [N, C, ...].
    Tensor scores;
    /// Class indices, or probabilities with the sizes of the scores.
    Tensor target;
    int64_t ignore_index;
    /// What the loss divided by, if it is a mean with class weights. Otherwise it is undefined.
    Tensor total_weight{};
  };
  virtual void on_classification(Classification call) = 0;
  /// Any other loss has taken the mean of that many terms.
  virtual void on_mean(int64_t terms) = 0;
  /// `binary_cross_entropy` leaves it to the observer to check that these are from 0 to 1, since that takes a wait.
  /// They are not empty, and not on the CPU.
  virtual void on_unchecked_probabilities(const Tensor& probabilities) = 0;

 private:
  static inline constinit thread_local LossObserver* innermost = nullptr;
  LossObserver* outer_;
};

}  // namespace wick
