#pragma once

#include <wick/optim/distributed_context.h>
#include <wick/optim/grad_scaler.h>

#include "src/train/optimizer_config.h"
#include "src/train/scorer.h"

namespace wick::train {

/// How far training has come.
struct Position {
  History history;
  int64_t steps = 0;

  // The remaining members describe the epoch in progress.
  int64_t steps_in_epoch = 0;
  Totals totals;
  double seconds = 0;
  /// The first group's learning rate, or NaN if the optimizer has none.
  double lr = 0;
  /// The default generator's state before the loader drew its order.
  Tensor generator_at_start{};
  /// What `batching_of` gave at the start of the epoch.
  Settings batches{};
  /// Whether `totals` is from a checkpoint before version 3, which may count examples where later steps count targets.
  bool has_old_weights = false;
};

/// Saves and loads everything that the next step depends on, in one file. Every rank calls these, and only rank 0
/// touches the file.
struct Checkpoint {
  /// `frozen` has the fingerprints of the model's tensors that are to be left out.
  void save(const std::string& path, const Settings& frozen) const;
  /// Returns a phrase for each thing that the program has changed since, or nothing if there is no such file. Throws
  /// if a change makes it impossible to resume.
  optional<std::vector<std::string>> load(const std::string& path) const;
  /// The part of `load` that follows the reading of the file.
  std::vector<std::string> restore(const serialize::InputArchive& archive) const;

  int64_t epochs;
  /// This rank's, if its batches know their count.
  optional<int64_t> steps_per_epoch;
  nn::Module& model;
  optim::Optimizer& optimizer;
  GradScaler& scaler;
  KeyedCallbacks callbacks;
  const detail::DistributedContext& context;
  /// The names of the scores in `position.totals`.
  std::vector<std::string> score_names;
  Position& position;
  OptimizerConfig& config;
  /// Validates the model, and returns whether the loss differs from the one in the given scores.
  std::function<bool(const Scores&)> validation_loss_changed;
};

}  // namespace wick::train
