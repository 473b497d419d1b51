#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/reduce.h>
#include <wick/ops/scan.h>
#include <wick/ops/statistics.h>

#include "kernels/common/combine.h"
#include "kernels/common/range.h"
#include "kernels/common/variance.h"
#include "kernels/composed/prod.h"
#include "kernels/cpu/simd/ranking.h"
#include "kernels/cpu/simd/reduce/reducer.h"
#include "kernels/cpu/simd/sweep.h"
#include "src/common/reduction.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

enum class Terms { All, NotNan, Squares };

template <class T, Terms kTerms = Terms::All>
class Sum final : public Reducer {
 public:
  constexpr Sum() : Reducer(kScalarTypeOf<T>, kScalarTypeOf<Total<T>>) {}

  void start(Totals totals, int64_t count) const override { std::fill_n(sums(totals), count, 0); }

  void take_rows(Totals totals, const Batch& batch) const override {
    for (int64_t row = 0; row < batch.rows; ++row) {
      const Grid grid{1, batch.columns, 0, row * batch.stride};
      add_to(sums(totals)[row],
             batch.columns < kShortRow ? short_sum(grid, batch) : sum_grid<T>(grid, terms_of(batch))[0]);
    }
  }

  void take_columns(Totals totals, const Batch& batch) const override {
    sum_columns<T>({batch.rows, batch.columns, batch.stride}, {sums(totals)}, terms_of(batch));
  }

  void merge(Totals totals, Totals later, int64_t count) const override {
    for (int64_t i = 0; i < count; ++i) add_to(sums(totals)[i], sums(later)[i]);
  }

 private:
  // A row of a few vectors would spend longer entering and leaving the loops of a long sum than in them.
  static constexpr int64_t kShortRow = 8 * kLanes<T>;

  static Total<T>* sums(Totals totals) { return static_cast<Total<T>*>(totals.values); }
  static auto terms_of(const Batch& batch) {
    return [terms = static_cast<const T*>(batch.terms)](auto lanes) {
      const Vec<T> values = lanes.load(terms);
      if constexpr (kTerms == Terms::Squares) return values * values;
      return kTerms == Terms::NotNan ? Vec<T>(hn::IfThenElseZero(hn::Eq(values.raw, values.raw), values.raw)) : values;
    };
  }
  static HWY_INLINE T short_sum(Grid grid, const Batch& batch) {
    Vec<T> sum = 0;
    for_each_vector<T>(grid, [&](auto lanes) { sum = sum + terms_of(batch)(lanes); });
    return sum_of_lanes(sum);
  }
};

/// `T` is double or int64.
template <class T>
class Product final : public Reducer {
 public:
  constexpr Product() : Reducer(kScalarTypeOf<T>, kScalarTypeOf<T>) {}

  void start(Totals totals, int64_t count) const override { std::fill_n(products(totals), count, 1); }

  void take_rows(Totals totals, const Batch& batch) const override {
    for (int64_t row = 0; row < batch.rows; ++row) {
      const T* const terms = static_cast<const T*>(batch.terms) + (row * batch.stride);
      Vec<T> product = 1;
      int64_t i = 0;
      const auto at = [&](int64_t vector) { return load(terms + i + (vector * kLanes<T>)); };
      for (; i + (4 * kLanes<T>) <= batch.columns; i += 4 * kLanes<T>)
        product = product * ((at(0) * at(1)) * (at(2) * at(3)));
      for (; i < batch.columns; i += kLanes<T>)
        product = product * load_first(terms + i, std::min(batch.columns - i, kLanes<T>), 1);
      for (const T lane : lanes_of(product)) products(totals)[row] = joined(products(totals)[row], lane);
    }
  }

  void take_columns(Totals totals, const Batch& batch) const override {
    for_each_vector<T>({batch.rows, batch.columns, batch.stride},
                       [terms = static_cast<const T*>(batch.terms), all = products(totals)](auto lanes) {
                         store(load(all + lanes.column) * lanes.load(terms), all + lanes.column);
                       });
  }

  void merge(Totals totals, Totals later, int64_t count) const override {
    for (int64_t i = 0; i < count; ++i) products(totals)[i] = joined(products(totals)[i], products(later)[i]);
  }

 private:
  /// The product of two partial ones. It is NaN if either has lost digits, so that the kernel takes the factors in
  /// order.
  static T joined(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::fpclassify(a) == FP_SUBNORMAL || std::fpclassify(b) == FP_SUBNORMAL) return NAN;
    }
    return combine<true>(a, b);
  }

  static T* products(Totals totals) { return static_cast<T*>(totals.values); }
};

/// The largest or smallest term, and the index at which it first occurs.
template <class T, bool kLargest>
class Extreme final : public Reducer {
 public:
  constexpr Extreme(ScalarType term_type = kScalarTypeOf<T>) : Reducer(term_type, kScalarTypeOf<T>) {}

  void start(Totals totals, int64_t count) const override {
    std::fill_n(bests(totals), count, Rank::kLast);
    if (totals.indices != nullptr) std::fill_n(totals.indices, count, 0);
  }

  void take_rows(Totals totals, const Batch& batch) const override {
    // A chunk that contains a new best value is searched again for its index, while it is still in the first-level
    // cache.
    constexpr int64_t kStretch = 2048;
    for (int64_t row = 0; row < batch.rows; ++row) {
      for (int64_t column = 0; column < batch.columns; column += kStretch) {
        const T* terms = static_cast<const T*>(batch.terms) + (row * batch.stride) + column;
        const int64_t count = std::min(kStretch, batch.columns - column);
        const T best = Rank::best_of(terms, count);
        if (!Rank::beats(best, bests(totals)[row])) continue;
        bests(totals)[row] = best;
        if (totals.indices != nullptr) totals.indices[row] = batch.first + column + find(best, terms, count);
      }
    }
  }

  void take_columns(Totals totals, const Batch& batch) const override {
    const auto* terms = static_cast<const T*>(batch.terms);
    const Grid grid{batch.rows, batch.columns, batch.stride};
    for_each_band<T>(grid, [=, first = batch.first](auto top, int64_t first_row, int64_t rows) {
      Vec<T> best = load(bests(totals) + top.column);
      Vec<T> best_row = rows;
      Vec<T> this_row = 0;
      for (int64_t row = 0; row < rows; ++row) {
        const Vec<T> x = top.moved_by(row * grid.stride).load(terms);
        const Mask<T> wins = Rank::beats(x, best);
        best = select(wins, x, best);
        best_row = select(wins, this_row, best_row);
        this_row = this_row + 1;
      }
      store(best, bests(totals) + top.column);
      if (totals.indices != nullptr && any_of(best_row != Vec<T>(rows))) {
        note_rows(totals.indices + top.column, lanes_of(best_row).data(), first + first_row, rows);
      }
    });
  }

  void merge(Totals totals, Totals later, int64_t count) const override {
    for (int64_t i = 0; i < count; ++i) {
      if (!Rank::beats(bests(later)[i], bests(totals)[i])) continue;
      bests(totals)[i] = bests(later)[i];
      if (totals.indices != nullptr) totals.indices[i] = later.indices[i];
    }
  }

 private:
  using Rank = Ranking<T, kLargest>;

  static T* bests(Totals totals) { return static_cast<T*>(totals.values); }

  /// The first position of `best`, which is the best of the terms.
  static HWY_INLINE int64_t find(T best, const T* terms, int64_t count) {
    for (int64_t i = 0;; i += kLanes<T>) {
      const Vec<T> x = i + kLanes<T> <= count ? load(terms + i) : load_first(terms + i, count - i, best);
      const intptr_t lane = hn::FindFirstTrue(Tag<T>(), ((x == Vec<T>(best)) | is_nan(x)).raw);
      if (lane >= 0 || i + kLanes<T> >= count) return i + std::max<intptr_t>(lane, 0);
    }
  }

  /// Sets a vector's worth of indices to `first` plus their rows, except where the row is `none`.
  static HWY_NOINLINE void note_rows(int64_t* HWY_RESTRICT indices, const T* rows, int64_t first, int64_t none) {
#pragma GCC unroll 1  // Unrolled first, it would not be vectorised.
    for (int64_t lane = 0; lane < kLanes<T>; ++lane) {
      const int64_t row = static_cast<int32_t>(rows[lane]);
      indices[lane] = row == none ? indices[lane] : first + row;
    }
  }
};

template <class Concrete>
constexpr Concrete kReducer;

const Reducer& summer(ScalarType type) {
  if (type == kDouble) return kReducer<Sum<double>>;
  if (isFloatingType(type)) return kReducer<Sum<float>>;
  return kReducer<Sum<int64_t>>;
}

template <bool kLargest>
const Reducer& selector(ScalarType type) {
  if (type == kDouble) return kReducer<Extreme<double, kLargest>>;
  if (isFloatingType(type)) return kReducer<Extreme<float, kLargest>>;
  if (type == kLong) return kReducer<Extreme<int64_t, kLargest>>;
  if (type == kBool || type == kByte) return kReducer<Extreme<uint8_t, kLargest>>;
  return kReducer<Extreme<int32_t, kLargest>>;
}

void divide_sum(const Tensor& out, const Tensor& self, IntArrayRef dims, int64_t divisor) {
  const Reducer& reducer = summer(out.scalar_type());
  // The reduction itself converts to the type of its terms, a few at a time.
  const bool converts = reducer.term_type() == out.scalar_type();
  reduce(reducer, converts ? self : summands(self, out.scalar_type()), dims, out, {}, divisor);
}

void sum_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/, ScalarType /*dtype*/) {
  divide_sum(out, self, dims, 1);
}

void prod_kernel(const Tensor& out, const Tensor& self, int64_t dim, ScalarType dtype) {
  if (!isFloatingType(dtype))
    return reduce(kReducer<Product<int64_t>>, dtype == kLong ? self : self.to(dtype), dim, out);
  const Tensor wide = dtype == kDouble ? out : empty_like(out, kDouble);
  reduce(kReducer<Product<double>>, self.to(dtype), dim, wide);
  // One lane may have overflowed or underflowed where the whole product, taken in order, does not.
  const auto underflowed = [&] {
    return !wide.all().item<bool>() &&
           wide.count_nonzero().item<int64_t>() < self.all(dim).count_nonzero().item<int64_t>();
  };
  if (!wide.isfinite().all().item<bool>() || underflowed()) return prod_by_scans(out, self, dim, dtype);
  if (dtype != kDouble) out.data().copy_(wide);
}

void nansum_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/, ScalarType dtype) {
  visit_widened(dtype, [&]<class T> {
    static constexpr Sum<T, Terms::NotNan> kReducer;
    reduce(kReducer, kScalarTypeOf<T> == dtype ? self : summands(self, dtype), dims, out);
  });
}

void sum_of_squares_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims) {
  visit_widened(out.scalar_type(), [&]<class T> { reduce(kReducer<Sum<T, Terms::Squares>>, self, dims, out); });
}

void mean_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/, ScalarType /*dtype*/) {
  divide_sum(out, self, dims, term_count(self.sizes(), dims));
}

template <bool kLargest>
void extreme_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/) {
  reduce(selector<kLargest>(self.scalar_type()), self, dims, out);
}

template <bool kAny>
void truth_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/) {
  if (self.numel() == 0) {
    out.fill_(!kAny);
  } else {
    static constexpr Extreme<uint8_t, kAny> kOfBools(kBool);
    reduce(kOfBools, self, dims, out);
  }
}

template <bool kLargest>
void select_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim, bool /*keepdim*/) {
  reduce(selector<kLargest>(self.scalar_type()), self, dim, values, indices);
}

template <bool kLargest>
void locate_kernel(const Tensor& indices, const Tensor& self, int64_t dim, bool keepdim) {
  select_kernel<kLargest>({}, indices, self, dim, keepdim);
}

}  // namespace

void register_reduce_kernels() {
  ops::sum.set_kernel(kCPU, sum_kernel);
  ops::prod.set_kernel(kCPU, prod_kernel);
  ops::nansum.set_kernel(kCPU, nansum_kernel);
  ops::sum_of_squares.set_kernel(kCPU, sum_of_squares_kernel);
  ops::mean.set_kernel(kCPU, mean_kernel);
  ops::var.set_kernel(kCPU, var_kernel);
  ops::amax.set_kernel(kCPU, extreme_kernel<true>);
  ops::amin.set_kernel(kCPU, extreme_kernel<false>);
  ops::any.set_kernel(kCPU, truth_kernel<true>);
  ops::all.set_kernel(kCPU, truth_kernel<false>);
  ops::max_dim.set_kernel(kCPU, select_kernel<true>);
  ops::min_dim.set_kernel(kCPU, select_kernel<false>);
  ops::argmax.set_kernel(kCPU, locate_kernel<true>);
  ops::argmin.set_kernel(kCPU, locate_kernel<false>);
  ops::check_range.set_kernel(kCPU, check_range_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
