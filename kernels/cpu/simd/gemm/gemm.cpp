#include "kernels/cpu/simd/gemm/gemm.h"

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/gemm/small.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// Up to this many rows, transposing them and their results costs less than transposing B.
constexpr int64_t kFewRows = 256;
// A thread that streams this many rows of B for each row of A hardly notices that the sums are then merged.
constexpr int64_t kStreamedRows = 64;

std::string_view name_of(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::Dots:
      return "dot products";
    case Algorithm::SumsOfRows:
      return "sums of rows";
    case Algorithm::Swapped:
      return "tiles of the transpose";
    case Algorithm::InPlace:
      return "tiles in place";
    default:
      return "packed tiles";
  }
}

template <class In>
Part<In> part_at(const MatrixProduct& product, const GemmData<In>& data, int64_t position) {
  Widened<In>* const out = data.out + (position * product.rows * product.columns);
  const bool accumulates = data.addend == data.out;
  const Part<In> part{product.rows,
                      product.columns,
                      product.depth,
                      {data.a + product.offset_of(product.a, position), product.a.row_stride, product.a.column_stride},
                      {data.b + product.offset_of(product.b, position), product.b.row_stride, product.b.column_stride},
                      {out, product.columns},
                      {accumulates ? out : data.addend, accumulates ? product.columns : 0},
                      data.alpha};
  // A single column would leave all lanes but one idle. As a row it fills them, and it lies in memory the same way.
  return part.columns == 1 ? part.transposed() : part;
}

/// Whether the transposed product fills its lanes, and has less to transpose and no addend but a bias.
template <class In>
bool repays_swapping(const Part<In>& part) {
  constexpr int64_t kWidth = kLanes<Widened<In>>;
  const bool fills_lanes = 8 * part.rows >= 7 * round_up(part.rows, kWidth) || part.rows <= 2 * kWidth;
  const bool adds_a_bias_at_most = !part.addend.data || (part.addend.row_stride == 0 && part.alpha == 1);
  return fills_lanes && adds_a_bias_at_most && part.rows <= std::min({kFewRows, part.depth / 2, part.columns / 2});
}

/// docs/performance.md states this rule for users.
template <class In>
Algorithm choose_algorithm(const Part<In>& part) {
  constexpr int64_t kWidth = kLanes<Widened<In>>;
  if (part.a.column_stride == 1 && part.b.row_stride == 1) {
    const int64_t narrow = std::min(part.rows, part.columns);
    // Each dot product ends in a sum across lanes, whose cost is small only if the product is long.
    if (narrow <= std::max(kSkinny, kWidth) && part.depth >= narrow * kWidth) return Algorithm::Dots;
    if (repays_swapping(part)) return Algorithm::Swapped;
  }
  if (part.b.column_stride != 1 || part.columns < kWidth) return Algorithm::Packed;
  // Tiles cannot widen, and are slower to stream a large B.
  if (std::is_floating_point_v<In> && part.is_small(part.b.row_stride)) return Algorithm::InPlace;
  if (part.rows <= kSkinny) return Algorithm::SumsOfRows;
  return Algorithm::Packed;
}

/// Gives each thread a part of every sum, so that no two read the same memory. For a result much smaller than B.
template <class In>
void multiply_in_shares_of_depth(const Part<In>& part, Algorithm algorithm, int64_t threads) {
  using T = Widened<In>;
  const int64_t size = round_up(part.rows * part.columns, kLineFloats);
  const Scratch<T> sums(threads * size);
  share_out(threads, threads, [&](int64_t first, int64_t last) {
    for (int64_t share = first; share < last; ++share) {
      const Part<In> terms = part.terms(share_of(part.depth, share, threads, kLineFloats), &sums[share * size]);
      if constexpr (std::is_floating_point_v<In>) {
        if (is_small_product(terms)) {
          multiply_small(terms, 1, {});
          continue;
        }
      }
      multiply(terms, algorithm);
    }
  });
  const auto merge = [&](int64_t first, int64_t last) {
    for (int64_t i = 0; i < part.rows; ++i) {
      T* const row = &sums[i * part.columns];
      for (int64_t share = 1; share < threads; ++share) {
        for (int64_t j = first; j < last; ++j) row[j] += row[(share * size) + j];
      }
      for (int64_t j = first; j < last && part.addend.data; ++j) row[j] += *part.addend.at(i, j);
      copy_matrix<T>({row + first, part.columns}, part.out.from(i, first), 1, last - first);
    }
  };
  constexpr int64_t kSumsPerThread = 8192;
  parallel_for(0, part.columns, ceil_div(kSumsPerThread, part.rows * threads), merge);
}

/// Shares out the rows of one small product, or the products of a batch.
template <class T>
void multiply_small_batch(const MatrixProduct& product, const GemmData<T>& data, const Part<T>& first,
                          int64_t threads) {
  const int64_t count = product.batch_count();
  if (count == 1) {
    return share_out(first.rows, threads, [&](int64_t begin, int64_t end) {
      multiply_small(first.region({begin, end - begin}, {0, first.columns}), 1, {});
      if (data.finish) (*data.finish)({begin, end - begin}, {0, first.columns});
    });
  }
  BatchSteps steps{product.a.batch_strides.back(), product.b.batch_strides.back(), product.rows * product.columns};
  if (product.columns == 1) std::swap(steps.a, steps.b);
  share_out(count, threads, [&](int64_t begin, int64_t end) {
    // The steps are even within the innermost dimension of the batch.
    for (int64_t position = begin, run = 0; position < end; position += run) {
      run = std::min(end - position, product.batch.back() - (position % product.batch.back()));
      multiply_small(part_at(product, data, position), run, steps);
    }
    if (data.finish) (*data.finish)({begin * first.rows, (end - begin) * first.rows}, {0, first.columns});
  });
}

/// Among the ways to divide the result into a grid of `parts` cells, returns the row count of the one whose cells read
/// the least memory. A column of B counts double, because each cell packs its own copy.
int64_t grid_rows(int64_t parts, int64_t rows, int64_t columns, int64_t lanes) {
  const auto cost = [&](int64_t down) {
    const int64_t height = ceil_div(rows, down);
    const int64_t width = round_up(ceil_div(columns, parts / down), lanes);
    return (height * width / lanes) + height + (2 * width);
  };
  int64_t best = 1;
  for (int64_t down = 2; down <= parts; ++down) {
    if (parts % down == 0 && cost(down) < cost(best)) best = down;
  }
  return best;
}

}  // namespace

template <class In>
std::string_view gemm(const MatrixProduct& product, const GemmData<In>& data) {
  constexpr int64_t kWidth = kLanes<Widened<In>>;
  const Part<In> first = part_at(product, data, 0);
  const Algorithm algorithm = choose_algorithm(first);
  const int64_t count = product.batch_count();
  const int64_t threads =
      threads_for({count, std::max<int64_t>(first.rows, kTileRows), ceil_div(first.columns, kWidth), first.depth});
  if constexpr (std::is_floating_point_v<In>) {
    if (is_small_product(first) && (count > 1 || threads == 1 || !first.has_long_sums(threads))) {
      multiply_small_batch(product, data, first,
                           threads_for({count, first.rows, ceil_div(first.depth, kWidth) + kTileRows}));
      return "small products";
    }
  }
  if (count == 1 && threads == 1) {
    multiply(first, algorithm);
    if (data.finish) (*data.finish)({0, first.rows}, {0, first.columns});
    return name_of(algorithm);
  }
  const bool shares_rows_of_b =
      algorithm == Algorithm::SumsOfRows && first.depth / threads >= kStreamedRows * first.rows;
  if (count == 1 && (shares_rows_of_b || first.has_long_sums(threads))) {
    multiply_in_shares_of_depth(first, algorithm, threads);
    if (data.finish) (*data.finish)({0, first.rows}, {0, first.columns});
    return "long sums shared among threads";
  }
  const int64_t parts = parts_to_balance(count, threads);
  const int64_t down = grid_rows(parts, first.rows, first.columns, kWidth);
  const int64_t across = parts / down;
  share_out(count * parts, threads, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const int64_t cell = item % parts;
      const Span rows = share_of(first.rows, cell / across, down, 1);
      const Span columns = share_of(first.columns, cell % across, across, kWidth);
      multiply(part_at(product, data, item / parts).region(rows, columns), algorithm);
      if (data.finish) (*data.finish)({(item / parts * first.rows) + rows.first, rows.count}, columns);
    }
  });
  return name_of(algorithm);
}

template std::string_view gemm(const MatrixProduct&, const GemmData<float>&);
template std::string_view gemm(const MatrixProduct&, const GemmData<double>&);
template std::string_view gemm(const MatrixProduct&, const GemmData<Half>&);
template std::string_view gemm(const MatrixProduct&, const GemmData<BFloat16>&);

}  // namespace wick::cpu::WICK_SIMD
