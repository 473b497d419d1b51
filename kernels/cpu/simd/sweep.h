#pragma once

#include <algorithm>

#include "kernels/cpu/simd/vec.h"

// Loops over a block of memory, one vector at a time. A body is a generic lambda that takes `Lanes`, so it is written
// once for whole vectors and for the end of a row. Let it capture by value: a store could change what it refers to.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

/// Rows of consecutive elements that lie `stride` apart, from `offset` on.
struct Grid {
  int64_t rows;
  int64_t columns;
  int64_t stride = 0;
  int64_t offset = 0;
};

/// The position of one vector in a grid. In a partial vector, only the first `count` lanes lie inside the grid.
template <class T, bool kWhole>
struct Lanes {
  HWY_INLINE Vec<T> load(const T* grid) const { return load_at(grid + row_offset); }

  HWY_INLINE void store(Vec<T> value, T* grid) const {
    if constexpr (kWhole) {
      WICK_SIMD::store(value, grid + row_offset + column);
    } else {
      store_first(value, grid + row_offset + column, count);
    }
  }

  /// Starts to fetch what lies `distance` beyond these lanes, which need not exist.
  HWY_INLINE void prefetch(const T* grid, int64_t distance) const {
    WICK_SIMD::prefetch(grid, row_offset + column + distance);
  }

  /// These lanes' share of a parameter that is the same for the whole grid, or that has a value for each column.
  HWY_INLINE Vec<T> pick(T shared) const { return shared; }
  HWY_INLINE Vec<T> pick(const T* per_column) const { return load_at(per_column); }

  HWY_INLINE Vec<T> zero_outside(Vec<T> value) const {
    if constexpr (kWhole) {
      return value;
    } else {
      return hn::IfThenElseZero(hn::FirstN(Tag<T>(), static_cast<size_t>(count)), value.raw);
    }
  }

  HWY_INLINE Vec<T> load_at(const T* row) const {
    if constexpr (kWhole) {
      return WICK_SIMD::load(row + column);
    } else {
      return load_first(row + column, count);
    }
  }

  HWY_INLINE Lanes moved_by(int64_t distance) const { return {row_offset + distance, column, count}; }

  int64_t row_offset;
  int64_t column;
  int64_t count = kLanes<T>;
};

template <class T, class Body>
HWY_INLINE void for_each_vector(Grid grid, Body body) {
  for (int64_t row = 0; row < grid.rows; ++row) {
    const int64_t offset = grid.offset + (row * grid.stride);
    int64_t column = 0;
    for (; column + kLanes<T> <= grid.columns; column += kLanes<T>) body(Lanes<T, true>{offset, column});
    if (kLanes<T> > 1 && column < grid.columns) body(Lanes<T, false>{offset, column, grid.columns - column});
  }
}

/// Calls `body(lanes, first_row, rows)` for each vector in the top row of each band of a few rows.
template <class T, class Body>
HWY_INLINE void for_each_band(Grid grid, Body body) {
  // Rows that are a power of two apart share one set of the first-level cache, which has at least 8 ways.
  constexpr int64_t kBandRows = 8;
  for (int64_t row = 0; row < grid.rows; row += kBandRows) {
    const int64_t rows = std::min(kBandRows, grid.rows - row);
    for_each_vector<T>({1, grid.columns, 0, grid.offset + (row * grid.stride)},
                       [&](auto lanes) { body(lanes, row, rows); });
  }
}

// Note [Long sums]: a float32 accumulator stops growing once it is much larger than its terms. So each lane makes at
// most a few dozen additions before it is added to a float64 total and reset. The error of a sum then does not grow
// with its length.
template <class T>
using Total = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;

/// Integers wrap around.
template <class T>
HWY_INLINE void add_to(T& total, std::type_identity_t<T> term) {
  if constexpr (std::is_floating_point_v<T>) {
    total += term;
  } else {
    __builtin_add_overflow(total, term, &total);
  }
}

/// For each of `terms`, the sum of `term(lanes)` over the whole grid.
template <class T, class... Terms>
HWY_INLINE std::array<Total<T>, sizeof...(Terms)> sum_grid(Grid grid, Terms... terms) {
  constexpr int64_t kStep = 4 * kLanes<T>;
  constexpr int64_t kStretch = 16 * kStep;
  constexpr size_t kCount = sizeof...(Terms);
  std::array<Total<T>, kCount> totals{};
  Vec<T> sums[kCount];
  for (Vec<T>& sum : sums) sum = 0;
  const auto add = [&](auto... values) {
    size_t i = 0;
    ((sums[i] = sums[i] + values, ++i), ...);
  };
  const auto empty_sums = [&] {
    for (size_t i = 0; i < kCount; ++i) {
      add_to(totals[i], sum_of_lanes(sums[i]));
      sums[i] = 0;
    }
  };
  int64_t pending = 0;
  for (int64_t row = 0; row < grid.rows; ++row) {
    const int64_t offset = grid.offset + (row * grid.stride);
    for (int64_t column = 0; column < grid.columns;) {
      if (pending >= kStretch) {
        empty_sums();
        pending = 0;
      }
      const int64_t end = std::min(grid.columns, column + kStretch);
      const auto at = [&](int64_t vector) { return Lanes<T, true>{offset, column + (vector * kLanes<T>)}; };
      pending += end - column + kStep;
      for (; column + kStep <= end; column += kStep) {
        add(((terms(at(0)) + terms(at(1))) + (terms(at(2)) + terms(at(3))))...);
      }
      for (; column + kLanes<T> <= end; column += kLanes<T>) add(terms(at(0))...);
      if (kLanes<T> > 1 && column < end) {
        const Lanes<T, false> rest{offset, column, end - column};
        add(rest.zero_outside(terms(rest))...);
        column = end;
      }
    }
  }
  empty_sums();
  return totals;
}

/// For each of `terms`, adds the sum of `term(lanes)` down each column to that column's total.
/// The arrays of totals must have room for whole vectors.
template <class T, class... Terms>
HWY_INLINE void sum_columns(Grid grid, std::array<Total<T>*, sizeof...(Terms)> totals, Terms... terms) {
  for_each_band<T>(grid, [=](auto top, int64_t /*first_row*/, int64_t rows) {
    Vec<T> sums[] = {terms(top)...};
    for (int64_t row = 1; row < rows; ++row) {
      size_t i = 0;
      ((sums[i] = sums[i] + terms(top.moved_by(row * grid.stride)), ++i), ...);
    }
    for (size_t i = 0; i < sizeof...(Terms); ++i) {
      Total<T>* to = totals[i] + top.column;
      if constexpr (std::is_same_v<T, Total<T>>) {
        store(load(to) + sums[i], to);
      } else {
        const auto parts = lanes_of(sums[i]);
        for (int64_t lane = 0; lane < kLanes<T>; lane += kLanes<double>) {
          const auto part = hn::LoadU(hn::Rebind<T, Tag<double>>(), parts.data() + lane);
          store(load(to + lane) + hn::PromoteTo(Tag<double>(), part), to + lane);
        }
      }
    }
  });
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
