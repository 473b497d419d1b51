#pragma once

#include <wick/dispatch/operator.h>

#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/device/thread_group.cuh"

#include <bit>

// Reductions, softmax and batch norm all work on lines. A line is a set of elements whose indices differ only in the
// reduced dimensions.

namespace wick::gpu {

/// Whether a line may be split among several blocks, when there are too few lines to fill the GPU.
enum class Parts : bool { One, Several };

/// Lines that take more blocks than this are never split. So many fill a GPU anyway.
inline constexpr int kMostSplitBlocks = 2048;

/// The lines of `N` tensors, and how threads are grouped to work on them.
template <size_t N>
struct Lines {
  /// `reduced` has a flag for each dimension of `lead`, whose layout decides the order. The others broadcast to it.
  Lines(const Tensor& lead, ArrayRef<const Tensor*> others, IntArrayRef reduced, Parts allowed)
      : Lines(Iteration(lead, others, reduced), Iteration(lead, others, inverted(reduced)), allowed) {}

  /// The blocks that hold one part of every line.
  int64_t blocks_across() const { return ceil_div(starts.count(), block / group.size); }
  __device__ int groups_per_block() const { return static_cast<int>(blockDim.x) / group.size; }

  Positions<N> starts;
  Packs<N> terms;
  ThreadGroup group{};
  int block = 0;
  int parts = 1;

 private:
  Lines(const Iteration& across, const Iteration& along, Parts allowed) : starts(across), terms(along) {
    // For coalesced loads, neighbouring threads read either neighbouring elements of one line, or the same element of
    // neighbouring lines.
    const bool is_row = starts.count() == 1 || along.operands[0].strides[0] <= across.operands[0].strides[0];
    trace_algorithm(is_row ? "rows" : "columns");
    const int64_t packs = terms.count();
    const int64_t spare_threads = ceil_div(resident_threads(), starts.count());
    // With this many packs for each thread, a group spends longer on reading than on combining its results.
    constexpr int64_t kPacksPerThread = 8;
    const int64_t for_row = std::max(packs / kPacksPerThread, std::min(packs, std::max<int64_t>(spare_threads, kWarp)));
    group.size = is_row ? power_of_two(for_row, kBlock)
                        : power_of_two(std::min(packs, spare_threads), kBlock / power_of_two(starts.count(), kWarp));
    block = power_of_two(std::max<int64_t>(starts.count() * group.size, kWarp), kBlock);
    group.spacing = is_row ? 1 : block / group.size;
    if (allowed == Parts::One || spare_threads <= group.size || blocks_across() > kMostSplitBlocks) return;
    // Several waves of blocks, since how many are resident at once depends on the kernel, and the last wave is partial.
    constexpr int64_t kWaves = 4;
    const int64_t threads_per_line = std::min(kWaves * resident_threads() / starts.count(), packs / kPacksPerThread);
    // One group merges the parts' totals while the rest of the GPU idles, so each of its threads gets only so many.
    constexpr int64_t kPartsPerThread = 128;
    parts = static_cast<int>(std::clamp<int64_t>(threads_per_line / group.size, 1, kPartsPerThread * group.size));
  }

  /// The smallest power of two that is at least `wanted`, but no more than `limit`.
  static int power_of_two(int64_t wanted, int limit) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min<int64_t>(wanted, limit))));
  }

  static Dims inverted(Dims flags) {
    for (int64_t& flag : flags) flag = 1 - flag;
    return flags;
  }
};

/// One thread's view of its group's line. Groups in the last block may have no line, but must still call `fold`.
template <size_t N>
class Line {
 public:
  __device__ Line(const Lines<N>& lines, int64_t index)
      : lines_(lines), index_(index), start_(lines.starts[exists() ? index : 0]) {}

  __device__ bool exists() const { return index_ < lines_.starts.count(); }
  __device__ int64_t index() const { return index_; }
  /// The offsets of the line's first elements.
  __device__ const Offsets<N>& start() const { return start_; }
  __device__ bool is_leader() const { return exists() && lines_.group.rank() == 0; }

  /// Calls `visit` on this thread's share of the line.
  template <class Visit>
  __device__ __forceinline__ void for_each_pack(const Visit& visit) const {
    if (!exists()) return;
    const int size = lines_.group.size;
    const int64_t first = (int64_t{blockIdx.y} * size) + lines_.group.rank();
    for (int64_t i = first; i < lines_.terms.count(); i += size * lines_.parts) visit(lines_.terms.at(i, start_));
  }

  /// Merges `total_of(pack)` over the group's part of the line. Every thread of the group gets the result.
  template <class Total, class TotalOf>
  __device__ __forceinline__ Total fold(const TotalOf& total_of) const {
    Total total = Total::none();
    for_each_pack([&](const Pack<N>& pack) { total = merge(total, total_of(pack)); });
    return lines_.group.all_reduce(total);
  }

  /// Merges one total for each part of the line. Every thread of the group gets the result.
  template <class Total>
  __device__ Total fold_parts(const Total* totals) const {
    Total total = Total::none();
#pragma unroll 4
    for (int part = lines_.group.rank(); exists() && part < lines_.parts; part += lines_.group.size)
      total = merge(total, totals[(index_ * lines_.parts) + part]);
    return lines_.group.all_reduce(total);
  }

 private:
  const Lines<N>& lines_;
  int64_t index_;
  Offsets<N> start_;
};

template <size_t N, class Body>
static __global__ void __launch_bounds__(kBlock)
    line_kernel(const __grid_constant__ Lines<N> lines, const __grid_constant__ Body body) {
  const int64_t groups = lines.groups_per_block();
  for (int64_t first = blockIdx.x * groups; first < lines.starts.count(); first += gridDim.x * groups) {
    body(Line<N>(lines, first + lines.group.index_in_block()));
  }
}

/// Queues a kernel in which every thread of a line's group calls `body(line)`.
template <size_t N, class Body>
void for_each_line(const Lines<N>& lines, const Body& body) {
  launch(line_kernel<N, Body>, dim3(blocks_for(lines.blocks_across()), lines.parts), lines.block, lines, body);
}

}  // namespace wick::gpu
