#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/operators.h>
#include <wick/ops/order_statistics.h>
#include <wick/ops/sort.h>
#include <wick/ops/ternary.h>

#include "kernels/common/ordering.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/pieces.h"
#include "src/common/reduction.h"

// A merge sort in which each thread moves one entry. The entry's new position is its position in its own run, plus the
// number of entries of the other run that come before it, which a binary search finds.

namespace wick::gpu {
namespace {

struct alignas(16) Entry {
  uint64_t key;
  int64_t index;
};

template <class F>
struct MakeEntry {
  __device__ void operator()(int64_t i) const { entries[i] = {sort_key(values.get(i)) ^ flip, i % length}; }

  Entry* entries;
  Operand<F> values;
  int64_t length;
  uint64_t flip;
};

/// Merges neighbouring runs of `width` entries in each row.
struct Merge {
  __device__ void operator()(int64_t i) const {
    const Entry entry = from[i];
    const int64_t column = i % length;
    const int64_t row = i - column;
    const int64_t pair = column / (2 * width) * (2 * width);
    const bool is_left = column < pair + width;
    const int64_t other = is_left ? pair + width : pair;
    const int64_t before = partition_point(length - other < width ? length - other : width, [&](int64_t at) {
      const uint64_t key = from[row + other + at].key;
      return is_left ? key < entry.key : key <= entry.key;
    });
    to[i - (is_left ? 0 : width) + before] = entry;
  }

  Entry* to;
  const Entry* from;
  int64_t length;
  int64_t width;
};

struct ListIndex {
  __device__ void operator()(int64_t i) const { order[i] = entries[(i / count * length) + (i % count)].index; }

  int64_t* order;
  const Entry* entries;
  int64_t length;
  int64_t count;
};

/// Fills each row of the contiguous `order` with the first indices of a stable sort of that of the contiguous `rows`.
void order_rows(const Tensor& order, const Tensor& rows, bool descending) {
  const int64_t length = rows.size(-1);
  const Storage memory(2 * rows.numel() * sizeof(Entry), kCUDA);
  auto* entries = static_cast<Entry*>(memory.data());
  Entry* spare = entries + rows.numel();
  visit_storage_types(rows.scalar_type(), [&]<class F> {
    for_each_index(rows.numel(), MakeEntry<F>{entries, Operand<F>(rows), length, descending ? ~uint64_t{0} : 0});
  });
  for (int64_t width = 1; width < length; width *= 2) {
    for_each_index(rows.numel(), Merge{spare, entries, length, width});
    std::swap(entries, spare);
  }
  for_each_index(order.numel(), ListIndex{order.data_ptr<int64_t>(), entries, length, order.size(-1)});
}

/// The first `count` values of each row's order, and their indices.
std::pair<Tensor, Tensor> first_in_order(const Tensor& rows, bool descending, int64_t count) {
  Dims sizes = rows.sizes();
  sizes.back() = count;
  const Tensor order = rows.new_empty(sizes, kLong);
  order_rows(order, rows.contiguous(), descending);
  return {rows.gather(-1, order), order};
}

/// The same for long rows, a chunk at a time. Each chunk is sorted together with the best values so far, which come
/// first, so that ties stay in order.
std::pair<Tensor, Tensor> first_of_long_rows(const Tensor& rows, bool descending, int64_t count) {
  const int64_t length = rows.size(-1);
  const int64_t stretch = std::max(piece_size(kCUDA) / (rows.numel() / length), 2 * count);
  auto [values, indices] = first_in_order(rows.slice(-1, 0, stretch), descending, count);
  for (int64_t start = stretch; start < length; start += stretch) {
    const auto [best, order] =
        first_in_order(cat({values, rows.slice(-1, start, start + stretch)}, -1), descending, count);
    values = best;
    indices = where(order < count, indices.gather(-1, order.clamp_max(count - 1)), order + (start - count));
  }
  return {values, indices};
}

void sort_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim, bool descending,
                 int64_t /*count*/) {
  // The dispatcher has already bumped the version counters, and writing through data() does not bump them again.
  const auto as_rows = [dim](const Tensor& t) {
    return t.dim() == 0 ? t.data().unsqueeze(0) : t.data().movedim(dim, -1);
  };
  const Tensor rows = as_rows(self);
  for_each_piece({rows, as_rows(values), as_rows(indices)}, reduced_flags(rows.sizes().size(), -1),
                 [&](TensorList pieces) {
                   const auto [best, order] = first_of_long_rows(pieces[0], descending, pieces[1].size(-1));
                   pieces[1].copy_(best);
                   pieces[2].copy_(order);
                 });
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
