#pragma once

#include <cmath>

#include "kernels/cpu/simd/sweep.h"

// What layer norm and group norm share.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

/// The rows of that length that take about as long as waking a thread.
inline int64_t rows_per_thread(int64_t length) { return (16384 / (length + 16)) + 1; }

/// The later passes over a row find it in the cache, so they use the idle memory bus to prefetch this far ahead.
inline int64_t prefetch_distance(int64_t length) { return std::clamp<int64_t>(length, 512, 4096); }

/// Subtracts a float64 mean as the sum of two `T`, so that no accuracy is lost when the mean is much larger than the
/// standard deviation.
template <class T>
struct Normaliser {
  HWY_INLINE Normaliser(double mean, T inverse_std)
      : high(static_cast<T>(mean)), low(static_cast<T>(mean - high)), scale(inverse_std) {}
  HWY_INLINE Vec<T> operator()(Vec<T> x) const { return (x - high - low) * scale; }

  T high;
  T low;
  T scale;
};

/// Sets the mean of a row, which is 0 unless it `centres`, and the inverse of its standard deviation.
template <class T>
HWY_INLINE void measure_row(const T* x, Grid row, double eps, bool centres, double& mean, T& inverse_std) {
  const auto count = static_cast<double>(row.columns);
  const T guess = centres ? static_cast<T>(sum_grid<T>(row, [x](auto lanes) { return lanes.load(x); })[0] / count) : 0;
  const auto offset = [x, guess](auto lanes) { return lanes.load(x) - guess; };
  const auto [sum, squares] = sum_grid<T>(row, offset, [offset](auto lanes) { return offset(lanes) * offset(lanes); });
  const double shift = centres ? sum / count : 0;
  mean = guess + shift;
  inverse_std = static_cast<T>(1 / std::sqrt(std::max((squares / count) - (shift * shift), 0.0) + eps));
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
