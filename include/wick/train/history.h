#pragma once

#include <wick/core/ordered_dict.h>

#include <string>

namespace wick {

/// Means over all batches, by name: "loss" and each metric.
using Scores = OrderedDict<std::string, double>;

enum class Ending : uint8_t {
  /// All epochs are done.
  Finished,
  /// A callback has called `stop`.
  Stopped,
  /// Ctrl-C has ended training.
  Interrupted,
};

struct WICK_API History {
  /// One score in each epoch, or NaN in those that lack it. Throws if all do.
  std::vector<double> operator[](const std::string& name) const;
  /// The names of the scores that any epoch has.
  std::vector<std::string> names() const;

  /// The scores as CSV: a header line, and a line for each epoch.
  std::string csv() const;
  void save_csv(const std::string& path) const;
  /// The curves of a score, in training and in validation.
  std::string svg(const std::string& name = "loss") const;
  void save_svg(const std::string& path, const std::string& name = "loss") const;

  /// For each finished epoch: its scores in training, those of validation with "val_" before their names, the first
  /// group's "lr" at its start, and its "seconds".
  std::vector<Scores> epochs;
  Ending ending = Ending::Finished;
  /// The checkpoint that the run resumed from. It is empty if the run started afresh.
  std::string resumed_from{};
};

}  // namespace wick
