#pragma once

#include "kernels/cuda/device/packed.cuh"
#include "kernels/cuda/device/reduce.cuh"

// Maps and reductions with constants for each channel, over tensors [N, C, ...] that are all dense in one layout.
//
// With channels last they are matrices with a column for each channel. A thread then keeps one vector of channels, and
// walks down the rows. In planes, or where vectors would be misaligned, each channel is a line.
//
// An operation has a type `Value`, a number `kInputs`, and `constants_of(channel)`. A map also has
//
//   Value apply(constants, Values<Value, kInputs>)              the result for one element of each input.
//
// A reduction also has a type `Total`, and
//
//   void add(Total&, constants, count, Lanes<Value>[kInputs])   takes in `count` elements of one channel of each input;
//   void finish(channel, Total)                                 writes a channel's result.

namespace wick::gpu {

template <class Operation>
using ChannelInputs = std::array<Tensor, Operation::kInputs>;

inline Lines<1> channel_lines(const Tensor& dense) {
  Dims reduced(dense.sizes().size(), 1);
  reduced[1] = 0;
  return {dense, {}, reduced, Parts::Several};
}

/// An operation as the body of `for_each_line`, or as the reducer of `reduce`.
template <class Operation>
struct AlongChannelLines {
  using T = typename Operation::Value;
  static constexpr int kInputs = Operation::kInputs;

  AlongChannelLines(const ChannelInputs<Operation>& tensors, const Operation& what) : operation(what) {
    for (int i = 0; i < kInputs; ++i) inputs[i] = Operand<Reals<T>>(tensors[i]);
  }

  __device__ __forceinline__ Values<Lanes<T>, kInputs> load(const Pack<1>& pack) const {
    return Values<Lanes<T>, kInputs>::of([&](int i) { return inputs[i].load(pack[0]); });
  }

  Operation operation;
  Operand<Reals<T>> inputs[kInputs];
};

template <class Map>
struct MapChannelLine : AlongChannelLines<Map> {
  using T = typename Map::Value;

  __device__ void operator()(const Line<1>& line) const {
    if (!line.exists()) return;
    const auto constants = this->operation.constants_of(line.index());
    line.for_each_pack([&](const Pack<1>& pack) {
      const auto values = this->load(pack);
      out.store(pack[0], [&](int lane) {
        return this->operation.apply(constants, Values<T, Map::kInputs>::of([&](int i) { return values[i][lane]; }));
      });
    });
  }

  Operand<Reals<T>> out;
};

template <class Reduction>
struct ReduceChannelLine : AlongChannelLines<Reduction> {
  using Total = typename Reduction::Total;

  __device__ Total total_of(const Line<1>& line, const Pack<1>& pack) const {
    Total total = Total::none();
    this->operation.add(total, this->operation.constants_of(line.index()), pack.count, this->load(pack).lanes);
    return total;
  }

  __device__ void finish(const Line<1>& line, Total total) const { this->operation.finish(line.index(), total); }
};

/// The inputs as matrices of vectors. `blockIdx.x` picks a strip of columns, and `blockIdx.y` a share of the rows.
template <class Stored, int kInputs>
struct ChannelMatrices {
  static constexpr int kWidth = kVectorBytes / sizeof(Stored);
  using Vector = Packed<Stored, kWidth>;
  /// The vectors of `kLanes` rows of each input. Loading them all before any is used keeps the memory busy.
  using Batch = Values<Values<Vector, kInputs>, kLanes>;

  explicit ChannelMatrices(const std::array<Tensor, kInputs>& tensors)
      : channels(tensors[0].size(1)), rows(tensors[0].numel() / channels) {
    for (int i = 0; i < kInputs; ++i) inputs[i] = static_cast<const Stored*>(tensors[i].data_ptr());
    // A strip is up to two cache lines wide.
    constexpr int64_t kWidestStrip = 16;
    const int64_t vectors = channels / kWidth;
    const auto strip = static_cast<int>(std::bit_ceil(static_cast<uint64_t>(std::min(vectors, kWidestStrip))));
    column = {kBlock / strip, strip};
    // With this many rows, a thread spends longer on them than on its constants and totals.
    constexpr int64_t kFewestRows = 16;
    const int64_t strips = ceil_div(vectors, strip);
    const int64_t parts =
        std::min(ceil_div(rows, column.size * kFewestRows), ceil_div(resident_threads() / kBlock, strips));
    grid = dim3(static_cast<unsigned>(strips), static_cast<unsigned>(parts));
  }

  /// The first of this thread's channels. In the last strip it may not exist.
  __device__ int64_t first_channel() const {
    return ((int64_t{blockIdx.x} * column.spacing) + (threadIdx.x & (column.spacing - 1))) * kWidth;
  }

  /// Calls `visit(batch, count, offset, step)` on this thread's rows. The first `count` of a batch exist, and lie
  /// `step` elements apart from `offset` on.
  template <class Visit>
  __device__ __forceinline__ void for_each_batch(const Visit& visit) const {
    const int64_t step = column.size * channels;
    const int64_t end = rows * channels;
    int64_t offset = (int64_t{blockIdx.y} * kLanes * step) + (column.rank() * channels) + first_channel();
#pragma unroll 1
    for (; offset < end; offset += step * kLanes * gridDim.y) {
      Batch batch{};
      int count = 0;
      for_each_lane(kLanes, [&](int row) {
        if (offset + (row * step) >= end) return;
        batch[row] =
            Values<Vector, kInputs>::of([&](int i) { return Vector::load(inputs[i] + offset + (row * step)); });
        count = row + 1;
      });
      visit(batch, count, offset, step);
    }
  }

  const Stored* inputs[kInputs];
  int64_t channels;
  int64_t rows;
  /// The threads of a block that have the same channels.
  ThreadGroup column{};
  dim3 grid;
};

template <class Stored, class Map>
static __global__ void __launch_bounds__(kBlock)
    map_channel_vectors_kernel(const __grid_constant__ ChannelMatrices<Stored, Map::kInputs> matrices,
                               const __grid_constant__ Map map, Stored* out) {
  using T = typename Map::Value;
  constexpr int kWidth = ChannelMatrices<Stored, Map::kInputs>::kWidth;
  const int64_t first = matrices.first_channel();
  if (first >= matrices.channels) return;
  const auto constants =
      Values<decltype(map.constants_of(0)), kWidth>::of([&](int lane) { return map.constants_of(first + lane); });
  matrices.for_each_batch([&](const auto& batch, int count, int64_t offset, int64_t step) {
    for_each_lane(count, [&](int row) {
      const auto results = Values<T, kWidth>::of([&](int lane) {
        return map.apply(constants[lane],
                         Values<T, Map::kInputs>::of([&](int i) { return batch[row][i].template get<T>(lane); }));
      });
      Packed<Stored, kWidth>::narrowed(results).store(out + offset + (row * step));
    });
  });
}

/// Stores the total of each channel over the block's rows in `partial`, [channels, gridDim.y].
template <class Stored, class Reduction>
static __global__ void __launch_bounds__(kBlock)
    reduce_channel_vectors_kernel(const __grid_constant__ ChannelMatrices<Stored, Reduction::kInputs> matrices,
                                  const __grid_constant__ Reduction reduction, typename Reduction::Total* partial) {
  using T = typename Reduction::Value;
  using Total = typename Reduction::Total;
  constexpr int kWidth = ChannelMatrices<Stored, Reduction::kInputs>::kWidth;
  const int64_t first = matrices.first_channel();
  const bool exists = first < matrices.channels;
  auto totals = Values<Total, kWidth>::of([](int /*lane*/) { return Total::none(); });
  if (exists) {
    const auto constants = Values<decltype(reduction.constants_of(0)), kWidth>::of(
        [&](int lane) { return reduction.constants_of(first + lane); });
    matrices.for_each_batch([&](const auto& batch, int count, int64_t /*offset*/, int64_t /*step*/) {
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) {
        const auto inputs = Values<Lanes<T>, Reduction::kInputs>::of([&](int i) {
          Lanes<T> values;
          for_each_lane(kLanes, [&](int row) { values[row] = batch[row][i].template get<T>(lane); });
          return values;
        });
        reduction.add(totals[lane], constants[lane], count, inputs.lanes);
      }
    });
  }
  // One thread for each of the strip's channels merges that channel's totals. The spare entry spreads them over banks.
  __shared__ Total shared[kWidth][kBlock + 1];
#pragma unroll
  for (int lane = 0; lane < kWidth; ++lane) shared[lane][threadIdx.x] = totals[lane];
  __syncthreads();
  const auto strip = static_cast<unsigned>(matrices.column.spacing);
  const int64_t channel = (int64_t{blockIdx.x} * strip * kWidth) + threadIdx.x;
  if (threadIdx.x >= strip * kWidth || channel >= matrices.channels) return;
  Total total = Total::none();
  for (unsigned thread = threadIdx.x / kWidth; thread < kBlock; thread += strip)
    total = merge(total, shared[threadIdx.x % kWidth][thread]);
  partial[(channel * gridDim.y) + blockIdx.y] = total;
}

/// Each block merges the parts of one channel.
template <class Reduction>
static __global__ void __launch_bounds__(kBlock)
    finish_channels_kernel(const __grid_constant__ Reduction reduction, const typename Reduction::Total* partial,
                           unsigned parts) {
  auto total = Reduction::Total::none();
  for (unsigned part = threadIdx.x; part < parts; part += blockDim.x)
    total = merge(total, partial[(int64_t{blockIdx.x} * parts) + part]);
  total = ThreadGroup{static_cast<int>(blockDim.x), 1}.all_reduce(total);
  if (threadIdx.x == 0) reduction.finish(blockIdx.x, total);
}

/// Whether the channels of a dense tensor are innermost, in whole and aligned vectors.
inline bool has_channel_vectors(const Tensor& dense) {
  return dense.stride(1) == 1 && dense.size(1) * dense.element_size() % kVectorBytes == 0 &&
         dense.size(1) <= INT32_MAX && reinterpret_cast<uintptr_t>(dense.data_ptr()) % kVectorBytes == 0;
}

/// Calls `visitor.template operator()<Stored>()` with the element type, which is among `Reals<T>`.
template <class T, class Visitor>
void visit_stored(ScalarType dtype, const Visitor& visitor) {
  if constexpr (std::is_same_v<T, float>) {
    if (dtype == kHalf) return visitor.template operator()<Half>();
    if (dtype == kBFloat16) return visitor.template operator()<BFloat16>();
  }
  visitor.template operator()<T>();
}

template <class Map>
void map_channels(const Tensor& out, const ChannelInputs<Map>& inputs, const Map& map) {
  using T = typename Map::Value;
  if (!has_channel_vectors(out) || !std::ranges::all_of(inputs, has_channel_vectors))
    return for_each_line(channel_lines(out), MapChannelLine<Map>{{inputs, map}, Operand<Reals<T>>(out)});
  trace_algorithm("vectors of channels");
  visit_stored<T>(out.scalar_type(), [&]<class Stored> {
    const ChannelMatrices<Stored, Map::kInputs> matrices(inputs);
    launch(map_channel_vectors_kernel<Stored, Map>, matrices.grid, kBlock, matrices, map,
           static_cast<Stored*>(out.data_ptr()));
  });
}

template <class Reduction>
void reduce_channels(const ChannelInputs<Reduction>& inputs, const Reduction& reduction) {
  using Total = typename Reduction::Total;
  if (!std::ranges::all_of(inputs, has_channel_vectors))
    return reduce(channel_lines(inputs[0]), ReduceChannelLine<Reduction>{{inputs, reduction}});
  trace_algorithm("vectors of channels");
  visit_stored<typename Reduction::Value>(inputs[0].scalar_type(), [&]<class Stored> {
    const ChannelMatrices<Stored, Reduction::kInputs> matrices(inputs);
    const unsigned parts = matrices.grid.y;
    const Storage memory(matrices.channels * parts * sizeof(Total), kCUDA);
    auto* const partial = static_cast<Total*>(memory.data());
    launch(reduce_channel_vectors_kernel<Stored, Reduction>, matrices.grid, kBlock, matrices, reduction, partial);
    launch(finish_channels_kernel<Reduction>, static_cast<unsigned>(matrices.channels),
           parts > kBlock / 2 ? kBlock : kWarp, reduction, static_cast<const Total*>(partial), parts);
  });
}

}  // namespace wick::gpu
