#include "kernels/common/nest.h"

#include <wick/dispatch/op.h>
#include <wick/ops/reduce.h>

#include "kernels/common/broadcast.h"
#include "src/common/reduction.h"

#include <algorithm>

namespace wick {

bool is_reduction(const fusion::Task& task) { return task.op == &ops::sum || task.op == &ops::mean; }

const TensorSpec& iteration_space(const fusion::Task& task) {
  return (is_reduction(task) ? task.arguments[0].as<Tensor>() : task.results.back()).spec();
}

Dims reduced_flags(const fusion::Task& task) {
  return reduced_flags(iteration_space(task).sizes.size(), task.arguments[1].as<IntArrayRef>());
}

Dims memory_order(const TensorSpec& spec) {
  Dims dims;
  for (int64_t dim = spec.dim() - 1; dim >= 0; --dim) dims.push_back(dim);
  std::ranges::stable_sort(dims, {}, [&spec](int64_t dim) { return spec.strides[dim]; });
  return dims;
}

std::vector<NestedLoop> nest_loops(IntArrayRef sizes, IntArrayRef dims, ArrayRef<TensorSpec> tensors) {
  std::vector<NestedLoop> loops;
  for (const int64_t dim : dims) {
    if (sizes[dim] == 1) continue;
    NestedLoop loop{static_cast<size_t>(dim), sizes[dim], {}, !loops.empty()};
    for (size_t i = 0; i < tensors.size(); ++i) {
      loop.strides.push_back(stride_along(tensors[i], dim, std::ssize(sizes)));
      loop.continues = loop.continues && loop.strides[i] == loops.back().strides[i] * loops.back().size;
    }
    loops.push_back(std::move(loop));
  }
  return loops;
}

}  // namespace wick
