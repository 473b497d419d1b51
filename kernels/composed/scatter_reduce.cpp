#include <wick/ops.h>

#include "kernels/composed/devices.h"

namespace wick::cpu {
namespace {

void scatter_reduce_kernel(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index,
                           const Tensor& values, ops::Put put, bool include_self) {
  const Tensor result = out.data().copy_(self);
  // An element that forgets its own value starts from 1, or from any one of the values that it will be compared with.
  if (!include_self)
    ops::scatter.in_place(result, result, dim, index,
                          put == ops::Put::Multiply ? values.new_ones({}).expand(values.sizes()) : values,
                          ops::Put::Assign);
  ops::scatter.in_place(result, result, dim, index, values, put);
}

}  // namespace

void register_scatter_reduce_kernels() { set_composed_kernel(ops::scatter_reduce, scatter_reduce_kernel); }

}  // namespace wick::cpu
