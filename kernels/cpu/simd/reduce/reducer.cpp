#include "kernels/cpu/simd/reduce/reducer.h"

#include <wick/core/parallel.h>
#include <wick/dispatch/operator.h>

#include <algorithm>

#include "kernels/cpu/reduction_plan.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/convert.h"

namespace wick::cpu::WICK_SIMD {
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

/// Room for the totals of one tile.
struct Tally {
  alignas(64) std::array<char, kMaxWidth * sizeof(double)> values;
  std::array<int64_t, kMaxWidth> indices;
};

bool reads_as(ScalarType stored, ScalarType wanted) { return stored == wanted || (stored == kBool && wanted == kByte); }

class Traversal {
 public:
  Traversal(const Reducer& reducer, const Tensor& self, IntArrayRef dims, const Tensor& values, const Tensor& indices,
            int64_t divisor)
      : reducer_(reducer),
        plan_(self.spec(), dims),
        input_(static_cast<const char*>(self.data_ptr())),
        input_type_(self.scalar_type()),
        input_size_(self.element_size()),
        values_(values),
        indices_(indices),
        divisor_(divisor),
        staged_(!reads_as(self.scalar_type(), reducer.term_type()) ||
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
    return {static_cast<char*>(totals.values) + (count * elementSize(reducer_.total_type())),
            totals.indices == nullptr ? nullptr : totals.indices + count};
  }

  void accumulate(Totals totals, const Tile& tile, int64_t part) const {
    reducer_.start(totals, round_up(tile.width, kMostLanes));
    plan_.for_each_run(tile, part, [&](const ReductionPlan::Run& run) {
      const char* terms = input_ + (run.offset * input_size_);
      if (plan_.along_terms())
        return take_rows(totals, {terms, tile.width, run.length, plan_.column_stride(), run.first});
      Reducer::Batch batch{terms, run.length, tile.width, plan_.term_stride(), run.first};
      if (is_worth_folding(batch)) take_folded(totals, batch);
      take_columns(totals, batch);
    });
  }

  void take_rows(Totals totals, const Reducer::Batch& batch) const {
    if (!staged_) return reducer_.take_rows(totals, batch);
    const int64_t step = plan_.term_stride();
    for_each_staged(batch, step, [&](const Reducer::Batch& staged, int64_t row, int64_t column) {
      reducer_.take_rows(advanced(totals, row),
                         {staged.terms, staged.rows, staged.columns, staged.stride, batch.first + column});
    });
  }

  void take_columns(Totals totals, const Reducer::Batch& batch) const {
    if (!staged_) return reducer_.take_columns(totals, batch);
    const int64_t step = plan_.column_stride();
    for_each_staged(batch, step, [&](const Reducer::Batch& staged, int64_t row, int64_t /*column*/) {
      reducer_.take_columns(totals, {staged.terms, staged.rows, staged.columns, staged.stride, batch.first + row});
    });
  }

  /// Converts a batch whose columns are `step` apart, piece by piece, and calls `take(piece, row, column)` on each.
  void for_each_staged(const Reducer::Batch& batch, int64_t step,
                       FunctionRef<void(const Reducer::Batch&, int64_t, int64_t)> take) const {
    alignas(64) std::array<char, kStagedTerms * sizeof(double)> buffer;
    const int64_t most_rows = std::max<int64_t>(kStagedTerms / batch.columns, 1);
    for (int64_t row = 0; row < batch.rows; row += most_rows) {
      const int64_t rows = std::min(most_rows, batch.rows - row);
      for (int64_t column = 0; column < batch.columns; column += kStagedTerms) {
        const int64_t columns = std::min(kStagedTerms, batch.columns - column);
        char* corner = static_cast<char*>(const_cast<void*>(batch.terms)) +
                       (((row * batch.stride) + (column * step)) * input_size_);
        convert({buffer.data(), reducer_.term_type(), 1, columns}, {corner, input_type_, step, batch.stride}, rows,
                columns);
        take({buffer.data(), rows, columns, columns, 0}, row, column);
      }
    }
  }

  bool is_worth_folding(const Reducer::Batch& batch) const {
    return !indices_.defined() && batch.columns * kFold <= kMaxWidth && batch.rows >= kFold * kFold &&
           batch.stride == batch.columns * plan_.column_stride();
  }

  /// Reads narrow rows that follow each other as fewer, longer ones, and leaves the rows that remain in `batch`.
  void take_folded(Totals totals, Reducer::Batch& batch) const {
    Tally tally;
    const Totals folded = totals_in(tally);
    reducer_.start(folded, round_up(batch.columns * kFold, kMostLanes));
    take_columns(folded, {batch.terms, batch.rows / kFold, batch.columns * kFold, batch.stride * kFold, 0});
    for (int64_t i = 0; i < kFold; ++i) reducer_.merge(totals, advanced(folded, i * batch.columns), batch.columns);
    const int64_t taken = batch.rows / kFold * kFold;
    batch.terms = static_cast<const char*>(batch.terms) + (taken * batch.stride * input_size_);
    batch.rows -= taken;
  }

  void finish(Totals totals, const Tile& tile) const {
    if (divisor_ != 1) {
      auto* sums = static_cast<double*>(totals.values);
      for (int64_t i = 0; i < tile.width; ++i) sums[i] /= static_cast<double>(divisor_);
    }
    const auto write = [&](const Tensor& out, void* from, ScalarType type) {
      if (!out.defined()) return;
      char* to = static_cast<char*>(out.data_ptr()) + (tile.output_offset * out.element_size());
      convert({to, out.scalar_type(), plan_.output_stride(), 0}, {static_cast<char*>(from), type, 1, 0}, 1, tile.width);
    };
    write(values_, totals.values, reducer_.total_type());
    write(indices_, totals.indices, kLong);
  }

  const Reducer& reducer_;
  ReductionPlan plan_;
  const char* input_;
  ScalarType input_type_;
  int64_t input_size_;
  const Tensor& values_;
  const Tensor& indices_;
  int64_t divisor_;
  bool staged_;
};

}  // namespace

void reduce(const Reducer& reducer, const Tensor& self, IntArrayRef dims, const Tensor& values, const Tensor& indices,
            int64_t divisor) {
  Traversal(reducer, self, dims, values, indices, divisor).run();
}

}  // namespace wick::cpu::WICK_SIMD
