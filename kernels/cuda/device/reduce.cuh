#pragma once

#include "kernels/cuda/device/lines.cuh"
#include "kernels/cuda/device/totals.cuh"

// A reducer has a type `Total`, and
//
//   Total total_of(const Line<N>&, const Pack<N>&)     the total of one pack;
//   void finish(const Line<N>&, Total)                 writes a line's result.
//
// Totals are merged in a fixed order, so equal calls give equal bits.

namespace wick::gpu {

/// Whether the other blocks of this column of the grid have all been here, so that what they wrote before can be read.
/// The whole block must call it, once in a kernel. Each stream has counters of its own, which return to zero.
[[maybe_unused]] static __device__ bool arrives_last(int stream) {
  static unsigned arrivals[kStreamsPerDevice][kMostSplitBlocks];
  __shared__ bool is_last;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    is_last = atomicInc(&arrivals[stream][blockIdx.x], gridDim.y - 1) == gridDim.y - 1;
    __threadfence();
  }
  __syncthreads();
  return is_last;
}

/// Writes the result of each line. If lines are split among blocks, each stores the total of its part in `partial`, and
/// the last to do so merges them.
template <size_t N, class Reducer>
struct ReduceLine {
  using Total = typename Reducer::Total;

  __device__ void operator()(const Line<N>& line) const {
    auto total = line.template fold<Total>([&](const Pack<N>& pack) { return reducer.total_of(line, pack); });
    if (partial != nullptr) {
      if (line.is_leader()) partial[(line.index() * gridDim.y) + blockIdx.y] = total;
      if (!arrives_last(stream)) return;
      total = line.fold_parts(partial);
    }
    if (line.is_leader()) reducer.finish(line, total);
  }

  Reducer reducer;
  Total* partial;
  int stream;
};

template <size_t N, class Reducer>
void reduce(const Lines<N>& lines, const Reducer& reducer) {
  using Total = typename Reducer::Total;
  if (lines.parts == 1) return for_each_line(lines, ReduceLine<N, Reducer>{reducer, nullptr, 0});
  const Storage partial(lines.starts.count() * lines.parts * sizeof(Total), kCUDA);
  for_each_line(lines, ReduceLine<N, Reducer>{reducer, static_cast<Total*>(partial.data()), current_stream().number});
}

}  // namespace wick::gpu
