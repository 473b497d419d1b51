// Indexing by masks.

#include <wick/dispatch/op.h>
#include <wick/ops/binary.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/common/pieces.h"
#include "src/core/deferral.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// The count decides the sizes of a result, so the host must wait for it if the mask is on a GPU.
int64_t count_true(const Tensor& mask) {
  const deferral::ReaderName name("nonzero, masked_select or indexing by a mask");
  return mask.sum().item<int64_t>();
}

/// The indices of the non-zero elements, with one row for each dimension. A 0-dim tensor gives one row.
Tensor index_rows(const Tensor& condition) {
  const Tensor mask = condition.to(kBool);
  Tensor rows = mask.new_empty({std::max<int64_t>(mask.dim(), 1), count_true(mask)}, kLong);
  ops::true_positions.out(rows[-1], mask, rows.size(1));
  for (int64_t dim = mask.dim() - 1; dim > 0 && rows.size(1) > 0; --dim) {
    Tensor outer = rows[dim - 1];
    div_out(outer, rows[dim], mask.size(dim), "trunc");
    rows[dim].sub_(outer, mask.size(dim));
  }
  return rows;
}

Tensor filler(const Tensor& self, const Scalar& value, Device device) {
  return scalar_tensor(value, self.options().device(device));
}

Tensor filler(const Tensor& self, const Tensor& value, Device device) {
  require(value.dim() == 0, "the value has sizes {} but must have no dimensions; use where", value.sizes());
  return value.to(value.is_cpu() ? device : self.device(), self.scalar_type());
}

constexpr auto masked_fill_body = []<class Destination>(const Destination& to, const Tensor& self, const Tensor& mask,
                                                        const auto& value) -> decltype(auto) {
  require_dtype("the mask", mask, kBool);
  if constexpr (std::is_same_v<Destination, forms::InPlace>) {
    // `where` would write every element.
    require_same_or_apart(self, mask);
    return to(ops::masked_fill, self, apart_from(self, mask.dim() == 0 ? mask.to(self.device()) : mask),
              apart_from(self, filler(self, value, self.device())));
  } else if constexpr (std::is_same_v<Destination, forms::Functional>) {
    return to(ops::where, mask, filler(self, value, kCPU), self).contiguous();
  } else {
    return to(ops::where, mask, filler(self, value, kCPU), self);
  }
};

}  // namespace

WICK_FORMS(masked_fill, masked_fill_body, (const Tensor& self, const Tensor& mask, const Scalar& value));
WICK_FORMS(masked_fill, masked_fill_body, (const Tensor& self, const Tensor& mask, const Tensor& value));

WICK_COMPOSITE(masked_select, (const Tensor& self, const Tensor& mask) -> Tensor) {
  require_dtype("the mask", mask, kBool);
  const Dims sizes = broadcast_sizes(self.sizes(), mask.sizes());
  return map_pieces({self.expand(sizes).flatten(), mask.expand(sizes).flatten()}, {}, [](TensorList pieces) {
    return ops::index(pieces[0], 0, ops::true_positions(pieces[1], count_true(pieces[1])), false);
  });
}

WICK_OUT_BY_COPY(masked_select, Overlap::None, (const Tensor& self, const Tensor& mask));

WICK_COMPOSITE(where, (const Tensor& condition) -> std::vector<Tensor>) { return index_rows(condition).unbind(); }

WICK_COMPOSITE(nonzero, (const Tensor& self) -> Tensor) { return index_rows(self).narrow(0, 0, self.dim()).t(); }

WICK_COMPOSITE(nonzero_out, (Tensor& out, const Tensor& self) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::None, {self}, [&] {
    require_dtype("out", out, kLong);
    return nonzero(self);
  });
}

Tensor Tensor::masked_select(const Tensor& mask) const { return wick::masked_select(*this, mask); }
Tensor Tensor::nonzero() const { return wick::nonzero(*this); }

}  // namespace wick
