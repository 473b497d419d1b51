#pragma once

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/conv/operands.h"

#include <atomic>

namespace wick::cpu::WICK_SIMD {

/// A weight's gradient as a sum of parts, each over some of the regions. Parts give threads work where the weight is
/// small, and keep the sums short where the batch is large.
template <class T>
class PartialGradients {
 public:
  /// The kernel has `jobs` for each part.
  PartialGradients(const Correlation& shape, Filters<T> total, int64_t regions, int64_t jobs, int64_t threads)
      : total_(total),
        size_(shape.groups * shape.targets * shape.sources * shape.taps()),
        regions_(regions),
        count_(std::min(regions, round_up(ceil_div(regions, kRegionsPerPart), parts_to_balance(jobs, threads)))),
        others_(checked_mul(count_ - 1, size_)) {}

  int64_t count() const { return count_; }
  Span regions_of(int64_t part) const { return share_of(regions_, part, count_, 1); }

  /// Uninitialised, and laid out as the total is. The first part is the total's own memory.
  Filters<T> operator[](int64_t part) const {
    Filters<T> filters = total_;
    if (part > 0) filters.data = &others_[(part - 1) * size_];
    return filters;
  }

  void add_up() const {
    if (count_ == 1) return;
    share_out(size_, threads_for({size_, count_}), [this](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) {
        double sum = total_.data[i];
        for (int64_t part = 1; part < count_; ++part) sum += others_[((part - 1) * size_) + i];
        total_.data[i] = static_cast<T>(sum);
      }
    });
  }

 private:
  // So many additions in float lose about one digit.
  static constexpr int64_t kRegionsPerPart = 256;

  Filters<T> total_;
  int64_t size_;
  int64_t regions_;
  int64_t count_;
  Scratch<T> others_;
};

/// Computes a weight's gradient with an algorithm that may give up, and returns false if it did. Each group's targets
/// are cut into `shares`. `try_sum(operands, regions, share)` writes one share of one part for one group's operands.
template <class TrySum>
bool try_sum_in_parts(const Correlation& shape, const Operands<float>& operands, int64_t regions, int64_t shares,
                      int64_t threads, const TrySum& try_sum) {
  const int64_t jobs = shape.groups * shares;
  const PartialGradients<float> parts(shape, operands.weight, regions, jobs, threads);
  std::atomic<bool> succeeded = true;
  share_out(parts.count() * jobs, threads, [&](int64_t first, int64_t last) {
    for (int64_t item = first; item < last && succeeded; ++item) {
      const int64_t part = item / jobs;
      const Operands<float> group =
          group_of({operands.source, parts[part], operands.target}, shape, item % jobs / shares);
      if (!try_sum(group, parts.regions_of(part), item % shares)) succeeded = false;
    }
  });
  if (succeeded) parts.add_up();
  return succeeded;
}

}  // namespace wick::cpu::WICK_SIMD
