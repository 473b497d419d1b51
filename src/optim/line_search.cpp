#include "src/optim/line_search.h"

#include <algorithm>
#include <cmath>

namespace wick::optim {
namespace {

constexpr double kLeastDecrease = 1e-4;
constexpr double kMostCurvature = 0.9;

/// Where the cubic through both points is least, within [low, high]. If it has no minimum, the middle.
double cubic_minimum(const LinePoint& a, const LinePoint& b, double low, double high) {
  const double d1 = a.slope + b.slope - (3 * (a.loss - b.loss) / (a.length - b.length));
  const double d2 = std::copysign(std::sqrt((d1 * d1) - (a.slope * b.slope)), b.length - a.length);
  const double least = b.length - ((b.length - a.length) * (b.slope + d2 - d1) / (b.slope - a.slope + (2 * d2)));
  return std::isnan(least) ? (low + high) / 2 : std::clamp(least, low, high);
}

}  // namespace

LinePoint search_line(FunctionRef<LinePoint(double)> evaluate, const LinePoint& start, double first_length,
                      int64_t most_trials, double resolution) {
  const auto has_fallen = [&](const LinePoint& point) {
    return point.loss <= start.loss + (kLeastDecrease * point.length * start.slope);
  };
  const auto is_flat = [&](const LinePoint& point) { return std::abs(point.slope) <= -kMostCurvature * start.slope; };

  // Lengthen the step until a minimum lies between two points.
  LinePoint best = start;
  LinePoint other = evaluate(first_length);
  int64_t trials = 0;
  for (; has_fallen(other) && (trials <= 1 || other.loss < best.loss); ++trials) {
    if (is_flat(other) || trials >= most_trials) return other;
    if (other.slope >= 0) break;
    const double length =
        cubic_minimum(best, other, other.length + ((other.length - best.length) / 100), 10 * other.length);
    best = std::exchange(other, evaluate(length));
  }
  if (other.loss < best.loss) std::swap(best, other);

  // Narrow that interval. A trial may lie close to one of its ends once, but not twice in a row.
  for (bool was_near_end = false; trials < most_trials && std::abs(other.length - best.length) >= resolution;
       ++trials) {
    const auto [low, high] = std::minmax({best.length, other.length});
    const double margin = (high - low) / 10;
    double length = cubic_minimum(best, other, low, high);
    const bool is_near_end = std::min(high - length, length - low) < margin;
    const bool moves = is_near_end && (was_near_end || length == low || length == high);
    if (moves) length = std::clamp(length, low + margin, high - margin);
    was_near_end = is_near_end && !moves;

    LinePoint trial = evaluate(length);
    if (!has_fallen(trial) || trial.loss >= best.loss) {
      other = std::move(trial);
      if (other.loss < best.loss) std::swap(best, other);
      continue;
    }
    if (is_flat(trial)) return trial;
    if (trial.slope * (other.length - best.length) >= 0) other = best;
    best = std::move(trial);
  }
  return best;
}

}  // namespace wick::optim
