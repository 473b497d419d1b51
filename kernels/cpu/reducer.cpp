#include "kernels/cpu/reducer.h"

#include <wick/core/parallel.h>
#include <wick/dispatch/operator.h>

#include <algorithm>

#include "kernels/cpu/reduction_plan.h"
#include "kernels/cpu/scratch.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu {
namespace {

using Tile = ReductionPlan::Tile;
using Totals = Reducer::Totals;

constexpr int64_t kMaxWidth = ReductionPlan::kMaxTileWidth;
// The lanes in the widest vector, which holds bytes.
constexpr int64_t kMostLanes = 64;
// Terms that are strided or of another dtype pass through a buffer of this many, which fits the first-level cache.
constexpr int64_t kStagedTerms = 4096;
// This many narrow rows, laid end to end, fill whole vectors of float32.
constexpr int64_t kFold = 16;

using Convert = void (*)(const void* from, int64_t from_stride, void* to, int64_t to_stride, int64_t count);

template <class From, class To>
void convert(const void* from, int64_t from_stride, void* to, int64_t to_stride, int64_t count) {
  const auto* source = static_cast<const From*>(from);
  auto* target = static_cast<To*>(to);
  const auto cast = [](Widened<From> value) { return static_cast<To>(static_cast<Widened<To>>(value)); };
  if (from_stride == 1 && to_stride == 1) {
    for (int64_t i = 0; i < count; ++i) target[i] = cast(source[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) target[i * to_stride] = cast(source[i * from_stride]);
  }
}

Convert converter(ScalarType from, ScalarType to) {
  return visit_dtype(from, [to]<class From> {
    return visit_dtype(to, []<class To>() -> Convert {
      if constexpr (std::is_integral_v<From> == std::is_integral_v<To>) return convert<From, To>;
      return nullptr;
    });
  });
}

/// Room for the totals of one tile.
struct Tally {
  alignas(64) std::array<std::byte, kMaxWidth * sizeof(double)> values;
  std::array<int64_t, kMaxWidth> indices;
};

class Traversal {
 public:
  Traversal(const Reducer& reducer, const Tensor& self, IntArrayRef dims, const Tensor& values, const Tensor& indices,
            int64_t divisor)
      : reducer_(reducer),
        plan_(self.spec(), dims),
        input_(static_cast<const std::byte*>(self.data_ptr())),
        input_size_(self.element_size()),
        values_(values),
        indices_(indices),
        divisor_(divisor),
        stage_(converter(self.scalar_type(), reducer.term_type())),
        staged_((self.scalar_type() == kBool ? kByte : self.scalar_type()) != reducer.term_type() ||
                (plan_.along_terms() ? plan_.term_stride() : plan_.column_stride()) != 1) {}

  void run() const {
    trace_algorithm(plan_.along_terms() ? "rows" : "columns");
    if (plan_.part_count() > 1) return run_in_parts();
    parallel_for(0, plan_.tile_count(), plan_.grain(), [this](int64_t first, int64_t last) {
      Tally tally;
      for (int64_t index = first; index < last; ++index) {
        const Tile tile = plan_.tile(index);
        accumulate(totals_in(tally), tile, 0);
        finish(totals_in(tally), tile);
      }
    });
  }

 private:
  void run_in_parts() const {
    const int64_t tiles = plan_.tile_count();
    const Scratch<Tally> tallies(tiles * plan_.part_count());
    parallel_for(0, tiles * plan_.part_count(), 1, [&](int64_t first, int64_t last) {
      for (int64_t job = first; job < last; ++job) {
        accumulate(totals_in(tallies[job]), plan_.tile(job % tiles), job / tiles);
      }
    });
    for (int64_t index = 0; index < tiles; ++index) {
      const Tile tile = plan_.tile(index);
      for (int64_t part = 1; part < plan_.part_count(); ++part) {
        reducer_.merge(totals_in(tallies[index]), totals_in(tallies[(part * tiles) + index]), tile.width);
      }
      finish(totals_in(tallies[index]), tile);
    }
  }

  Totals totals_in(Tally& tally) const {
    return {tally.values.data(), indices_.defined() ? tally.indices.data() : nullptr};
  }

  Totals advanced(Totals totals, int64_t count) const {
    return {static_cast<std::byte*>(totals.values) + (count * elementSize(reducer_.total_type())),
            totals.indices == nullptr ? nullptr : totals.indices + count};
  }

  void accumulate(Totals totals, const Tile& tile, int64_t part) const {
    reducer_.start(totals, round_up(tile.width, kMostLanes));
    plan_.for_each_run(tile, part, [&](const ReductionPlan::Run& run) {
      const std::byte* terms = input_ + (run.offset * input_size_);
      if (plan_.along_terms())
        return take_rows(totals, {terms, tile.width, run.length, plan_.column_stride(), run.first});
      Reducer::Block block{terms, run.length, tile.width, plan_.term_stride(), run.first};
      if (is_worth_folding(block)) take_folded(totals, block);
      take_columns(totals, block);
    });
  }

  void take_rows(Totals totals, const Reducer::Block& block) const {
    if (!staged_) return reducer_.take_rows(totals, block);
    const int64_t step = plan_.term_stride();
    for_each_staged(block, step, [&](const Reducer::Block& staged, int64_t row, int64_t column) {
      reducer_.take_rows(advanced(totals, row),
                         {staged.terms, staged.rows, staged.columns, staged.stride, block.first + column});
    });
  }

  void take_columns(Totals totals, const Reducer::Block& block) const {
    if (!staged_) return reducer_.take_columns(totals, block);
    const int64_t step = plan_.column_stride();
    for_each_staged(block, step, [&](const Reducer::Block& staged, int64_t row, int64_t /*column*/) {
      reducer_.take_columns(totals, {staged.terms, staged.rows, staged.columns, staged.stride, block.first + row});
    });
  }

  /// Converts a block whose columns are `step` apart, piece by piece, and calls `take(piece, row, column)` on each.
  void for_each_staged(const Reducer::Block& block, int64_t step,
                       FunctionRef<void(const Reducer::Block&, int64_t, int64_t)> take) const {
    alignas(64) std::array<std::byte, kStagedTerms * sizeof(double)> buffer;
    const auto term_size = static_cast<int64_t>(elementSize(reducer_.term_type()));
    const int64_t most_rows = std::max<int64_t>(kStagedTerms / block.columns, 1);
    for (int64_t row = 0; row < block.rows; row += most_rows) {
      const int64_t rows = std::min(most_rows, block.rows - row);
      for (int64_t column = 0; column < block.columns; column += kStagedTerms) {
        const int64_t columns = std::min(kStagedTerms, block.columns - column);
        for (int64_t i = 0; i < rows; ++i) {
          const int64_t offset = ((row + i) * block.stride) + (column * step);
          stage_(static_cast<const std::byte*>(block.terms) + (offset * input_size_), step,
                 buffer.data() + (i * columns * term_size), 1, columns);
        }
        take({buffer.data(), rows, columns, columns, 0}, row, column);
      }
    }
  }

  bool is_worth_folding(const Reducer::Block& block) const {
    return !indices_.defined() && block.columns * kFold <= kMaxWidth && block.rows >= kFold * kFold &&
           block.stride == block.columns * plan_.column_stride();
  }

  /// Reads narrow rows that follow each other as fewer, longer ones, and leaves the rows that remain in `block`.
  void take_folded(Totals totals, Reducer::Block& block) const {
    Tally tally;
    const Totals folded = totals_in(tally);
    reducer_.start(folded, round_up(block.columns * kFold, kMostLanes));
    take_columns(folded, {block.terms, block.rows / kFold, block.columns * kFold, block.stride * kFold, 0});
    for (int64_t i = 0; i < kFold; ++i) reducer_.merge(totals, advanced(folded, i * block.columns), block.columns);
    const int64_t taken = block.rows / kFold * kFold;
    block.terms = static_cast<const std::byte*>(block.terms) + (taken * block.stride * input_size_);
    block.rows -= taken;
  }

  void finish(Totals totals, const Tile& tile) const {
    if (divisor_ != 1) {
      auto* sums = static_cast<double*>(totals.values);
      for (int64_t i = 0; i < tile.width; ++i) sums[i] /= static_cast<double>(divisor_);
    }
    const auto write = [&](const Tensor& out, const void* from, ScalarType type) {
      if (!out.defined()) return;
      void* to = static_cast<std::byte*>(out.data_ptr()) + (tile.output_offset * out.element_size());
      converter(type, out.scalar_type())(from, 1, to, plan_.output_stride(), tile.width);
    };
    write(values_, totals.values, reducer_.total_type());
    write(indices_, totals.indices, kLong);
  }

  const Reducer& reducer_;
  ReductionPlan plan_;
  const std::byte* input_;
  int64_t input_size_;
  const Tensor& values_;
  const Tensor& indices_;
  int64_t divisor_;
  Convert stage_;
  bool staged_;
};

}  // namespace

void reduce(const Reducer& reducer, const Tensor& self, IntArrayRef dims, const Tensor& values, const Tensor& indices,
            int64_t divisor) {
  Traversal(reducer, self, dims, values, indices, divisor).run();
}

}  // namespace wick::cpu
