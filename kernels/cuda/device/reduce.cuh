#pragma once

#include "kernels/cuda/device/lines.cuh"
#include "kernels/cuda/device/totals.cuh"

// A reducer has a type `Total`, and
//
//   Total total_of(const Line<N>&, const Pack<N>&)     the total of one pack;
//   void finish(const Line<N>&, Total)                 writes a line's result.
//
// Totals are merged in a fixed order and without atomics, so equal calls give equal bits.

namespace wick::gpu {

/// Writes the result of each line or, if lines are split among blocks, stores the total of each part in `partial`.
template <size_t N, class Reducer>
struct ReducePart {
  using Total = typename Reducer::Total;

  __device__ void operator()(const Line<N>& line) const {
    const auto total = line.template fold<Total>([&](const Pack<N>& pack) { return reducer.total_of(line, pack); });
    if (!line.is_leader()) return;
    if (partial == nullptr) return reducer.finish(line, total);
    partial[(line.index() * gridDim.y) + blockIdx.y] = total;
  }

  Reducer reducer;
  Total* partial;
};

/// Each block merges the parts of one line.
template <size_t N, class Reducer>
static __global__ void __launch_bounds__(kBlock)
    merge_parts_kernel(const __grid_constant__ Lines<N> lines, const __grid_constant__ ReducePart<N, Reducer> body) {
  const Line<N> line(lines, blockIdx.x);
  auto total = Reducer::Total::none();
  const ThreadGroup block{static_cast<int>(blockDim.x), 1};
  for (int part = block.rank(); part < lines.parts; part += block.size) {
    total = merge(total, body.partial[(line.index() * lines.parts) + part]);
  }
  total = block.all_reduce(total);
  if (threadIdx.x == 0) body.reducer.finish(line, total);
}

template <size_t N, class Reducer>
void reduce(const Lines<N>& lines, const Reducer& reducer) {
  using Total = typename Reducer::Total;
  if (lines.parts == 1) return for_each_line(lines, ReducePart<N, Reducer>{reducer, nullptr});
  const Storage partial(lines.starts.count() * lines.parts * sizeof(Total), kCUDA);
  const ReducePart<N, Reducer> body{reducer, static_cast<Total*>(partial.data())};
  for_each_line(lines, body);
  launch(merge_parts_kernel<N, Reducer>, static_cast<unsigned>(lines.starts.count()),
         lines.parts > kBlock ? kBlock : kWarp, lines, body);
}

}  // namespace wick::gpu
