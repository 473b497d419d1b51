#include "kernels/cpu/simd/gemm/pairs.h"

#include <optional>

#include "kernels/cpu/extensions.h"
#include "kernels/cpu/scratch.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// The terms, and the columns of B, that are paired at a time when they must be copied.
constexpr int64_t kPairedDepth = 4 * kBlockDepth;
constexpr int64_t kPairedColumns = 1024;

HWY_INLINE void join_rows(const BFloat16* even, const BFloat16* odd, int64_t stride, float* to, int64_t count) {
  for (int64_t j = 0; j < count; ++j)
    to[j] = __builtin_bit_cast(float, even[j * stride].x | (odd ? uint32_t{odd[j * stride].x} << 16 : 0));
}

/// A matrix [depth, columns] as pairs of its rows. An odd depth ends in a zero.
class PairedMatrix {
 public:
  PairedMatrix(StridedMatrix<const BFloat16> from, int64_t depth, int64_t columns) {
    if (from.row_stride == 1 && depth % 2 == 0 && from.column_stride % 2 == 0 &&
        reinterpret_cast<uintptr_t>(from.data) % sizeof(float) == 0) {
      pairs_ = {reinterpret_cast<const float*>(from.data), 1, from.column_stride / 2};
      return;
    }
    const StridedMatrix<float> to{copy_.emplace(ceil_div(depth, 2) * odd_lines(columns)).data(), odd_lines(columns)};
    for (int64_t k = 0; k < depth; k += 2) {
      if (k + 1 < depth && from.column_stride == 1) {
        join_rows(from.at(k, 0), from.at(k + 1, 0), 1, to.at(k / 2, 0), columns);
      } else {
        join_rows(from.at(k, 0), k + 1 < depth ? from.at(k + 1, 0) : nullptr, from.column_stride, to.at(k / 2, 0),
                  columns);
      }
    }
    pairs_ = {to.data, to.row_stride};
  }

  StridedMatrix<const float> pairs() const { return pairs_; }

 private:
  std::optional<Scratch<float>> copy_;
  StridedMatrix<const float> pairs_;
};

}  // namespace

bool repays_pairs(const Part<BFloat16>& part) {
  constexpr int64_t kLeastSide = 16;
  return kHasPairTiles && may_use(Extension::Avx512Bf16) &&
         std::min({part.rows, part.columns, part.depth}) >= kLeastSide;
}

void multiply_in_pairs(const Part<BFloat16>& part, Algorithm algorithm) {
  // The swapped product cannot add to its result, so it takes all terms at once.
  const int64_t depth = algorithm == Algorithm::Swapped ? part.depth : round_up(even_size(part.depth, kPairedDepth), 2);
  for (const Span steps : Spans(part.depth, depth)) {
    const PairedMatrix a(part.a.from(0, steps.first).transposed(), steps.count, part.rows);
    for (const Span columns :
         Spans(part.columns, round_up(even_size(part.columns, kPairedColumns), kPanelWidth<float>))) {
      const Part<BFloat16> region = part.region({0, part.rows}, columns);
      const PairedMatrix b(region.b.from(steps.first, 0), steps.count, columns.count);
      const StridedMatrix<const float> sums{region.out.data, region.out.row_stride, region.out.column_stride};
      multiply(Part<float>{part.rows, columns.count, ceil_div(steps.count, 2), a.pairs().transposed(), b.pairs(),
                           region.out, steps.first == 0 ? region.addend : sums, part.alpha, /*has_pairs=*/true},
               algorithm);
    }
  }
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
