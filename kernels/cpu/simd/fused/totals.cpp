#include "kernels/cpu/simd/fused/totals.h"

#include "kernels/cpu/simd/sweep.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
void add_rows(const Block& totals, const Block& terms, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    auto* const sums = reinterpret_cast<double*>(totals.row(row));
    const auto* const values = reinterpret_cast<const T*>(terms.row(row));
    if (totals.column_stride == 0 && columns >= kLanes<T>) {
      *sums += sum_grid<T>({1, columns}, [values](auto lanes) { return lanes.load(values); })[0];
    } else if (totals.column_stride == 1) {
      for (int64_t i = 0; i < columns; ++i) sums[i] += values[i];
    } else {
      for (int64_t i = 0; i < columns; ++i) sums[i * totals.column_stride] += values[i];
    }
  }
}

}  // namespace

void add_to_totals(const Block& totals, const Block& terms, int64_t rows, int64_t columns) {
  (terms.dtype == kFloat ? add_rows<float> : add_rows<double>)(totals, terms, rows, columns);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
