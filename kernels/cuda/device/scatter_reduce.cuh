#pragma once

#include <wick/dispatch/operator.h>
#include <wick/ops/index.h>

#include "kernels/common/combine.h"
#include "kernels/common/ordering.h"
#include "kernels/cuda/device/merge_sort.cuh"
#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/device/totals.cuh"

#include <vector>

// Accumulates values at indices that may repeat, without atomics, so that equal calls give equal bits.
//
// The values form rows, each of which goes to one slice of the output. The rows are sorted by their targets, and the
// threads of the first row of each run of equal targets accumulate the whole run. So that a long run is not serial, the
// sorted rows are cut into segments, those into larger segments, and so on. Each segment that lies within one run is
// totalled beforehand, in parallel, and a run takes the largest segments that fit in it.

namespace wick::gpu {

/// The source that gives each row's offset in the output as its key, and its offset in the values as its index.
struct ScatterTargets {
  /// The key of a row whose index is out of range.
  static constexpr uint64_t kNowhere = UINT64_MAX;

  __device__ uint64_t key(int64_t /*line*/, int64_t row) const {
    const Offsets<3> at = rows[row];
    return offsets[at[0]] < 0 ? kNowhere : offsets[at[0]] + at[1];
  }

  __device__ int64_t index(int64_t /*line*/, int64_t row) const { return rows[row][2]; }

  /// Over the offsets, the places and the values.
  Positions<3> rows;
  const int64_t* offsets;
};

/// A segment of level `n` has 32^n rows, so level 0 is the rows themselves.
inline constexpr int kSegmentBits = 5;
inline constexpr int kMostSegmentLevels = 8;

template <class F>
struct ScatterRuns {
  using Value = typename F::Value;
  /// Floats are accumulated in float64, so that a long sum stays accurate.
  using Total = std::conditional_t<std::is_floating_point_v<Value>, double, Value>;

  /// Totals a segment of `level` or, at level 0, accumulates a run into the output. A job is one pack of its columns.
  __device__ void operator()(int64_t job) const {
    const int64_t column = packs_per_row.divmod(job);
    const int64_t first = job << (kSegmentBits * level);
    const uint64_t target = sorted[first].key;
    if (target == ScatterTargets::kNowhere) return;
    int64_t last = first + (int64_t{1} << (kSegmentBits * level));
    if (level > 0 ? sorted[last - 1].key != target : first > 0 && sorted[first - 1].key == target) return;
    if (level == 0 && last < count && sorted[last].key == target)
      last += partition_point(count - last, [&](int64_t at) { return sorted[last + at].key == target; });

    const Pack<2> pack = columns.at(column, {static_cast<int64_t>(target), 0});
    Lanes<Total> totals = level > 0 ? identity() : widened(places.load(pack[0]));
    accumulate(totals, first, last, column, pack[1]);
    if (level > 0) {
      segments[level - 1][(job * columns.count()) + column] = totals;
    } else {
      places.store(pack[0], [&totals](int lane) { return static_cast<Value>(totals[lane]); });
    }
  }

  /// Takes in the sorted rows [first, last), in their order.
  __device__ __forceinline__ void accumulate(Lanes<Total>& totals, int64_t first, int64_t last, int64_t column,
                                             Run run) const {
    while (first < last) {
      int tier = 0;
      int64_t larger = int64_t{1} << kSegmentBits;
      for (; tier < levels && (first & (larger - 1)) == 0 && first + larger <= last; larger <<= kSegmentBits) ++tier;
      const int shift = kSegmentBits * tier;
      // These segments end where a larger one could start.
      const int64_t stop = (tier < levels ? std::min((first | (larger - 1)) + 1, last) : last) >> shift;
      if (tier == 0) {
        for (int64_t i = first; i < stop; ++i)
          take_in(totals, widened(values.load({run.offset + sorted[i].index, run.step, run.count})));
      } else {
#pragma unroll 4
        for (int64_t i = first >> shift; i < stop; ++i)
          take_in(totals, segments[tier - 1][(i * columns.count()) + column]);
      }
      first = stop << shift;
    }
  }

  __device__ __forceinline__ void take_in(Lanes<Total>& totals, const Lanes<Total> terms) const {
    for_each_lane(kLanes, [&](int lane) {
      totals[lane] = how == ops::Put::Add        ? combine<false>(totals[lane], terms[lane])
                     : how == ops::Put::Multiply ? combine<true>(totals[lane], terms[lane])
                                                 : extreme_of(how == ops::Put::Max, totals[lane], terms[lane]);
    });
  }

  __device__ Lanes<Total> identity() const {
    const Total none = how == ops::Put::Add        ? -Total{0}
                       : how == ops::Put::Multiply ? Total{1}
                       : how == ops::Put::Max      ? ArgExtreme<Total, true>::none().value
                                                   : ArgExtreme<Total, false>::none().value;
    return {{none, none, none, none}};
  }

  static __device__ Lanes<Total> widened(Lanes<Value> lanes) { return {{lanes[0], lanes[1], lanes[2], lanes[3]}}; }

  Operand<F> places;
  Operand<F> values;
  /// Over the places and the values.
  Packs<2> columns;
  Divisor packs_per_row;
  const SortEntry* sorted;
  int64_t count;
  ops::Put how;
  int level = 0;
  /// The number of levels whose totals are in `segments`.
  int levels = 0;
  Lanes<Total>* segments[kMostSegmentLevels]{};
};

/// `IndexingLoops::put`, for all but `Put::Assign`.
inline void accumulate_at(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how) {
  // Only the dimensions along which values can collide, or offsets vary, need sorting. The other dimensions form a row.
  const Tensor all_offsets = offsets.expand(places.sizes());
  Dims is_sorted;
  Dims is_in_row;
  for (int64_t dim = 0; dim < places.dim(); ++dim) {
    is_sorted.push_back(places.stride(dim) == 0 || all_offsets.stride(dim) != 0 ? 1 : 0);
    is_in_row.push_back(1 - is_sorted.back());
  }
  const ScatterTargets targets{Positions<3>(Iteration(all_offsets, {&places, &values}, is_in_row)),
                               offsets.data_ptr<int64_t>()};
  const int64_t count = targets.rows.count();
  const Storage entries(count * sizeof(SortEntry), kCUDA);
  const SortEntries sorted{static_cast<SortEntry*>(entries.data()), count};
  merge_sort(1, count, targets, sorted);

  const Packs<2> columns(Iteration(places, &values, is_sorted));
  visit_storage_types(places.scalar_type(), [&]<class F> {
    using Totals = Lanes<typename ScatterRuns<F>::Total>;
    ScatterRuns<F> runs{
        Operand<F>(places), Operand<F>(values), columns, Divisor(columns.count()), sorted.entries, count, how};
    // A thread takes in this many totals in about the time of another launch.
    constexpr int64_t kMostSerial = 256;
    // A part of a product of floats can overflow where the running product does not.
    const bool has_segments = how != ops::Put::Multiply || !places.is_floating_point();
    std::vector<Storage> memory;
    for (int64_t items = count; has_segments && items > kMostSerial && runs.levels < kMostSegmentLevels;) {
      items >>= kSegmentBits;
      memory.emplace_back(items * columns.count() * sizeof(Totals), kCUDA);
      runs.segments[runs.levels] = static_cast<Totals*>(memory.back().data());
      runs.level = runs.levels + 1;
      for_each_index(items * columns.count(), runs);
      ++runs.levels;
    }
    trace_algorithm(runs.levels > 0 ? "sorted segments" : "sorted runs");
    runs.level = 0;
    for_each_index(count * columns.count(), runs);
  });
}

}  // namespace wick::gpu
