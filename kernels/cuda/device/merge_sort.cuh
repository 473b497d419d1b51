#pragma once

#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/positions.cuh"

#include <utility>

// A stable merge sort of rows. A block sorts a tile in shared memory, and further kernels merge the tiles of a long
// row. In a merge each thread moves one entry. Its new position is its position in its own run, plus the number of
// entries of the other runs that come before it, which binary searches find.
//
// A source has `key(row, column)` and `index(row, column)`. A sink is called as `sink(row, rank, entry)`.

namespace wick::gpu {

struct alignas(16) SortEntry {
  uint64_t key;
  int64_t index;
};

/// Rows of entries in the GPU's memory. It is both a source and a sink.
struct SortEntries {
  __device__ SortEntry* row_at(int64_t row) const { return entries + (row * length); }
  __device__ uint64_t key(int64_t row, int64_t column) const { return row_at(row)[column].key; }
  __device__ int64_t index(int64_t row, int64_t column) const { return row_at(row)[column].index; }
  __device__ void operator()(int64_t row, int64_t rank, SortEntry entry) const { row_at(row)[rank] = entry; }

  SortEntry* entries;
  int64_t length;
};

/// The entries that a block sorts at once: four for each thread, in 20 KiB of shared memory.
inline constexpr int kSortTile = 4 * kBlock;

/// Where the entry at `column` goes when every `ways` sorted runs of `width` entries are merged. Both are powers of
/// two.
template <class Index, class KeyAt>
__device__ __forceinline__ Index merged_position(Index column, Index length, Index width, int ways,
                                                 const KeyAt& key_at) {
  const uint64_t key = key_at(column);
  const Index own = column & -width;
  const Index first = column & -(width * ways);
  Index position = first + (column - own);
#pragma unroll 1
  for (int way = 0; way < ways - 1; ++way) {
    const bool is_earlier = first + (way * width) < own;
    const Index run = first + ((is_earlier ? way : way + 1) * width);
    const Index size = std::min(width, length - run);
    Index before = 0;
    for (Index step = width; step > 0; step /= 2) {
      if (before + step > size) continue;
      const uint64_t other = key_at(run + before + step - 1);
      if (other < key || (is_earlier && other == key)) before += step;
    }
    position += before;
  }
  return position;
}

/// A tile is several short rows, or a part of a long one.
struct SortTiles {
  SortTiles(int64_t row_count, int64_t row_length)
      : rows(row_count),
        length(row_length),
        rows_per_tile(std::max<int64_t>(kSortTile / length, 1)),
        tiles_per_row(ceil_div(length, kSortTile)),
        count(ceil_div(rows, rows_per_tile) * ceil_div(length, kSortTile)) {}

  int64_t rows;
  int64_t length;
  int64_t rows_per_tile;
  Divisor tiles_per_row;
  int64_t count;
};

template <class Source, class Sink>
static __global__ void __launch_bounds__(kBlock)
    sort_tiles_kernel(SortTiles tiles, const __grid_constant__ Source source, const __grid_constant__ Sink sink) {
  // Each merge reads one side and writes the other.
  __shared__ uint64_t keys[2][kSortTile];
  __shared__ uint16_t origins[2][kSortTile];
  for (int64_t tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    int64_t top = tile;
    const int64_t left = tiles.tiles_per_row.divmod(top) * kSortTile;
    top *= tiles.rows_per_tile;
    const auto length = static_cast<int>(std::min(tiles.length - left, int64_t{kSortTile}));
    const int count = length * static_cast<int>(std::min(tiles.rows - top, tiles.rows_per_tile));
    const auto for_each_entry = [&](const auto& visit) {
      for (auto i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x))
        visit(i, i / length, i % length);
      __syncthreads();
    };
    for_each_entry([&](int i, int row, int column) {
      keys[0][i] = source.key(top + row, left + column);
      origins[0][i] = static_cast<uint16_t>(column);
    });
    int side = 0;
    for (int width = 1; width < length; width *= 2, side = 1 - side) {
      for_each_entry([&](int i, int /*row*/, int column) {
        const int start = i - column;
        const int to =
            start + merged_position(column, length, width, 2, [&](int at) { return keys[side][start + at]; });
        keys[1 - side][to] = keys[side][i];
        origins[1 - side][to] = origins[side][i];
      });
    }
    for_each_entry([&](int i, int row, int column) {
      sink(top + row, left + column, SortEntry{keys[side][i], source.index(top + row, left + origins[side][i])});
    });
  }
}

template <class Sink>
struct MergeRuns {
  __device__ void operator()(int64_t row) const {
    const int64_t column = columns.divmod(row);
    const SortEntry* entries = from.row_at(row);
    sink(row, merged_position(column, from.length, width, ways, [entries](int64_t at) { return entries[at].key; }),
         entries[column]);
  }

  SortEntries from;
  Divisor columns;
  int64_t width;
  int ways;
  Sink sink;
};

/// Passes each entry of the source's rows to the sink, with its rank in a stable sort by key. No row is empty.
template <class Source, class Sink>
void merge_sort(int64_t rows, int64_t length, const Source& source, const Sink& sink) {
  const SortTiles tiles(rows, length);
  const int64_t count = rows * length;
  const auto sort_tiles = [&]<class To>(const To& to) {
    const auto block = static_cast<unsigned>(std::min<int64_t>(round_up(count, kWarp), kBlock));
    launch(sort_tiles_kernel<Source, To>, blocks_for(tiles.count), block, tiles, source, to);
  };
  if (length <= kSortTile) return sort_tiles(sink);
  // Merging more runs at once takes fewer launches but more searches, which pays while the GPU has threads to spare.
  const int ways = count <= resident_threads() ? 8 : 2;
  const Storage memory(2 * count * sizeof(SortEntry), kCUDA);
  SortEntries from{static_cast<SortEntry*>(memory.data()), length};
  SortEntries spare{from.entries + count, length};
  sort_tiles(from);
  int64_t width = kSortTile;
  for (; width * ways < length; width *= ways) {
    for_each_index(count, MergeRuns<SortEntries>{from, Divisor(length), width, ways, spare});
    std::swap(from, spare);
  }
  for_each_index(count, MergeRuns<Sink>{from, Divisor(length), width, ways, sink});
}

}  // namespace wick::gpu
