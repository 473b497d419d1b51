#include "kernels/cpu/simd/gemm/part.h"

#include <optional>
#include <utility>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/gemm/few_rows.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/gemm/pairs.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// The rows of A that one call of the micro-kernel takes: whole tiles and whole cache lines.
constexpr int64_t kBlockRows = 8 * kTileRows;
// The elements that a thread keeps packed for all of a product: about its share of the third-level cache.
constexpr int64_t kMostPackedWhole = 1 << 20;

/// Calls `multiply` with rows of A that are contiguous and widened.
template <class In>
void multiply_few_rows(const Part<In>& part, void (*multiply)(const Part<In, Widened<In>>&)) {
  using T = Widened<In>;
  if constexpr (std::is_floating_point_v<In>) {
    if (part.a.column_stride == 1) return multiply(part);
  }
  const int64_t stride = odd_lines(part.depth);
  const Scratch<T> rows(checked_mul(part.rows, stride));
  copy_matrix<In>(part.a, {rows.data(), stride}, part.rows, part.depth);
  multiply({part.rows, part.columns, part.depth, {rows.data(), stride}, part.b, part.out, part.addend, part.alpha});
}

/// Multiplies rows of A by one block of B after another.
template <class In>
class RowSweep {
  using T = Widened<In>;

 public:
  /// A is read with the strides of `a`. The blocks of B have at most `depth` rows, which lie `b_stride` apart.
  RowSweep(const Part<In>& part, StridedMatrix<const T> a, int64_t depth, int64_t b_stride)
      : part_(part), a_(a), lists_b_(b_stride != kPanelWidth<T>), lists_a_(lists_b_ || a.column_stride != 1) {
    list_offsets(a_rows_.data(), std::min(part.rows, kBlockRows), a.row_stride);
    if (lists_a_) list_offsets(a_steps_.data(), depth, a.column_stride);
    if (lists_b_) list_offsets(b_steps_.data(), depth, b_stride);
    list_offsets(out_rows_.data(), std::min(part.rows, kBlockRows), part.out.row_stride);
  }

  /// `a` and `b` point at the first elements of those spans. `next_b` is the block that will be packed next.
  void multiply(const T* a, const T* b, int64_t panel_stride, Span rows, Span steps, Span columns,
                Upcoming<T> next_b = {}) const {
    for (const Span block : Spans(rows.count, kBlockRows)) {
      const bool is_last_whole = block.end() + kBlockRows > rows.count;
      const Part<In> region = part_.region({rows.first + block.first, block.count}, columns);
      const bool has_row_bias = region.addend.column_stride == 0;
      multiply_block<T>(
          {.rows = block.count,
           .columns = columns.count,
           .depth = steps.count,
           .a = a + (block.first * a_.row_stride),
           .a_rows = a_rows_.data(),
           .a_steps = lists_a_ ? a_steps_.data() : nullptr,
           .b = b,
           .b_steps = lists_b_ ? b_steps_.data() : nullptr,
           .panel_stride = panel_stride,
           .out = region.out.data,
           .out_rows = out_rows_.data(),
           .alpha = region.alpha,
           .row_bias = has_row_bias ? region.addend.data : nullptr,
           .column_bias = has_row_bias ? nullptr : region.addend.data,
           .accumulates = steps.first > 0 || region.addend.data == region.out.data,
           .upcoming = is_last_whole && next_b.size() > 0
                           ? std::exchange(next_b, {})
                           : rows_of_a(a, within({0, rows.count}, {block.end() % rows.count, kBlockRows}), steps.count),
           .has_pairs = part_.has_pairs});
    }
  }

 private:
  Upcoming<T> rows_of_a(const T* a, Span rows, int64_t depth) const {
    if (rows.count == 0 || a_.column_stride != 1) return {};
    if (a_.row_stride > depth + (2 * kLineFloats))
      return {a, depth, rows.count, a_.row_stride, rows.first * a_.row_stride};
    return {a + (rows.first * a_.row_stride), ((rows.count - 1) * a_.row_stride) + depth};
  }

  const Part<In>& part_;
  StridedMatrix<const T> a_;
  bool lists_b_;
  bool lists_a_;
  std::array<int64_t, kBlockRows> a_rows_;
  std::array<int64_t, kBlockRows> out_rows_;
  std::array<int64_t, kBlockDepth> a_steps_;
  std::array<int64_t, kBlockDepth> b_steps_;
};

/// Supplies a `RowSweep` with slabs of A, either in place or packed.
template <class In>
class Slabs {
  using T = Widened<In>;

 public:
  /// Each slab has at most `depth` columns, and will be read that many times.
  Slabs(const Part<In>& part, int64_t depth, int64_t readings) : source_(part.a), rows_(part.rows) {
    if constexpr (std::is_floating_point_v<In>) {
      layout_ = part.a;
      if (part.a.column_stride == 1 || (!part.has_pairs && (part.rows == 1 || part.is_small(part.a.column_stride))))
        return;
    }
    // B is packed anew for each slab, unless it is one block. Then slabs may as well stay in cache.
    rows_ = even_size(part.rows, kBlockRows * (readings > 1 ? 16 : 2));
    layout_ = {buffer_.emplace(rows_ * odd_lines(depth)).data(), odd_lines(depth)};
  }

  int64_t rows() const { return rows_; }
  StridedMatrix<const T> layout() const { return layout_; }

  const T* read(Span rows, Span steps) const {
    if (!buffer_) return layout_.at(rows.first, steps.first);
    copy_matrix<In>(source_.from(rows.first, steps.first), {buffer_->data(), layout_.row_stride}, rows.count,
                    steps.count);
    return layout_.data;
  }

 private:
  StridedMatrix<const In> source_;
  int64_t rows_;
  std::optional<Scratch<T>> buffer_;
  StridedMatrix<const T> layout_;
};

/// All of B in panels, one block of its rows after another, for a B that several products share.
template <class In>
class PackedWhole {
  using T = Widened<In>;

 public:
  explicit PackedWhole(const Part<In>& part)
      : width_(round_up(part.columns, kPanelWidth<T>)), panels_(checked_mul(part.depth, width_)) {
    for (const Span steps : Spans(part.depth, even_size(part.depth, kBlockDepth)))
      pack_panels(part.b.from(steps.first, 0), &panels_[steps.first * width_], steps.count, part.columns);
  }

  const T* block(Span steps, Span columns) const {
    return &panels_[(steps.first * width_) + (columns.first * steps.count)];
  }

 private:
  int64_t width_;
  Scratch<T> panels_;
};

/// `count` pieces of a matrix's memory, from that offset on. They are only fetched, so they may pass for wider
/// elements.
template <class In>
Upcoming<Widened<In>> upcoming_pieces(const In* data, int64_t length, int64_t count, int64_t stride, int64_t offset) {
  constexpr int64_t kRatio = std::is_floating_point_v<In> ? 1 : 2;
  return {reinterpret_cast<const Widened<In>*>(data), length / kRatio, count, stride / kRatio, offset / kRatio};
}

/// The block of B that is packed after the one in those spans.
template <class In>
Upcoming<Widened<In>> block_after(const Part<In>& part, Span steps, Span columns) {
  const bool wraps = columns.end() == part.columns;
  if (wraps) steps = within({0, part.depth}, {steps.end(), steps.count});
  columns = within({0, part.columns}, {wraps ? 0 : columns.end(), columns.count});
  const auto [data, row_stride, column_stride] = part.b;
  const int64_t offset = (steps.first * row_stride) + (columns.first * column_stride);
  if (column_stride == 1) return upcoming_pieces(data, columns.count, steps.count, row_stride, offset);
  if (row_stride == 1) return upcoming_pieces(data, steps.count, columns.count, column_stride, offset);
  return {};
}

/// Packs B a block at a time, unless it is given all of it packed.
template <class In>
void multiply_packed(const Part<In>& part, const PackedWhole<In>* whole = nullptr) {
  using T = Widened<In>;
  const int64_t depth = even_size(part.depth, kBlockDepth);
  const int64_t room = part.rows <= kSkinny ? 1 : cache_block_bytes() / (depth * kPanelWidth<T> * int64_t{sizeof(T)});
  const int64_t width = even_size(ceil_div(part.columns, kPanelWidth<T>), room) * kPanelWidth<T>;
  const Scratch<T> packed(whole != nullptr ? 0 : depth * width);
  const Slabs<In> slabs(part, depth, ceil_div(part.columns, width));
  const RowSweep<In> sweep(part, slabs.layout(), depth, kPanelWidth<T>);
  for (const Span steps : Spans(part.depth, depth)) {
    for (const Span rows : Spans(part.rows, slabs.rows())) {
      const T* const a = slabs.read(rows, steps);
      for (const Span columns : Spans(part.columns, width)) {
        if (whole == nullptr && (rows.first == 0 || width < part.columns)) {
          pack_panels(part.b.from(steps.first, columns.first), packed.data(), steps.count, columns.count);
        }
        sweep.multiply(a, whole != nullptr ? whole->block(steps, columns) : packed.data(), steps.count * kPanelWidth<T>,
                       rows, steps, columns, whole != nullptr ? Upcoming<T>() : block_after(part, steps, columns));
      }
    }
  }
}

/// Reads a small B where it lies, but for the columns after its last whole vector.
template <class T>
void multiply_in_place(const Part<T>& part) {
  const int64_t whole = part.columns - (part.columns % kLanes<T>);
  const int64_t depth = even_size(part.depth, kBlockDepth);
  const Slabs<T> slabs(part, depth, 1);
  const RowSweep<T> sweep(part, slabs.layout(), depth, part.b.row_stride);
  for (const Span steps : Spans(part.depth, depth)) {
    for (const Span rows : Spans(part.rows, slabs.rows())) {
      sweep.multiply(slabs.read(rows, steps), part.b.at(steps.first, 0), kPanelWidth<T>, rows, steps, {0, whole});
    }
  }
  if (whole < part.columns) multiply_packed(part.region({0, part.rows}, {whole, part.columns - whole}));
}

/// Computes B^T A^T, in which the columns of B are read where they lie, as the weights of `linear` do.
template <class In>
void multiply_swapped(const Part<In>& part) {
  using T = Widened<In>;
  const int64_t stride = round_up(part.rows, kLanes<T>);
  const int64_t width = even_size(part.columns, cache_block_bytes() / 2 / (stride * int64_t{sizeof(T)}));
  const Scratch<T> sums(width * stride);
  std::optional<PackedWhole<In>> rows;
  if (width < part.columns && part.depth * stride <= kMostPackedWhole) rows.emplace(part.transposed());
  for (const Span columns : Spans(part.columns, width)) {
    Part<In> swapped = part.region({0, part.rows}, columns).transposed();
    const StridedMatrix<T> out = std::exchange(swapped.out, {sums.data(), stride});
    multiply_packed(swapped, rows ? &*rows : nullptr);
    copy_matrix<T>({sums.data(), stride}, out, columns.count, part.rows);
  }
}

}  // namespace

template <class In>
void multiply(const Part<In>& part, Algorithm algorithm) {
  if (part.rows == 0 || part.columns == 0) return;
  if (algorithm == Algorithm::Dots)
    return multiply_few_rows(part.rows > part.columns ? part.transposed() : part, multiply_by_dots<In>);
  if (algorithm == Algorithm::SumsOfRows) return multiply_few_rows(part, multiply_by_sums_of_rows<In>);
  if constexpr (std::is_same_v<In, BFloat16>) {
    if (repays_pairs(part)) return multiply_in_pairs(part, algorithm);
  }
  if (algorithm == Algorithm::Swapped) return multiply_swapped(part);
  if constexpr (std::is_floating_point_v<In>) {
    if (algorithm == Algorithm::InPlace) return multiply_in_place(part);
  }
  multiply_packed(part);
}

template void multiply(const Part<float>&, Algorithm);
template void multiply(const Part<double>&, Algorithm);
template void multiply(const Part<Half>&, Algorithm);
template void multiply(const Part<BFloat16>&, Algorithm);

}  // namespace wick::cpu::WICK_SIMD
