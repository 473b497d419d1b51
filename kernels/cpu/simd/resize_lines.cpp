#include "kernels/cpu/simd/resize_lines.h"

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/vec.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/work.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// `from` and `to` hold a vector for each element of a line, from the band's first column and row in those spans on.
template <class T>
void weigh_vectors(T* to, const T* from, loops::BandView<T> band, Span rows, Span columns, int64_t inner) {
  const int64_t step = inner * kLanes<T>;
  for (int64_t row = rows.first; row < rows.end(); ++row, to += step) {
    const int64_t start = (band.spans[2 * row] - columns.first) * step;
    const int64_t taps = band.spans[(2 * row) + 1];
    const T* const weights = band.weights + (row * band.width);
    for (int64_t lane = 0; lane < step; lane += kLanes<T>) {
      Vec<T> sum = -T{0};
      for (int64_t tap = 0; tap < taps; ++tap) sum = sum + (load(from + start + (tap * step) + lane) * weights[tap]);
      store(sum, to + lane);
    }
  }
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {
namespace {

/// The columns in which those rows of a band have entries.
Span columns_of(const int64_t* spans, Span rows) {
  int64_t first = INT64_MAX;
  int64_t end = 0;
  for (const int64_t* span = spans + (2 * rows.first); span < spans + (2 * rows.end()); span += 2) {
    if (span[1] == 0) continue;
    first = std::min(first, span[0]);
    end = std::max(end, span[0] + span[1]);
  }
  return end == 0 ? Span{0, 0} : Span{first, end - first};
}

}  // namespace

template <class T>
bool try_resizing_in_lanes(T* out, const T* in, loops::BandView<T> band, loops::ResampledShape shape) {
  // The elements of a line whose vectors stay in the first-level cache.
  constexpr int64_t kStretch = 256;
  const bool reads_most = shape.in_length <= 2 * shape.out_length * band.width;
  if (kLanes<T> == 1 || shape.outer < kLanes<T> || !reads_most || band.width > kStretch) return false;
  const int64_t height = even_size(band.rows, kStretch / shape.inner);
  const int64_t stretches = ceil_div(band.rows, height);
  std::vector<Span> columns;
  for (const Span rows : Spans(band.rows, height)) columns.push_back(columns_of(band.spans, rows));
  const int64_t widest = std::ranges::max(columns, {}, &Span::count).count;
  const int64_t in_line = shape.in_length * shape.inner;
  const int64_t out_line = shape.out_length * shape.inner;
  const int64_t grain = ceil_div(kElementGrain, std::max(height, widest) * shape.inner * kLanes<T>);
  parallel_for(0, ceil_div(shape.outer, kLanes<T>) * stretches, grain, [&](int64_t first, int64_t last) {
    // The lanes that a last group leaves spare must hold no subnormal, which slows some processors.
    std::vector<T> from(widest * shape.inner * kLanes<T>);
    const Scratch<T> to(height * shape.inner * kLanes<T>);
    for (int64_t item = first; item < last; ++item) {
      const Span lines = span_at(item / stretches, kLanes<T>, shape.outer);
      const Span rows = span_at(item % stretches, height, band.rows);
      const Span read = columns[item % stretches];
      copy_matrix<T>({in + (lines.first * in_line) + (read.first * shape.inner), in_line}, {from.data(), 1, kLanes<T>},
                     lines.count, read.count * shape.inner);
      weigh_vectors(to.data(), from.data(), band, rows, read, shape.inner);
      copy_matrix<T>({to.data(), 1, kLanes<T>},
                     {out + (lines.first * out_line) + ((shape.first + rows.first) * shape.inner), out_line},
                     lines.count, rows.count * shape.inner);
    }
  });
  return true;
}

template bool try_resizing_in_lanes(float*, const float*, loops::BandView<float>, loops::ResampledShape);
template bool try_resizing_in_lanes(double*, const double*, loops::BandView<double>, loops::ResampledShape);

}  // namespace wick::cpu::WICK_SIMD
