#include <wick/ops/create.h>
#include <wick/ops/operators.h>
#include <wick/ops/sort.h>
#include <wick/ops/ternary.h>

#include "kernels/common/indexing.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/device/report.cuh"
#include "kernels/cuda/device/scatter_reduce.cuh"
#include "kernels/cuda/kernels.h"

// The offset of an index that is out of range is -1. It reads as zero, and is not written to.

namespace wick::gpu {
namespace {

struct AddOffset {
  __device__ void operator()(int64_t i) const {
    const Offsets<2> at = positions[i];
    const int64_t position = indices[at[1]];
    int64_t offset = is_first ? 0 : offsets[at[0]];
    if (position < (axis.wraps ? -axis.size : 0) || position >= axis.size) {
      report_bad_index(report, IndexUse::Position, position, axis.size);
      offset = -1;
    } else if (offset >= 0) {
      offset += (position < 0 ? position + axis.size : position) * axis.stride;
    }
    offsets[at[0]] = offset;
  }

  Positions<2> positions;
  int64_t* offsets;
  const int64_t* indices;
  IndexedAxis axis;
  BadIndex* report;
  /// Whether the offsets are still unwritten, and count as zeros.
  bool is_first;
};

template <bool kIsFirst>
void add_offsets(const Tensor& offsets, const Tensor& index, const IndexedAxis& axis) {
  for_each_index(offsets.numel(), AddOffset{Positions<2>(Iteration(offsets, &index)), offsets.data_ptr<int64_t>(),
                                            index.data_ptr<int64_t>(), axis, bad_index_report(), kIsFirst});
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

void put(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how) {
  if (how == ops::Put::Assign) return move<false>(values, places, offsets);
  accumulate_at(places, offsets, values, how);
}

constexpr IndexingLoops kIndexingLoops{add_offsets<false>, move<true>, put, nullptr, add_offsets<true>};

/// Copies rows of an embedding table, in the widest words that a thread can load.
struct LookUpRows {
  using Word = Lanes<uint32_t>;

  __device__ void operator()(int64_t position) const {
    int64_t token = position;
    const int64_t column = width.divmod(token);
    const int64_t row = indices.get(token);
    const bool exists = row >= 0 && row < rows;
    if (!exists && column == 0) report_bad_index(report, IndexUse::Position, row, rows);
    out[position] = exists ? table[(row * row_stride) + column] : Word{};
  }

  Word* out;
  const Word* table;
  Operand<Integers> indices;
  Divisor width;
  int64_t rows;
  int64_t row_stride;
  BadIndex* report;
};

void embedding_kernel(const Tensor& out, const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                      bool /*scale_grad_by_freq*/) {
  using Word = LookUpRows::Word;
  if (out.numel() == 0) return;
  const auto per_word = static_cast<int64_t>(sizeof(Word) / weight.element_size());
  const auto is_aligned = [](const Tensor& t) { return reinterpret_cast<uintptr_t>(t.data_ptr()) % sizeof(Word) == 0; };
  if (weight.stride(1) != 1 || weight.size(1) % per_word != 0 || weight.stride(0) % per_word != 0 ||
      !is_aligned(weight) || !is_aligned(out)) {
    return kIndexingLoops.index(out, weight, 0, indices, false);
  }
  const Tensor tokens = indices.contiguous();
  for_each_index(out.numel() / per_word,
                 LookUpRows{static_cast<Word*>(out.data_ptr()), static_cast<const Word*>(weight.data_ptr()),
                            Operand<Integers>(tokens), Divisor(weight.size(1) / per_word), weight.size(0),
                            weight.stride(0) / per_word, bad_index_report()});
}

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
  set_kernel<embedding_kernel>(ops::embedding);
  set_kernel<true_positions>(ops::true_positions);
}

}  // namespace wick::gpu
