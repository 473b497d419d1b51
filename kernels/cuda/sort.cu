#include <wick/dispatch/op.h>
#include <wick/ops/order_statistics.h>
#include <wick/ops/sort.h>

#include "kernels/cuda/device/merge_sort.cuh"
#include "kernels/cuda/device/radix_select.cuh"
#include "kernels/cuda/device/sort_keys.cuh"
#include "kernels/cuda/device/thread_group.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/pieces.h"
#include "src/common/reduction.h"

#include <bit>

namespace wick::gpu {
namespace {

/// The sink that writes the first `count` values of each row's order, and their indices, to contiguous arrays.
struct SortResults {
  __device__ void operator()(int64_t row, int64_t rank, SortEntry entry) const {
    if (rank >= count) return;
    keys.copy(row, entry.index, values, (row * count) + rank);
    indices[(row * count) + rank] = entry.index;
  }

  SortKeys keys;
  void* values;
  int64_t* indices;
  int64_t count;
};

struct LeastEntry {
  friend __device__ LeastEntry merge(LeastEntry a, LeastEntry b) { return b.precedes(a) ? b : a; }

  __device__ bool precedes(LeastEntry other) const {
    return key != other.key ? key < other.key : column < other.column;
  }

  uint64_t key;
  int64_t column;
};

/// A group of threads scans its row once for each result, for the least entry that follows the previous one.
__global__ void __launch_bounds__(kBlock)
    repeated_minimum_kernel(const __grid_constant__ SortResults results, int64_t rows, ThreadGroup group) {
  const int64_t groups = blockDim.x / group.size;
  for (int64_t first = blockIdx.x * groups; first < rows; first += gridDim.x * groups) {
    const int64_t row = first + group.index_in_block();
    // A group without a row still takes part in its warp's shuffles.
    const int64_t length = row < rows ? results.keys.length() : 0;
    LeastEntry previous{0, -1};
    for (int64_t rank = 0; rank < results.count; ++rank) {
      LeastEntry least{UINT64_MAX, length};
      results.keys.for_each(std::min(row, rows - 1), group.rank(), length, group.size,
                            [&](uint64_t key, int64_t column) {
                              if (previous.precedes({key, column})) least = merge(least, {key, column});
                            });
      previous = group.all_reduce(least);
      if (row < rows && group.rank() == 0) results(row, rank, {previous.key, previous.column});
    }
  }
}

enum class SortMethod : uint8_t { RepeatedMinimum, RadixSelect, MergeSort };

SortMethod sort_method(int64_t length, int64_t count) {
  // Up to this many scans of a row cost less than the rounds of a merge sort.
  constexpr int64_t kMostScans = 8;
  if (2 * count > length) return SortMethod::MergeSort;
  if (length > kSortTile) return SortMethod::RadixSelect;
  return count <= kMostScans ? SortMethod::RepeatedMinimum : SortMethod::MergeSort;
}

/// All three are contiguous.
void sort_rows(const Tensor& values, const Tensor& indices, const Tensor& self, bool descending) {
  const int64_t length = self.size(-1);
  const int64_t rows = self.numel() / length;
  const SortKeys keys(self, descending);
  const SortResults results{keys, values.data_ptr(), indices.data_ptr<int64_t>(), values.size(-1)};
  switch (sort_method(length, results.count)) {
    case SortMethod::RepeatedMinimum: {
      trace_algorithm("repeated minimum");
      const auto size = std::bit_ceil(static_cast<unsigned>(std::min<int64_t>(ceil_div(length, kLanes), kWarp)));
      const auto block = static_cast<unsigned>(std::min<int64_t>(round_up(rows * size, kWarp), kBlock));
      return launch(repeated_minimum_kernel, blocks_for(ceil_div(rows * size, block)), block, results, rows,
                    ThreadGroup{static_cast<int>(size), 1});
    }
    case SortMethod::RadixSelect: {
      trace_algorithm("radix select");
      const Storage memory(rows * results.count * sizeof(SortEntry), kCUDA);
      const SortEntries selected{static_cast<SortEntry*>(memory.data()), results.count};
      radix::select(keys, rows, selected);
      return merge_sort(rows, results.count, selected, results);
    }
    case SortMethod::MergeSort:
      trace_algorithm("merge sort");
      return merge_sort(rows, length, keys, results);
  }
}

void sort_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim, bool descending,
                 int64_t count) {
  if (values.numel() == 0) return;
  // The dispatcher has already bumped the version counters, and writing through data() does not bump them again.
  const auto as_rows = [dim](const Tensor& t) {
    return t.dim() == 0 ? t.data().unsqueeze(0) : t.data().movedim(dim, -1);
  };
  const auto sort_piece = [descending](TensorList piece) {
    const auto contiguous_output = [&](const Tensor& out) {
      return out.is_contiguous() && !out.is_alias_of(piece[0]) ? out : out.new_empty(out.sizes());
    };
    const Tensor best = contiguous_output(piece[1]);
    const Tensor order = contiguous_output(piece[2]);
    sort_rows(best, order, piece[0].contiguous(), descending);
    if (!best.is_same(piece[1])) piece[1].copy_(best);
    if (!order.is_same(piece[2])) piece[2].copy_(order);
  };
  const std::array rows{as_rows(self), as_rows(values), as_rows(indices)};
  // Only merges in global memory need temporaries of many times the size of the results.
  if (std::min(2 * count, rows[0].size(-1)) <= kSortTile) return sort_piece(rows);
  for_each_piece(rows, reduced_flags(rows[0].sizes().size(), -1), sort_piece);
}

template <class F>
struct Search {
  __device__ void operator()(int64_t i) const {
    const auto key = sort_key(values.get(i));
    positions[i] = partition_point(length, [&](int64_t at) {
      const auto other = sort_key(sorted.get((i / per_row * length) + at));
      return right ? other <= key : other < key;
    });
  }

  int64_t* positions;
  Operand<F> sorted;
  Operand<F> values;
  int64_t length;
  int64_t per_row;
  bool right;
};

void searchsorted_kernel(const Tensor& out, const Tensor& sorted, const Tensor& values, bool right) {
  const Tensor sequences = sorted.contiguous();
  const Tensor sought = values.contiguous();
  visit_storage_types(sorted.scalar_type(), [&]<class F> {
    for_each_index(out.numel(),
                   Search<F>{out.data_ptr<int64_t>(), Operand<F>(sequences), Operand<F>(sought), sorted.size(-1),
                             sorted.dim() == 1 ? values.numel() : values.size(-1), right});
  });
}

void select_rank_kernel(const Tensor& out, const Tensor& self, const Tensor& ranks) {
  const Tensor order = std::get<1>(ops::sort(self, 1, /*descending=*/false, self.size(1)));
  out.data().copy_(order.gather(1, ranks.clamp(0, self.size(1) - 1).unsqueeze(1)).squeeze(1));
}

}  // namespace

void register_sort_kernels() {
  set_kernel<select_rank_kernel>(ops::select_rank);
  set_kernel<sort_kernel>(ops::sort);
  set_kernel<searchsorted_kernel>(ops::searchsorted);
}

}  // namespace wick::gpu
