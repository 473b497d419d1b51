#pragma once

#include <wick/train/callbacks.h>

#include "src/train/schedule.h"
#include "src/train/settings.h"

namespace wick::train {

/// Under their keys in a checkpoint.
using KeyedCallbacks = OrderedDict<std::string, std::shared_ptr<Callback>>;
KeyedCallbacks keyed(const std::vector<std::shared_ptr<Callback>>& callbacks);

/// The rate of each group, or NaN for one that has none.
std::vector<double> rates_of(const std::vector<optim::OptimizerParamGroup>& groups);

/// What a program asks of its optimizer and schedulers: their settings as `fit` finds them.
///
/// Note [Plans]: training changes the options, so a checkpoint's cannot tell what the program had asked for. A
/// checkpoint therefore keeps the plan of its run too. Where the resuming program's plan is the same, it goes on from
/// the checkpoint's options. Where the plans differ, the program's holds.
class OptimizerConfig {
 public:
  OptimizerConfig() = default;
  OptimizerConfig(const optim::Optimizer& optimizer, const KeyedCallbacks& callbacks);

  /// Call it after a callback has had a turn, with the rates from before that.
  void observe(const Callback& callback, const std::vector<double>& rates, const optim::Optimizer& optimizer);

  /// The keys are those that the optimizer and the callbacks have in a checkpoint.
  void save(serialize::OutputArchive& archive) const;
  /// An earlier plan for an optimizer that has this one's groups.
  OptimizerConfig read_earlier(const serialize::InputArchive& archive) const;
  /// The same from a checkpoint of version 1, which has none, but knows the rate that its first group began with.
  OptimizerConfig infer_earlier(const serialize::InputArchive& checkpoint, double first_rate) const;

  /// The training that a checkpoint has behind it.
  struct Past {
    const History& history;
    /// For each finished epoch, as the program now runs one.
    int64_t steps_per_epoch;
    int64_t steps_in_epoch;
  };

  /// Brings the schedulers, and the optimizer that has been loaded from the checkpoint, to where this plan has them
  /// after that past. Returns a phrase for each thing that then differs from the checkpoint.
  std::vector<std::string> resume(const OptimizerConfig& earlier, const serialize::InputArchive& checkpoint,
                                  const Past& past, optim::Optimizer& optimizer, const KeyedCallbacks& callbacks);

 private:
  std::vector<std::string> changes_in_schedules(const OptimizerConfig& earlier) const;
  bool has_stepped_since(const OptimizerConfig& earlier) const;
  void replay(const Past& past, optim::Optimizer& optimizer, const KeyedCallbacks& callbacks) const;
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
  /// Whether the rates were as a scheduler had set them, and so no choice of the program's since then.
  bool are_rates_scheduled_ = false;
};

}  // namespace wick::train
