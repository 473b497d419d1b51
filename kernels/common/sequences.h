#pragma once

#include <wick/core/scalar.h>

#include <algorithm>

// Element i of `arange` and of `linspace`. <wick/ops/create.h> defines them.

namespace wick {

struct RealProgression {
  constexpr double operator()(double i) const { return start + (step * i); }

  double start;
  double step;
};

struct IntegerProgression {
  constexpr int64_t operator()(int64_t i) const {
    // Unsigned, since i * step may overflow where the sum does not.
    return static_cast<int64_t>(start + (static_cast<uint64_t>(step) * i));
  }

  int64_t start;
  int64_t step;
};

/// Calls `visit` with the progression of an `arange`.
template <class Visit>
void visit_progression(const Scalar& start, const Scalar& step, const Visit& visit) {
  if (start.isFloatingPoint() || step.isFloatingPoint())
    return visit(RealProgression{start.toDouble(), step.toDouble()});
  visit(IntegerProgression{start.toLong(), step.toLong()});
}

class Linspace {
 public:
  Linspace(double start, double end, int64_t count)
      : start_(start),
        end_(end),
        step_(count > 1 ? (end - start) / (count - 1) : 0),
        middle_(std::max<int64_t>(count / 2, 1)),
        last_(count - 1) {}

  constexpr double operator()(double i) const {
    const bool is_early = i < middle_;
    return (is_early ? start_ : end_) + (step_ * (i - (is_early ? 0 : last_)));
  }

 private:
  double start_;
  double end_;
  double step_;
  double middle_;
  double last_;
};

}  // namespace wick
