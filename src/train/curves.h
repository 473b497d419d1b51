#pragma once

#include <string>
#include <vector>

namespace wick::train {

struct Curve {
  std::string name;
  /// One for each epoch. Those that are not finite leave a gap.
  std::vector<double> values;
};

/// An SVG chart of one or two curves of equal length.
std::string draw_curves(const std::vector<Curve>& curves);

}  // namespace wick::train
