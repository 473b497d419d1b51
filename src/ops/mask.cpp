// Indexing by masks.

#include <wick/ops/copy.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>
#include <wick/primitives/index.h>
#include <wick/primitives/pointwise.h>

#include "src/core/capture.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// Their number decides the result's sizes, so this waits for a GPU.
Tensor true_positions(const Tensor& mask) {
  interrupt_capture("nonzero, masked_select or indexing by a mask", kSizesNeedElements);
  return ops::true_positions(mask, mask.sum().item<int64_t>());
}

Tensor filler(const Tensor& self, const Scalar& value) { return scalar_tensor(value, self.scalar_type()); }

Tensor filler(const Tensor& self, const Tensor& value) {
  require(value.dim() == 0, "the value has sizes {} but must have no dimensions; use where", value.sizes());
  return value.to(value.is_cpu() ? value.device() : self.device(), self.scalar_type());
}

constexpr auto masked_fill_body = []<class Destination>(const Destination& to, const Tensor& self, const Tensor& mask,
                                                        const auto& value) -> decltype(auto) {
  require_dtype("the mask", mask, kBool);
  if constexpr (std::is_same_v<Destination, forms::Fresh>) {
    return to(ops::where, mask, filler(self, value), self).contiguous();
  } else {
    return to(ops::where, mask, filler(self, value), self);
  }
};

}  // namespace

WICK_FORMS(masked_fill, masked_fill_body, (const Tensor& mask, const Scalar& value), (mask, value))
WICK_FORMS(masked_fill, masked_fill_body, (const Tensor& mask, const Tensor& value), (mask, value))

Tensor masked_select(const Tensor& self, const Tensor& mask) {
  return in_name_of("masked_select", [&] {
    require_dtype("the mask", mask, kBool);
    const Dims sizes = broadcast_sizes(self.sizes(), mask.sizes());
    return ops::index(self.expand(sizes).flatten(), 0, true_positions(mask.expand(sizes)), false);
  });
}

Tensor& masked_select_out(Tensor& out, const Tensor& self, const Tensor& mask) {
  return forms::copied_out_apart("masked_select_out", out, {self, mask}, [&] { return masked_select(self, mask); });
}

std::vector<Tensor> where(const Tensor& condition) {
  return in_name_of("where", [&] {
    std::vector<Tensor> indices(std::max<int64_t>(condition.dim(), 1), true_positions(condition.to(kBool)));
    for (int64_t dim = condition.dim() - 1; dim > 0 && condition.numel() > 0; --dim) {
      indices[dim - 1] = indices[dim].div(condition.size(dim), "trunc");
      indices[dim] = indices[dim].sub(indices[dim - 1], condition.size(dim));
    }
    return indices;
  });
}

Tensor nonzero(const Tensor& self) {
  return in_name_of("nonzero", [&] { return stack(where(self)).narrow(0, 0, self.dim()).t(); });
}

Tensor& nonzero_out(Tensor& out, const Tensor& self) {
  return forms::copied_out_apart("nonzero_out", out, self, [&] {
    require_dtype("out", out, kLong);
    return nonzero(self);
  });
}

Tensor Tensor::masked_select(const Tensor& mask) const { return wick::masked_select(*this, mask); }
Tensor Tensor::nonzero() const { return wick::nonzero(*this); }

}  // namespace wick
