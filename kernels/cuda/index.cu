#include <wick/ops/create.h>
#include <wick/ops/operators.h>
#include <wick/ops/sort.h>
#include <wick/ops/ternary.h>

#include "kernels/common/combine.h"
#include "kernels/common/indexing.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/device/report.cuh"
#include "kernels/cuda/kernels.h"

// The offset of an index that is out of range is -1. It reads as zero, and is not written to.

namespace wick::gpu {
namespace {

struct AddOffset {
  __device__ void operator()(int64_t i) const {
    const Offsets<2> at = positions[i];
    const int64_t position = indices[at[1]];
    int64_t& offset = offsets[at[0]];
    if (position < (axis.wraps ? -axis.size : 0) || position >= axis.size) {
      report_bad_index(report, IndexUse::Position, position, axis.size);
      offset = -1;
    } else if (offset >= 0) {
      offset += (position < 0 ? position + axis.size : position) * axis.stride;
    }
  }

  Positions<2> positions;
  int64_t* offsets;
  const int64_t* indices;
  IndexedAxis axis;
  BadIndex* report;
};

void add_offsets(const Tensor& offsets, const Tensor& index, const IndexedAxis& axis) {
  for_each_index(offsets.numel(), AddOffset{Positions<2>(Iteration(offsets, &index)), offsets.data_ptr<int64_t>(),
                                            index.data_ptr<int64_t>(), axis, bad_index_report()});
}

/// Copies an element from its place, or to it.
template <class T, bool kTakes>
struct Move {
  __device__ void operator()(int64_t i) const {
    const Offsets<3> at = positions[i];
    const int64_t offset = offsets[at[2]];
    if constexpr (kTakes) {
      elements[at[0]] = offset < 0 ? T{0} : places[at[1] + offset];
    } else if (offset >= 0) {
      places[at[1] + offset] = elements[at[0]];
    }
  }

  Positions<3> positions;
  T* elements;
  T* places;
  const int64_t* offsets;
};

template <bool kTakes>
void move(const Tensor& elements, const Tensor& places, const Tensor& offsets) {
  visit_element_size(places, [&]<class T> {
    for_each_index(elements.numel(), Move<T, kTakes>{Positions<3>(Iteration(elements, {&places, &offsets})),
                                                     static_cast<T*>(elements.data_ptr()),
                                                     static_cast<T*>(places.data_ptr()), offsets.data_ptr<int64_t>()});
  });
}

/// Accumulates rows of values, [count, width], into the output. Row `order[i]` goes to the slice at `starts[i]`, and
/// the starts are sorted. Among equal starts, the thread of the first one accumulates all their rows in order. There
/// are therefore no atomics, and results are deterministic. Floats are accumulated in float64, so that a long sum stays
/// accurate.
template <class F>
struct CombineRows {
  using Value = typename F::Value;
  using Total = std::conditional_t<std::is_floating_point_v<Value>, double, Value>;

  __device__ void operator()(int64_t job) const {
    const int64_t column = job % width;
    const int64_t first = job / width;
    const int64_t start = starts[first];
    if (start < 0 || (first > 0 && starts[first - 1] == start)) return;
    Total total = places.get(start + columns[column]);
    for (int64_t i = first; i < count && starts[i] == start; ++i) {
      const Total value = values.get((order[i] * width) + column);
      if (how == ops::Put::Max || how == ops::Put::Min) {
        total = extreme_of(how == ops::Put::Max, total, value);
      } else {
        total = how == ops::Put::Multiply ? combine<true>(total, value) : combine<false>(total, value);
      }
    }
    places.set(start + columns[column], static_cast<Value>(total));
  }

  Operand<F> places;
  Operand<F> values;
  const int64_t* starts;
  const int64_t* order;
  const int64_t* columns;
  int64_t count;
  int64_t width;
  ops::Put how;
};

/// How far from the first element of `places` each position in `dims` lies, with size 1 in the other dimensions.
Tensor distances(const Tensor& places, IntArrayRef dims) {
  Tensor sum = places.new_zeros(Dims(places.sizes().size(), 1), kLong);
  for (const int64_t dim : dims) {
    Dims sizes(places.sizes().size(), 1);
    sizes[dim] = places.size(dim);
    sum = sum.add(arange(places.size(dim), sum.options()).view(sizes), places.stride(dim));
  }
  return sum;
}

void put(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how) {
  if (how == ops::Put::Assign) return move<false>(values, places, offsets);
  // Only the dimensions along which values can collide, or offsets vary, need sorting. The other dimensions form a row.
  const Tensor all_offsets = offsets.expand(places.sizes());
  Dims sorted_dims;
  Dims row_dims;
  for (int64_t dim = 0; dim < places.dim(); ++dim)
    (places.stride(dim) == 0 || all_offsets.stride(dim) != 0 ? sorted_dims : row_dims).push_back(dim);
  const auto [starts, order] =
      sort(where(offsets < 0, -1, offsets + distances(places, sorted_dims)).flatten().contiguous());
  const Tensor columns = distances(places, row_dims).contiguous();
  sorted_dims.append(row_dims);
  const Tensor rows = values.permute(sorted_dims).contiguous();
  const int64_t* first_start = starts.data_ptr<int64_t>();
  const int64_t* first_row = order.data_ptr<int64_t>();
  visit_storage_types(places.scalar_type(), [&]<class F> {
    for_each_index(rows.numel(),
                   CombineRows<F>{Operand<F>(places), Operand<F>(rows), first_start, first_row,
                                  columns.data_ptr<int64_t>(), rows.numel() / columns.numel(), columns.numel(), how});
  });
}

constexpr IndexingLoops kIndexingLoops{add_offsets, move<true>, put};

template <class T>
struct FillMasked {
  __device__ void operator()(int64_t i) const {
    const Offsets<2> at = positions[i];
    if (mask[at[1]] != 0) out[at[0]] = *value;
  }

  Positions<2> positions;
  T* out;
  const uint8_t* mask;
  const T* value;
};

void masked_fill_kernel(const Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& value) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (out.data_ptr() != self.data_ptr()) out.data().copy_(self);
  visit_element_size(out, [&]<class T> {
    for_each_index(out.numel(), FillMasked<T>{Positions<2>(Iteration(out, &mask)), static_cast<T*>(out.data_ptr()),
                                              static_cast<const uint8_t*>(mask.data_ptr()),
                                              static_cast<const T*>(value.data_ptr())});
  });
}

/// The n-th true element is the first at which n + 1 have been seen.
void true_positions(const Tensor& out, const Tensor& mask, int64_t count) {
  const Tensor positions = searchsorted(mask.flatten().cumsum(0), arange(count, out.options()), false, /*right=*/true);
  out.data().copy_(where(positions < mask.numel(), positions, -1));
}

}  // namespace

void register_index_kernels() {
  using Kernels = IndexingKernels<kIndexingLoops>;
  set_kernel<Kernels::gather>(ops::gather);
  set_kernel<Kernels::scatter>(ops::scatter);
  set_kernel<Kernels::index>(ops::index);
  set_kernel<Kernels::index_put>(ops::index_put);
  set_kernel<masked_fill_kernel>(ops::masked_fill);
  set_kernel<Kernels::embedding>(ops::embedding);
  set_kernel<true_positions>(ops::true_positions);
}

}  // namespace wick::gpu
