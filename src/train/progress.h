#pragma once

#include <wick/core/tensor_options.h>
#include <wick/train/history.h>

#include <chrono>

namespace wick::train {

/// Reports on training: in one changing line on a terminal, and otherwise in a plain line now and then.
class Progress {
 public:
  /// With no stream it is silent.
  Progress(std::ostream* out, bool may_redraw, int64_t epochs);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// Epochs count from 1. `step` is the number of steps done in this epoch, out of `steps`.
  void show_step(int64_t epoch, int64_t step, optional<int64_t> steps, const Scores& scores);
  void show_epoch(int64_t epoch, const Scores& scores);
  /// Prints a line that is not overwritten later.
  void say(const std::string& text);
  /// Times the steps from now.
  void restart_clock();

 private:
  using Clock = std::chrono::steady_clock;

  void erase();

  std::ostream* out_;
  /// The file descriptor of the terminal, or -1 if the output is not one.
  int descriptor_;
  int64_t epochs_;
  Clock::time_point start_;
  Clock::time_point last_shown_;
  int64_t steps_timed_ = 0;
  bool has_bar_ = false;
};

}  // namespace wick::train
