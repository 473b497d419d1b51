#pragma once

#include <wick/train/callbacks.h>

namespace wick::train {

/// A callback that steps a scheduler. It needs no `Training`, so a changed schedule can be replayed up to a checkpoint.
class Schedule : public Callback {
 public:
  virtual void after_step() {}
  virtual void after_epoch(const Scores& /*scores*/) {}
  /// Whether the optimizer's rates are known to be the scheduler's doing.
  virtual bool has_set_rates() const { return false; }

  void on_step_end(Training& /*training*/) final { after_step(); }
  void on_epoch_end(Training& training) final { after_epoch(training.scores()); }
};

}  // namespace wick::train
