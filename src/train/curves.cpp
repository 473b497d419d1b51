#include "src/train/curves.h"

#include "src/io/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wick::train {
namespace {

constexpr int kWidth = 640;
constexpr int kHeight = 400;
constexpr int kLeft = 70;
constexpr int kRight = kWidth - 20;
constexpr int kTop = 40;
constexpr int kBottom = kHeight - 50;
/// Two of Okabe and Ito's colours, which stay apart for the colour-blind.
constexpr std::array kColours{"#0072B2", "#D55E00"};

bool is_drawn(double value) { return std::abs(value) < 1e300; }

/// Covers an interval with about five round steps.
class Axis {
 public:
  Axis(double low, double high, double least_step) {
    const double span = high - low > std::abs(high) * 1e-6 + 1e-300 ? high - low : std::max(std::abs(high), 1.0);
    const double power = std::pow(10, std::floor(std::log10(span / 5)));
    const double wanted = span / 5 / power;
    step_ = std::max(least_step, power * (wanted > 5 ? 10 : wanted > 2 ? 5 : wanted > 1 ? 2 : 1));
    first_ = std::floor(low / step_);
    steps_ = std::max(1, static_cast<int>(std::ceil(high / step_) - first_));
  }

  int steps() const { return steps_; }
  double tick(int position) const { return (first_ + position) * step_; }
  double place(double value, int from, int to) const {
    return from + ((to - from) * ((value / step_) - first_) / steps_);
  }

 private:
  double step_;
  /// The value of the first tick, divided by `step_`.
  double first_;
  int steps_;
};

Axis value_axis(const std::vector<Curve>& curves) {
  std::vector<double> all;
  for (const Curve& curve : curves) std::ranges::copy_if(curve.values, std::back_inserter(all), is_drawn);
  return all.empty() ? Axis(0, 1, 0) : Axis(std::ranges::min(all), std::ranges::max(all), 0);
}

std::string label(double x, double y, const char* anchor, const char* colour, std::string_view text) {
  std::string escaped;
  for (const char letter : io::one_line(text)) {
    escaped +=
        letter == '&' || letter == '<' || letter == '>' ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n", x, y, anchor, colour,
                     escaped);
}

std::string draw_axes(const Axis& epochs, const Axis& values) {
  std::string svg = label((kLeft + kRight) / 2.0, kHeight - 10, "middle", "#444", "epoch");
  for (int i = 0; i <= values.steps(); ++i) {
    const double y = values.place(values.tick(i), kBottom, kTop);
    svg += fmt::format("<path d=\"M{} {:.1f}H{}\" stroke=\"#ddd\"/>\n", kLeft, y, kRight);
    svg += label(kLeft - 8, y + 4, "end", "#444", fmt::format("{:.7g}", values.tick(i)));
  }
  for (int i = 0; i <= epochs.steps(); ++i) {
    svg += label(epochs.place(epochs.tick(i), kLeft, kRight), kBottom + 20, "middle", "#444",
                 fmt::format("{:.0f}", epochs.tick(i)));
  }
  return svg;
}

std::string draw_curve(const std::vector<double>& points, const Axis& epochs, const Axis& values, const char* colour) {
  constexpr size_t kMostDots = 50;
  std::string line;
  std::string dots;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!is_drawn(points[i])) continue;
    const double x = epochs.place(static_cast<double>(i + 1), kLeft, kRight);
    const double y = values.place(points[i], kBottom, kTop);
    line += fmt::format("{}{:.1f} {:.1f}", i > 0 && is_drawn(points[i - 1]) ? 'L' : 'M', x, y);
    if (points.size() <= kMostDots)
      dots += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\" fill=\"{}\"/>\n", x, y, colour);
  }
  return fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\"/>\n{}", line, colour, dots);
}

}  // namespace

std::string draw_curves(const std::vector<Curve>& curves) {
  const Axis epochs(1, std::max(static_cast<double>(curves[0].values.size()), 2.0), 1);
  const Axis values = value_axis(curves);
  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
                  R"( font-family="sans-serif" font-size="13">)"
                  "\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
                  kWidth, kHeight);
  svg += draw_axes(epochs, values);
  for (size_t i = 0; i < curves.size(); ++i) {
    svg += draw_curve(curves[i].values, epochs, values, kColours.at(i));
    svg += label(i == 0 ? kLeft : kRight, kTop - 16, i == 0 ? "start" : "end", kColours.at(i), curves[i].name);
  }
  return svg + "</svg>\n";
}

}  // namespace wick::train
