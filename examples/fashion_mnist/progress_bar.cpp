#include "progress_bar.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

namespace fashion_mnist {

ProgressBar::ProgressBar(std::string title, int64_t total_images)
    : title_(std::move(title)), total_(total_images), on_terminal_(isatty(STDOUT_FILENO) != 0) {}

void ProgressBar::advance(int64_t images, double loss) {
  const int64_t drawings = on_terminal_ ? 100 : 4;
  const int64_t drawn = done_ * drawings / total_;
  done_ += images;
  loss_sum_ += loss * static_cast<double>(images);
  if (done_ * drawings / total_ > drawn) draw();
}

void ProgressBar::draw() const {
  constexpr int64_t kWidth = 24;
  std::string bar(done_ * kWidth / total_, '=');
  bar.resize(kWidth, ' ');
  const auto done = static_cast<double>(done_);
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  std::printf("%s [%s] %3d%%  loss %.4f  %6.0f images/s%c", title_.c_str(), bar.c_str(),
              static_cast<int>(done_ * 100 / total_), loss_sum_ / done, done / elapsed.count(),
              on_terminal_ && done_ < total_ ? '\r' : '\n');
  std::fflush(stdout);
}

}  // namespace fashion_mnist
