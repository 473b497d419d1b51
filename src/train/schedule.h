#pragma once

#include <wick/train/callbacks.h>

namespace wick::train {

/// A callback that steps a scheduler. It needs no `Training`, so a changed schedule can be replayed up to a checkpoint.
class Schedule : public Callback {
 public:
  virtual void after_step() {}
  virtual void after_epoch(const Scores& /*scores*/) {}
  /// Called once the schedule has been restored or replayed, if the validation loss is no longer comparable.
  virtual void forget_best_score() {}
  /// Whether the optimizer's current learning rates are known to have been set by this scheduler.
  virtual bool has_set_rates() const { return false; }

  void on_step_end(Training& /*training*/) final { after_step(); }
  void on_epoch_end(Training& training) final { after_epoch(training.scores()); }
};

}  // namespace wick::train
