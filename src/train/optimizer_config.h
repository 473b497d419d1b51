#pragma once

#include <wick/train/callbacks.h>

#include "src/train/schedule.h"
#include "src/train/settings.h"

namespace wick::train {

/// The callbacks, under the keys that they have in a checkpoint.
using KeyedCallbacks = OrderedDict<std::string, std::shared_ptr<Callback>>;
KeyedCallbacks keyed(const std::vector<std::shared_ptr<Callback>>& callbacks);

/// The rate of each group, or NaN for one that has none.
std::vector<double> rates_of(const std::vector<optim::OptimizerParamGroup>& groups);

/// What a program asks of its optimizer and schedulers: their settings as `fit` finds them.
///
/// Training changes the optimizer's options, so the saved options do not tell what the program had asked for. A
/// checkpoint therefore also keeps the config of its run, under the key "plan". Where the resuming program's config is
/// the same, training continues with the saved options. Where it differs, the program's value is used.
class OptimizerConfig {
 public:
  OptimizerConfig() = default;
  OptimizerConfig(const optim::Optimizer& optimizer, const KeyedCallbacks& callbacks);

  /// Call it after each event of a callback, with the rates from before the event. It notes whether they were changed.
  void observe(const Callback& callback, const std::vector<double>& rates, const optim::Optimizer& optimizer);

  /// The keys are those that the optimizer and the callbacks have in a checkpoint.
  void save(serialize::OutputArchive& archive) const;
  /// Reads the config that an earlier run saved, for an optimizer with the same groups as this one.
  OptimizerConfig read_earlier(const serialize::InputArchive& archive) const;
  /// Infers it for a checkpoint of version 1, which has no config, from the rate that its first group began with.
  OptimizerConfig infer_earlier(const serialize::InputArchive& checkpoint, double first_rate) const;

  /// The training that was done before a checkpoint.
  struct CompletedTraining {
    const History& history;
    /// The number of steps to replay for each finished epoch: as many as an epoch has now.
    int64_t steps_per_epoch;
    int64_t steps_in_epoch;
  };

  /// Brings the schedulers, and the optimizer that has been loaded from the checkpoint, to the state that this config
  /// would have reached after the same training. Returns a phrase for each thing that then differs from the checkpoint.
  std::vector<std::string> resume(const OptimizerConfig& earlier, const serialize::InputArchive& checkpoint,
                                  const CompletedTraining& completed, optim::Optimizer& optimizer,
                                  const KeyedCallbacks& callbacks);

 private:
  std::vector<std::string> changes_in_schedules(const OptimizerConfig& earlier) const;
  bool has_stepped_since(const OptimizerConfig& earlier) const;
  void replay(const CompletedTraining& completed, optim::Optimizer& optimizer, const KeyedCallbacks& callbacks) const;
  void restore(const OptimizerConfig& earlier, bool has_stepped, bool is_in_progress,
               const serialize::InputArchive& checkpoint, optim::Optimizer& optimizer,
               const KeyedCallbacks& callbacks) const;

  std::vector<optim::OptimizerParamGroup> groups_;
  OrderedDict<std::string, Settings> schedules_;
  /// Whether a callback other than a schedule has set a rate. That cannot be replayed.
  bool callbacks_set_rates_ = false;
  /// The names of those callbacks, as keys.
  Settings rate_setters_;
  /// Whether this process had trained with the optimizer before `fit`.
  bool has_trained_ = false;
  /// Whether the rates were last set by a scheduler, and not by the program.
  bool are_rates_scheduled_ = false;
};

}  // namespace wick::train
