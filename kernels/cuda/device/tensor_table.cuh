#pragma once

#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/device/packed.cuh"
#include "kernels/cuda/tensor_batches.h"

// Note [Tensor tables]: one launch works on many tensors, whose addresses are in a table among the kernel's arguments.
// Unlike a table in device memory, that needs no copy, and a CUDA graph keeps it. Each tensor is cut into chunks of one
// size, and a block takes one chunk, so the blocks have equal work however the tensors' sizes differ.

namespace wick::gpu {

template <class T, int kWidth>
struct alignas(kWidth * sizeof(T) < kVectorBytes ? kWidth * sizeof(T) : kVectorBytes) Consecutive {
  T values[kWidth];
};

/// `kWidth` consecutive elements of each array of a row, which are read or written by one instruction.
template <int kWidth>
struct ElementsAt {
  template <class T>
  __device__ __forceinline__ Consecutive<T, kWidth> load(const void* array) const {
    return static_cast<const Consecutive<T, kWidth>*>(array)[index];
  }

  template <class T>
  __device__ __forceinline__ void store(void* array, const Consecutive<T, kWidth>& elements) const {
    static_cast<Consecutive<T, kWidth>*>(array)[index] = elements;
  }

  /// In units of `kWidth` elements.
  int64_t index;
};

/// A batch of entries with `kLists` arrays each, and an `Extra` for each entry. See Note [Tensor tables].
template <size_t kLists, int kChunk, class Extra>
class TensorTable {
 public:
  struct Row {
    __host__ __device__ int64_t chunks() const { return (size + kChunk - 1) / kChunk; }

    /// Calls `visit(ElementsAt)` on this thread's share of its block's chunk.
    template <class Visit>
    __device__ __forceinline__ void for_each_of_chunk(const Visit& visit) const {
      const int64_t begin = (blockIdx.x - first_chunk) * kChunk;
      const int length = static_cast<int>(size - begin < kChunk ? size - begin : kChunk);
      const int vectors = is_aligned() ? length / kLanes : 0;
      const auto thread = static_cast<int>(threadIdx.x);
      for (int i = thread; i < vectors; i += kBlock) visit(ElementsAt<kLanes>{(begin / kLanes) + i});
#pragma unroll 1
      for (int i = (vectors * kLanes) + thread; i < length; i += kBlock) visit(ElementsAt<1>{begin + i});
    }

    /// Allocations are aligned, but views need not be.
    __device__ __forceinline__ bool is_aligned() const {
      uintptr_t bits = 0;
#pragma unroll
      for (const void* array : data) bits |= reinterpret_cast<uintptr_t>(array);
      return bits % kVectorBytes == 0;
    }

    void* data[kLists];
    int64_t size;
    /// The number of chunks in the rows before this one.
    int64_t first_chunk;
    Extra extra;
  };

  /// `extra_of` is called with each entry's index in the lists.
  template <class ExtraOf>
  TensorTable(std::span<const BatchEntry> entries, const ExtraOf& extra_of) {
    for (const BatchEntry& entry : entries) {
      Row& row = rows_[row_count_++];
      row = {{}, entry.size, chunks_, extra_of(entry.index)};
      std::copy_n(entry.data.begin(), kLists, row.data);
      chunks_ += row.chunks();
    }
  }

  /// The number of blocks to launch, of `kBlock` threads each.
  unsigned chunks() const { return static_cast<unsigned>(chunks_); }

  __device__ const Row& operator[](unsigned row) const { return rows_[row]; }

  /// The row that this block's chunk is in.
  __device__ __forceinline__ const Row& row_of_block() const {
    int low = 0;
    for (auto high = static_cast<int>(row_count_); high - low > 1;) {
      const int middle = (low + high) / 2;
      (rows_[middle].first_chunk <= blockIdx.x ? low : high) = middle;
    }
    return rows_[low];
  }

 private:
  int64_t row_count_ = 0;
  int64_t chunks_ = 0;
  Row rows_[kMostBatchEntries]{};
};

/// Four vectors for each thread of a kernel that updates elements. That pays for finding the row, and still spreads a
/// small model over many multiprocessors.
inline constexpr int kUpdateChunk = 4 * kBlock * kLanes;

}  // namespace wick::gpu
