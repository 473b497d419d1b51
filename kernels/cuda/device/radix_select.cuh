#pragma once

#include <wick/ops/create.h>

#include "kernels/cuda/device/merge_sort.cuh"
#include "kernels/cuda/device/sort_keys.cuh"
#include "kernels/cuda/device/thread_group.cuh"
#include "kernels/cuda/device/totals.cuh"

// Finds the k smallest keys of each row without sorting it. Each pass counts the next digit of the keys that could
// still be the k-th, and so learns that digit of the k-th key. A last pass lists the keys below it and the first of
// those that equal it, in the order of their columns.

namespace wick::gpu::radix {

/// Three passes cover a float32, and a histogram takes 8 KiB of shared memory.
inline constexpr int kDigitBits = 11;
inline constexpr int kBins = 1 << kDigitBits;
inline constexpr int kBinsPerThread = kBins / kBlock;

/// What `atomicAdd` takes.
using Count = unsigned long long;

struct PrefixSum {
  Count before;
  Count total;
};

/// The sums of the values of the earlier threads of the block, and of all. The whole block must call it.
static __device__ PrefixSum prefix_sum(Count value) {
  __shared__ Count warp_totals[kBlock / kWarp];
  PrefixSum sums{0, 0};
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const Count other = shuffle_xor(value, distance);
    if ((threadIdx.x & distance) != 0) sums.before += other;
    value += other;
  }
  if (threadIdx.x % kWarp == 0) warp_totals[threadIdx.x / kWarp] = value;
  __syncthreads();
  for (unsigned warp = 0; warp < kBlock / kWarp; ++warp) {
    if (warp < threadIdx.x / kWarp) sums.before += warp_totals[warp];
    sums.total += warp_totals[warp];
  }
  __syncthreads();
  return sums;
}

/// What is known of the k-th key: all but its `unknown` lowest bits. It is the `ties`-th smallest of the keys that
/// share the known ones.
struct Threshold {
  __device__ int next_shift() const { return std::max(unknown - kDigitBits, 0); }

  /// Learns the next digit from its histogram. The whole block must call it.
  template <class T>
  __device__ Threshold narrowed(const T* histogram) const {
    __shared__ Threshold found;
    const unsigned first = threadIdx.x * kBinsPerThread;
    Count own = 0;
    for (unsigned bin = first; bin < first + kBinsPerThread; ++bin) own += histogram[bin];
    Count before = prefix_sum(own).before;
    if (before < ties && ties <= before + own) {
      unsigned bin = first;
      while (before + histogram[bin] < ties) before += histogram[bin++];
      found = {key + (uint64_t{bin} << next_shift()), ties - before, next_shift()};
    }
    __syncthreads();
    return found;
  }

  /// Its unknown bits are zero.
  uint64_t key;
  Count ties;
  int unknown;
};

/// The numbers of keys below the threshold, and equal to it.
using Tally = Sums<uint64_t, 2>;

/// The columns [first, last) of a row, on which one block works. The whole block must call each function.
struct RowPart {
  /// Returns the histogram of the next digit, in shared memory.
  __device__ const unsigned* count_digits(Threshold threshold) const {
    __shared__ unsigned histogram[kBins];
    for (unsigned bin = threadIdx.x; bin < kBins; bin += kBlock) histogram[bin] = 0;
    __syncthreads();
    const int shift = threshold.next_shift();
    const uint64_t unknown_bits = ~uint64_t{0} >> (64 - threshold.unknown);
    keys.for_each(row, first + threadIdx.x, last, kBlock, [&](uint64_t key, int64_t /*column*/) {
      if ((key & ~unknown_bits) == threshold.key) atomicAdd(&histogram[(key & unknown_bits) >> shift], 1U);
    });
    __syncthreads();
    return histogram;
  }

  __device__ Tally tally(Threshold threshold) const {
    Tally own{};
    keys.for_each(row, first + threadIdx.x, last, kBlock, [&](uint64_t key, int64_t /*column*/) {
      own = merge(own, Tally{{key < threshold.key ? 1U : 0U, key == threshold.key ? 1U : 0U}});
    });
    return ThreadGroup{kBlock, 1}.all_reduce(own);
  }

  /// Writes the selected entries. `earlier` is the tally of the columns before this part.
  __device__ void list(Threshold threshold, Tally earlier, SortEntry* selected) const {
    // Each thread takes consecutive columns. A round's two counts share a word, so that one prefix sum serves both.
    constexpr int kColumns = 8;
    constexpr Count kTie = Count{1} << 32;
    const auto unpacked = [](Count counts) { return Tally{{counts % kTie, counts / kTie}}; };
    for (int64_t start = first; start < last; start += int64_t{kColumns} * kBlock) {
      const int64_t begin = start + (int64_t{threadIdx.x} * kColumns);
      const int64_t end = std::min(begin + kColumns, last);
      Count own = 0;
      keys.for_each(row, begin, end, 1, [&](uint64_t key, int64_t /*column*/) {
        if (key <= threshold.key) own += key < threshold.key ? 1 : kTie;
      });
      const PrefixSum sums = prefix_sum(own);
      const Tally before = merge(earlier, unpacked(sums.before));
      Count ties = before.values[1];
      SortEntry* next = selected + before.values[0] + std::min(ties, threshold.ties);
#pragma unroll 1
      for (int64_t column = begin; own != 0 && column < end; ++column) {
        const uint64_t key = keys.key(row, column);
        if (key < threshold.key || (key == threshold.key && ties++ < threshold.ties)) *next++ = {key, column};
      }
      earlier = merge(earlier, unpacked(sums.total));
    }
  }

  const SortKeys& keys;
  int64_t row;
  int64_t first;
  int64_t last;
};

/// A block does every pass for its row.
static __global__ void __launch_bounds__(kBlock)
    select_in_block_kernel(const __grid_constant__ SortKeys keys, int64_t rows, SortEntries selected) {
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const RowPart whole{keys, row, 0, keys.length()};
    Threshold threshold{0, static_cast<Count>(selected.length), keys.bits()};
    while (threshold.unknown > 0) threshold = threshold.narrowed(whole.count_digits(threshold));
    whole.list(threshold, Tally{}, selected.row_at(row));
  }
}

/// What the blocks of a row pass on from one launch to the next. It starts as zeros.
struct RowProgress {
  static constexpr int kMostDigits = ceil_div(64, kDigitBits);

  Count histograms[kMostDigits][kBins];
  /// The threshold once that many digits are known.
  Threshold thresholds[kMostDigits + 1];
};

/// One pass over rows that are split among the `gridDim.y` blocks. There is a pass for each digit, one to tally each
/// part, and one to list.
static __global__ void __launch_bounds__(kBlock)
    select_across_blocks_kernel(const __grid_constant__ SortKeys keys, int pass, RowProgress* rows, Tally* all_tallies,
                                SortEntries selected) {
  const int64_t share = ceil_div(keys.length(), gridDim.y);
  const RowPart part{keys, blockIdx.x, blockIdx.y * share, std::min((blockIdx.y + 1) * share, keys.length())};
  RowProgress& progress = rows[part.row];
  Tally* const tallies = all_tallies + (part.row * gridDim.y);
  Threshold threshold{0, static_cast<Count>(selected.length), keys.bits()};
  if (pass > 0) threshold = progress.thresholds[pass - 1];
  if (threshold.unknown == 0) {
    Tally earlier{};
    for (unsigned other = threadIdx.x; other < blockIdx.y; other += kBlock) earlier = merge(earlier, tallies[other]);
    return part.list(threshold, ThreadGroup{kBlock, 1}.all_reduce(earlier), selected.row_at(part.row));
  }
  if (pass > 0) threshold = threshold.narrowed(progress.histograms[pass - 1]);
  if (blockIdx.y == 0 && threadIdx.x == 0) progress.thresholds[pass] = threshold;
  if (threshold.unknown == 0) {
    const Tally tally = part.tally(threshold);
    if (threadIdx.x == 0) tallies[blockIdx.y] = tally;
    return;
  }
  const unsigned* histogram = part.count_digits(threshold);
  for (unsigned bin = threadIdx.x; bin < kBins; bin += kBlock) {
    if (histogram[bin] != 0) atomicAdd(&progress.histograms[pass][bin], Count{histogram[bin]});
  }
}

/// Fills each row of `selected` with the entries that a stable sort would put first, in the order of their columns.
inline void select(const SortKeys& keys, int64_t rows, SortEntries selected) {
  // A shorter part would spend longer on its histogram than on its keys. A longer one could overflow a bin.
  constexpr int64_t kShortestPart = 2 * kBins;
  constexpr int64_t kLongestPart = INT32_MAX;
  // The kernel's registers allow about half of the GPU's threads to be resident.
  const int64_t blocks_per_row = resident_threads() / (2 * kBlock) / rows;
  const int64_t parts =
      std::max(std::min(blocks_per_row, keys.length() / kShortestPart), ceil_div(keys.length(), kLongestPart));
  if (parts == 1) return launch(select_in_block_kernel, blocks_for(rows), kBlock, keys, rows, selected);
  const Tensor progress = zeros({rows, sizeof(RowProgress) / sizeof(int64_t)}, TensorOptions(kLong).device(kCUDA));
  const Storage tallies(rows * parts * sizeof(Tally), kCUDA);
  for (int pass = 0; pass < ceil_div(keys.bits(), kDigitBits) + 2; ++pass) {
    launch(select_across_blocks_kernel, dim3(static_cast<unsigned>(rows), static_cast<unsigned>(parts)), kBlock, keys,
           pass, static_cast<RowProgress*>(progress.data_ptr()), static_cast<Tally*>(tallies.data()), selected);
  }
}

}  // namespace wick::gpu::radix
