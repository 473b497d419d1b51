#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

namespace wick::optim {

/// The loss after a step of some length along a line, its gradient, and its slope along that line.
struct LinePoint {
  double length;
  double loss;
  double slope;
  Tensor gradient;
};

/// Finds a point that meets the strong Wolfe conditions, by algorithms 3.5 and 3.6 of Nocedal and Wright, "Numerical
/// Optimization" (2006). After `most_trials` more than the first, or once lengths differ by less than `resolution`, it
/// gives the best so far.
LinePoint search_line(FunctionRef<LinePoint(double)> evaluate, const LinePoint& start, double first_length,
                      int64_t most_trials, double resolution);

}  // namespace wick::optim
