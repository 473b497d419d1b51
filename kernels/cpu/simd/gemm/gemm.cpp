#include "kernels/cpu/simd/gemm/gemm.h"

#include <optional>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/gemm/dots.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/gemm/tile.h"
#include "kernels/cpu/work.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// A tile's rows of A, at this depth, stay in the first-level cache while the panels of B pass by.
constexpr int64_t kBlockDepth = 512;
// The rows of A that are packed at a time, where A is packed: whole tiles and whole cache lines.
constexpr int64_t kBlockRows = 8 * kTileRows;
// Up to this many rows or columns, each element of the larger operand is used too seldom to repay packing it.
constexpr int64_t kSkinny = 2 * kTileRows;
// The rows of a large B that are read side by side in place: no more streams than a prefetcher follows.
constexpr int64_t kStreamedDepth = 16;
// An operand that spans no more than the first-level cache is as quick to read in place as packed.
constexpr int64_t kSmallBytes = 32 * 1024;

enum class Algorithm { Dots, InPlace, Packed };

/// One product of the batch, or a part of one.
template <class In>
struct Part {
  using T = Widened<In>;

  int64_t rows;
  int64_t columns;
  int64_t depth;
  StridedMatrix<const In> a;
  StridedMatrix<const In> b;
  StridedMatrix<T> out;
  StridedMatrix<const T> addend;
  T alpha;

  Part region(Span row_span, Span column_span) const {
    const int64_t row = row_span.first;
    const int64_t column = column_span.first;
    return {row_span.count,
            column_span.count,
            depth,
            a.from(row, 0),
            b.from(0, column),
            out.from(row, column),
            addend.data ? addend.from(row, column) : addend,
            alpha};
  }

  Part transposed() const {
    return {columns, rows, depth, b.transposed(), a.transposed(), out.transposed(), addend.transposed(), alpha};
  }

  bool is_small(int64_t depth_stride) const { return depth_stride * int64_t{sizeof(In)} <= kSmallBytes / depth; }
};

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

template <class In>
Algorithm choose_algorithm(const Part<In>& part) {
  if (!std::is_floating_point_v<In>) return Algorithm::Packed;
  const bool along_depth = part.a.column_stride == 1 && part.b.row_stride == 1;
  const int64_t narrow = std::min(part.rows, part.columns);
  // Each dot product ends in a sum across lanes, which only a long one repays.
  if (along_depth && narrow <= kSkinny && part.depth >= narrow * kLanes<Widened<In>>) return Algorithm::Dots;
  const bool whole_vectors = part.b.column_stride == 1 && part.columns >= kLanes<Widened<In>>;
  if (whole_vectors && (part.rows <= kSkinny || part.is_small(part.b.row_stride))) return Algorithm::InPlace;
  return Algorithm::Packed;
}

template <class T>
void multiply_by_dots(const Part<T>& part) {
  if (part.rows > part.columns) return multiply_by_dots(part.transposed());
  for_each_dot<T>(
      part.rows, part.columns, part.depth, [&](int64_t i) { return part.a.at(i, 0); },
      [&](int64_t j) { return part.b.at(0, j); },
      [&](int64_t i, int64_t j, T sum) {
        *part.out.at(i, j) = (part.alpha * sum) + (part.addend.data ? *part.addend.at(i, j) : 0);
      });
}

/// Multiplies all rows of A by one block of B after another.
template <class In>
class RowSweep {
  using T = Widened<In>;

 public:
  /// The blocks have at most `depth` rows, which lie `b_stride` apart.
  RowSweep(const Part<In>& part, int64_t depth, int64_t b_stride) : part_(part) {
    const bool in_place = part.a.column_stride == 1 || part.rows == 1 || part.is_small(part.a.column_stride);
    if (!std::is_floating_point_v<In> || !in_place) {
      const int64_t stride = odd_lines(depth);
      packed_ = {buffer_.emplace(std::min(part.rows, kBlockRows) * stride).data(), stride};
    }
    list_offsets(a_rows_.data(), std::min(part.rows, kBlockRows), buffer_ ? packed_.row_stride : part.a.row_stride);
    const int64_t a_stride = buffer_ ? 1 : part.a.column_stride;
    lists_b_ = b_stride != kPanelWidth<T>;
    lists_a_ = lists_b_ || a_stride != 1;
    if (lists_a_) list_offsets(a_steps_.data(), depth, a_stride);
    if (lists_b_) list_offsets(b_steps_.data(), depth, b_stride);
    list_offsets(out_rows_.data(), std::min(part.rows, kBlockRows), part.out.row_stride);
  }

  void multiply(const T* b, int64_t panel_stride, Span steps, Span columns) const {
    for (const Span rows : Spans(part_.rows, kBlockRows)) {
      const Part<In> region = part_.region(rows, columns);
      multiply_block<T>({.rows = rows.count,
                         .columns = columns.count,
                         .depth = steps.count,
                         .a = read_a(rows, steps),
                         .a_rows = a_rows_.data(),
                         .a_steps = lists_a_ ? a_steps_.data() : nullptr,
                         .b = b,
                         .b_steps = lists_b_ ? b_steps_.data() : nullptr,
                         .panel_stride = panel_stride,
                         .out = region.out.data,
                         .out_rows = out_rows_.data(),
                         .alpha = region.alpha,
                         .column_bias = region.addend.data,
                         .accumulates = steps.first > 0 || region.addend.data == region.out.data});
    }
  }

 private:
  const T* read_a(Span rows, Span steps) const {
    if constexpr (std::is_floating_point_v<In>) {
      if (!buffer_) return part_.a.at(rows.first, steps.first);
    }
    copy_matrix(part_.a.from(rows.first, steps.first), packed_, rows.count, steps.count);
    return packed_.data;
  }

  const Part<In>& part_;
  std::optional<Scratch<T>> buffer_;
  StridedMatrix<T> packed_;
  bool lists_a_;
  bool lists_b_;
  std::array<int64_t, kBlockRows> a_rows_;
  std::array<int64_t, kBlockRows> out_rows_;
  std::array<int64_t, kBlockDepth> a_steps_;
  std::array<int64_t, kBlockDepth> b_steps_;
};

template <class In>
void multiply_packed(const Part<In>& part) {
  using T = Widened<In>;
  const int64_t depth = even_size(part.depth, kBlockDepth);
  const int64_t panel_size = depth * kPanelWidth<T>;
  const int64_t room = part.rows <= kSkinny ? 1 : cache_block_bytes() / (panel_size * int64_t{sizeof(T)});
  const int64_t panels = even_size(ceil_div(part.columns, kPanelWidth<T>), room);
  const Scratch<T> packed(panels * panel_size);
  const RowSweep<In> sweep(part, depth, kPanelWidth<T>);
  for (const Span columns : Spans(part.columns, panels * kPanelWidth<T>)) {
    for (const Span steps : Spans(part.depth, depth)) {
      for (const Span panel : Spans(columns.count, kPanelWidth<T>)) {
        pack_panel(part.b.from(steps.first, columns.first + panel.first), &packed[panel.first * depth], steps.count,
                   panel.count);
      }
      sweep.multiply(packed.data(), panel_size, steps, columns);
    }
  }
}

/// Reads B where it lies, but for the columns after its last whole vector.
template <class T>
void multiply_in_place(const Part<T>& part) {
  const int64_t whole = part.columns - (part.columns % kLanes<T>);
  const bool one_stream = part.b.row_stride <= kPanelWidth<T> || part.is_small(part.b.row_stride);
  const int64_t depth = even_size(part.depth, one_stream ? kBlockDepth : kStreamedDepth);
  const RowSweep<T> sweep(part, depth, part.b.row_stride);
  for (const Span steps : Spans(part.depth, depth)) {
    sweep.multiply(part.b.at(steps.first, 0), kPanelWidth<T>, steps, {0, whole});
  }
  if (whole < part.columns) multiply_packed(part.region({0, part.rows}, {whole, part.columns - whole}));
}

template <class In>
void multiply(const Part<In>& part, Algorithm algorithm) {
  if (part.rows == 0 || part.columns == 0) return;
  if constexpr (std::is_floating_point_v<In>) {
    if (algorithm == Algorithm::Dots) return multiply_by_dots(part);
    if (algorithm == Algorithm::InPlace) return multiply_in_place(part);
  }
  multiply_packed(part);
}

/// Of the grids with `parts` cells, the rows of the one whose cells read the least. A column of B counts double,
/// because each cell packs its own.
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
  const int64_t parts = parts_to_balance(count, threads);
  const int64_t down = grid_rows(parts, first.rows, first.columns, kWidth);
  const int64_t across = parts / down;
  share_out(count * parts, threads, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const int64_t cell = item % parts;
      const Span rows = share_of(first.rows, cell / across, down, 1);
      const Span columns = share_of(first.columns, cell % across, across, kWidth);
      multiply(part_at(product, data, item / parts).region(rows, columns), algorithm);
    }
  });
  if (algorithm == Algorithm::Dots) return "dot products";
  return algorithm == Algorithm::InPlace ? "tiles in place" : "packed tiles";
}

template std::string_view gemm(const MatrixProduct&, const GemmData<float>&);
template std::string_view gemm(const MatrixProduct&, const GemmData<double>&);
template std::string_view gemm(const MatrixProduct&, const GemmData<Half>&);
template std::string_view gemm(const MatrixProduct&, const GemmData<BFloat16>&);

}  // namespace wick::cpu::WICK_SIMD
