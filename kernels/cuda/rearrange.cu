#include "kernels/common/rearrange.h"

#include "kernels/common/indexing.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/kernels.h"

namespace wick::gpu {
namespace {

template <class T>
struct CopyElement {
  __device__ void operator()(int64_t i) const {
    const Offsets<2> at = positions[i];
    out[at[0]] = source[at[1]];
  }

  Positions<2> positions;
  T* out;
  const T* source;
};

void flip_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims) {
  const Iteration iteration = flipping_iteration(out, self, dims);
  visit_element_size(out, [&]<class T> {
    for_each_index(out.numel(), CopyElement<T>{Positions<2>(iteration), static_cast<T*>(out.data_ptr()),
                                               reinterpret_cast<const T*>(iteration.operands[1].data)});
  });
}

template <class T>
struct ZeroOutsideBand {
  __device__ void operator()(int64_t i) const {
    const int64_t column = columns.divmod(i);
    const int64_t row = rows.divmod(i);
    if (column - row < lowest || column - row > highest)
      out[matrices[i][0] + (row * row_stride) + (column * column_stride)] = 0;
  }

  Positions<1> matrices;
  Divisor rows;
  Divisor columns;
  T* out;
  int64_t row_stride;
  int64_t column_stride;
  int64_t lowest;
  int64_t highest;
};

void band_kernel(const Tensor& out, const Tensor& self, int64_t lowest, int64_t highest) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (out.data_ptr() != self.data_ptr()) out.data().copy_(self);
  Dims in_matrix(out.sizes().size() - 2, 0);
  in_matrix.append({1, 1});
  visit_element_size(out, [&]<class T> {
    for_each_index(out.numel(), ZeroOutsideBand<T>{Positions<1>(Iteration(out, {}, in_matrix)), Divisor(out.size(-2)),
                                                   Divisor(out.size(-1)), static_cast<T*>(out.data_ptr()),
                                                   out.stride(-2), out.stride(-1), lowest, highest});
  });
}

}  // namespace

void register_rearrange_kernels() {
  set_kernel<flip_kernel>(ops::flip);
  set_kernel<band_kernel>(ops::band);
  set_kernel<pad_by_parts>(ops::pad);
}

}  // namespace wick::gpu
