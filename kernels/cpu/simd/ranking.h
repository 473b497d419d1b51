#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/cpu/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

/// The order in which the largest value, or the smallest, comes first. NaN comes before both.
template <class T, bool kLargest>
struct Ranking {
  using Limits = std::numeric_limits<T>;
  static constexpr T kLast = Limits::has_infinity ? (kLargest ? -Limits::infinity() : Limits::infinity())
                                                  : (kLargest ? Limits::lowest() : Limits::max());

  /// Whether `x` comes strictly before `best`.
  static HWY_INLINE bool beats(T x, T best) { return !(kLargest ? x <= best : x >= best) && !std::isnan(best); }
  static HWY_INLINE Mask<T> beats(Vec<T> x, Vec<T> best) {
    return (!(kLargest ? x <= best : x >= best)) & !is_nan(best);
  }

  /// The better of two numbers, and either one if there is a NaN.
  static HWY_INLINE Vec<T> better(Vec<T> a, Vec<T> b) {
    return kLargest ? hn::Max(a.raw, b.raw) : hn::Min(a.raw, b.raw);
  }

  /// The best of `count` consecutive values in this order.
  static HWY_INLINE T best_of(const T* values, int64_t count) {
    Vec<T> best = kLast;
    Mask<T> unordered = is_nan(best);
    const auto take = [&](int64_t at) {
      const Vec<T> x = load(values + at);
      unordered = unordered | is_nan(x);
      return x;
    };
    constexpr int64_t kWidth = kLanes<T>;
    int64_t i = 0;
    for (; i + (4 * kWidth) <= count; i += 4 * kWidth) {
      const Vec<T> low = better(take(i), take(i + kWidth));
      best = better(best, better(low, better(take(i + (2 * kWidth)), take(i + (3 * kWidth)))));
    }
    if (count >= kWidth) {
      // The last vector may repeat values, which does no harm.
      for (; i < count; i += kWidth) best = better(best, take(std::min(i, count - kWidth)));
    } else {
      best = load_first(values, count, kLast);
      unordered = is_nan(best);
    }
    return Limits::has_quiet_NaN && any_of(unordered) ? Limits::quiet_NaN() : best_lane(best);
  }

 private:
  static HWY_INLINE T best_lane(Vec<T> x) {
    if constexpr (sizeof(T) == 1) {
      T best = kLast;
      for (const T lane : lanes_of(x)) best = kLargest ? std::max(best, lane) : std::min(best, lane);
      return best;
    } else {
      return hn::GetLane(kLargest ? hn::MaxOfLanes(Tag<T>(), x.raw) : hn::MinOfLanes(Tag<T>(), x.raw));
    }
  }
};

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
