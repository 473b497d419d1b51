#include "kernels/cpu/correlation.h"

#include <map>
#include <set>

namespace wick::cpu {
namespace {

CorrelationAxis forward_axis(size_t axis, IntArrayRef input, IntArrayRef weight, IntArrayRef output,
                             const ConvolutionSteps& steps) {
  std::vector<Tap> taps(weight[2 + axis]);
  for (int64_t i = 0; i < weight[2 + axis]; ++i) taps[i] = {(i * steps.dilation[axis]) - steps.padding[axis], 0};
  return {input[2 + axis], output[2 + axis], steps.stride[axis], 1, std::move(taps)};
}

void reverse(CorrelationAxis& axis) {
  std::swap(axis.source_size, axis.target_size);
  std::swap(axis.source_step, axis.target_step);
  for (Tap& tap : axis.taps) {
    const int64_t steps = ceil_div(-tap.offset, axis.target_step);
    tap = {steps, tap.offset + (steps * axis.target_step)};
  }
}

/// For each phase that is inside the target, its taps.
std::map<int64_t, std::vector<int64_t>> taps_by_phase(const CorrelationAxis& axis) {
  std::map<int64_t, std::vector<int64_t>> taps;
  for (int64_t i = 0; i < std::ssize(axis.taps); ++i) {
    if (axis.taps[i].phase < axis.target_size) taps[axis.taps[i].phase].push_back(i);
  }
  return taps;
}

/// A `Phase` along one axis.
struct AxisPhase {
  int64_t phase;
  Span grid;
  std::vector<int64_t> taps;
};

/// Makes a phase of one position at an end of `all`, if it needs fewer taps.
void trim_border(const CorrelationAxis& axis, bool at_start, std::vector<AxisPhase>& phases, AxisPhase& all) {
  AxisPhase border{all.phase, {at_start ? all.grid.first : all.grid.end() - 1, 1}, all.taps};
  const size_t skipped = std::erase_if(border.taps, [&](int64_t tap) {
    return axis.inside_source(axis.taps[tap].offset + (border.grid.first * axis.source_step), 1).count == 0;
  });
  if (skipped == 0 || all.grid.count == 1) return;
  phases.push_back(std::move(border));
  all.grid = {all.grid.first + (at_start ? 1 : 0), all.grid.count - 1};
}

/// Cuts `all` wherever a tap enters or leaves the source.
void add_trimmed_parts(const CorrelationAxis& axis, const AxisPhase& all, std::vector<AxisPhase>& phases) {
  const auto inside = [&](int64_t tap) { return axis.inside_source(axis.taps[tap].offset, all.grid.count); };
  std::set<int64_t> ends{all.grid.count};
  for (const int64_t tap : all.taps) ends.insert({inside(tap).first, inside(tap).end()});
  ends.erase(0);
  int64_t first = 0;
  for (const int64_t end : ends) {
    AxisPhase& part = phases.emplace_back(AxisPhase{all.phase, {first, end - first}, all.taps});
    std::erase_if(part.taps, [&](int64_t tap) { return within(part.grid, inside(tap)).count == 0; });
    first = end;
  }
}

std::vector<AxisPhase> phases_along(const CorrelationAxis& axis, Trim trim) {
  // On a longer axis the saving is under 2%.
  constexpr int64_t kLongestTrimmed = 32;
  std::vector<AxisPhase> phases;
  for (auto& [phase, taps] : taps_by_phase(axis)) {
    AxisPhase all{phase, {0, ceil_div(axis.target_size - phase, axis.target_step)}, std::move(taps)};
    if (trim == Trim::All) {
      add_trimmed_parts(axis, all, phases);
      continue;
    }
    if (trim == Trim::Edges && all.grid.count <= kLongestTrimmed) {
      trim_border(axis, /*at_start=*/true, phases, all);
      trim_border(axis, /*at_start=*/false, phases, all);
    }
    phases.push_back(std::move(all));
  }
  return phases;
}

bool has_tap_outside(const CorrelationAxis& axis) {
  const Span window = axis.window();
  return window.first < 0 || window.end() + ((axis.grid_size() - 1) * axis.source_step) > axis.source_size;
}

bool has_gaps(const CorrelationAxis& axis) {
  return axis.target_step > 1 && std::ssize(taps_by_phase(axis)) < std::min(axis.target_step, axis.target_size);
}

}  // namespace

Span CorrelationAxis::window() const {
  const auto [least, greatest] = std::minmax(taps.front().offset, taps.back().offset);
  return {least, greatest - least + 1};
}

Span CorrelationAxis::target_span(Span grid) const {
  const int64_t first = grid.first * target_step;
  return {first, std::min(grid.count * target_step, target_size - first)};
}

Span CorrelationAxis::inside_source(int64_t first, int64_t count) const {
  const int64_t begin = std::clamp<int64_t>(ceil_div(-first, source_step), 0, count);
  const int64_t end = std::clamp<int64_t>(ceil_div(source_size - first, source_step), begin, count);
  return {begin, end - begin};
}

Correlation Correlation::forward(IntArrayRef input, IntArrayRef weight, IntArrayRef output,
                                 const ConvolutionSteps& steps) {
  return {.images = input[0],
          .groups = steps.groups,
          .sources = weight[1],
          .targets = weight[0] / steps.groups,
          .down = forward_axis(0, input, weight, output, steps),
          .across = forward_axis(1, input, weight, output, steps)};
}

Correlation Correlation::backward(IntArrayRef input, IntArrayRef weight, IntArrayRef output,
                                  const ConvolutionSteps& steps) {
  Correlation shape = forward(input, weight, output, steps);
  std::swap(shape.sources, shape.targets);
  reverse(shape.down);
  reverse(shape.across);
  shape.is_padded = false;
  return shape;
}

bool Correlation::reads_outside() const { return has_tap_outside(down) || has_tap_outside(across); }

std::vector<Phase> Correlation::phases(Trim trim) const {
  std::vector<Phase> all;
  const std::vector<AxisPhase> columns = phases_along(across, trim);
  for (const AxisPhase& row : phases_along(down, trim)) {
    for (const AxisPhase& column : columns) {
      Phase& phase = all.emplace_back(Phase{row.phase, column.phase, row.grid, column.grid, {}});
      phase.taps.reserve(row.taps.size() * column.taps.size());
      for (const int64_t r : row.taps) {
        for (const int64_t s : column.taps) phase.taps.push_back((r * std::ssize(across.taps)) + s);
      }
    }
  }
  return all;
}

bool Correlation::leaves_gaps() const { return has_gaps(down) || has_gaps(across); }

int64_t Correlation::threads(int64_t lanes) const {
  return threads_for({images, groups, sources, taps(), ceil_div(targets * grid_pixels(), lanes)});
}

Regions::Regions(const Correlation& shape, int64_t pixels, int64_t images, int64_t columns)
    : sizes_{shape.images, shape.down.grid_size(), shape.across.grid_size()} {
  const int64_t width = std::min({sizes_.columns, columns, pixels});
  const int64_t height = pixels / width;
  parts_ = {ceil_div(sizes_.images, std::clamp<int64_t>(height / sizes_.rows, 1, images)),
            ceil_div(sizes_.rows, height), ceil_div(sizes_.columns, width)};
}

void Regions::balance(int64_t jobs, int64_t threads) {
  while (parts_to_balance(count() * jobs, threads) > 1) {
    if (parts_.images < sizes_.images) {
      ++parts_.images;
    } else if (parts_.rows < sizes_.rows) {
      ++parts_.rows;
    } else {
      return;
    }
  }
}

Region Regions::operator[](int64_t position) const {
  const int64_t band = position / parts_.columns;
  return {share_of(sizes_.images, band / parts_.rows, parts_.images, 1),
          share_of(sizes_.rows, band % parts_.rows, parts_.rows, 1),
          share_of(sizes_.columns, position % parts_.columns, parts_.columns, 1)};
}

Region Regions::largest() const {
  return {{0, ceil_div(sizes_.images, parts_.images)},
          {0, ceil_div(sizes_.rows, parts_.rows)},
          {0, ceil_div(sizes_.columns, parts_.columns)}};
}

}  // namespace wick::cpu
