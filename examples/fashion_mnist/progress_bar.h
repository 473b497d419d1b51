#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace fashion_mnist {

/// Shows an epoch's progress, mean loss and speed: in one changing line on a terminal, and otherwise in a few lines.
class ProgressBar {
 public:
  ProgressBar(std::string title, int64_t total_images);

  /// Counts a batch and its mean loss.
  void advance(int64_t images, double loss);

 private:
  using Clock = std::chrono::steady_clock;

  void draw() const;

  std::string title_;
  int64_t total_;
  bool on_terminal_;
  int64_t done_ = 0;
  double loss_sum_ = 0;
  Clock::time_point start_ = Clock::now();
};

}  // namespace fashion_mnist
