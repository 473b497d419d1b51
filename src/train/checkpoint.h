#pragma once

#include <wick/optim/grad_scaler.h>
#include <wick/optim/peers.h>

#include "src/train/scorer.h"

namespace wick::train {

/// How far training has come.
struct Position {
  History history;
  int64_t steps = 0;

  // Of the epoch in progress.
  int64_t steps_in_epoch = 0;
  Totals totals;
  double seconds = 0;
  /// NaN if the optimizer has none.
  double lr = 0;
  /// The default generator's state before the loader drew its order.
  Tensor generator_at_start{};
};

/// All that the next step depends on, to and from one file. Every rank calls these, and only rank 0 touches the file.
struct Checkpoint {
  void save(const std::string& path) const;
  /// Returns whether there was such a file.
  bool load(const std::string& path) const;

  nn::Module& model;
  optim::Optimizer& optimizer;
  GradScaler& scaler;
  const std::vector<std::shared_ptr<Callback>>& callbacks;
  const detail::Peers& peers;
  /// What the totals are of.
  std::vector<std::string> score_names;
  Position& position;
};

}  // namespace wick::train
