#include "kernels/common/iteration.h"

#include "kernels/common/broadcast.h"

#include <algorithm>

namespace wick {

Iteration::Iteration(const Tensor& out, ArrayRef<const Tensor*> inputs, IntArrayRef skipped)
    : operand_count(inputs.size() + 1) {
  const auto tensor = [&](size_t i) -> const Tensor& { return i == 0 ? out : *inputs[i - 1]; };
  Dims order;
  for (int64_t dim = out.dim() - 1; dim >= 0; --dim) {
    if (out.sizes()[dim] != 1 && (skipped.empty() || skipped[dim] == 0)) order.push_back(dim);
  }
  std::ranges::sort(order, {}, [&out](int64_t dim) { return out.strides()[dim]; });

  for (const int64_t dim : order) {
    bool continues_last = !sizes.empty();
    for (size_t i = 0; i < operand_count && continues_last; ++i) {
      continues_last = stride_along(tensor(i).spec(), dim, out.dim()) == operands[i].strides.back() * sizes.back();
    }
    if (continues_last) {
      sizes.back() *= out.sizes()[dim];
      continue;
    }
    sizes.push_back(out.sizes()[dim]);
    for (size_t i = 0; i < operand_count; ++i)
      operands[i].strides.push_back(stride_along(tensor(i).spec(), dim, out.dim()));
  }

  while (sizes.size() < 2) sizes.push_back(1);
  for (size_t i = 0; i < operand_count; ++i) {
    operands[i].data = static_cast<char*>(tensor(i).data_ptr());
    operands[i].dtype = tensor(i).scalar_type();
    while (operands[i].strides.size() < 2) operands[i].strides.push_back(0);
  }
}

}  // namespace wick
