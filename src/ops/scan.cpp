#include <wick/ops/scan.h>

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/operators.h>
#include <wick/ops/rearrange.h>

#include "src/common/pieces.h"
#include "src/common/reduction.h"
#include "src/ops/forms.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

TensorSpec scan_rule(const Tensor& self, int64_t dim, ScalarType dtype) {
  wrap_dim(dim, self.dim());
  require(dtype != kBool, "the result cannot be bool; pass another dtype");
  return TensorSpec::dense(self.sizes(), dtype);
}

/// Shifts each row toward its end by `distance`, which may be negative. `fill` takes the vacated positions.
Tensor shifted(const Tensor& rows, int64_t distance, const Scalar& fill) {
  return constant_pad_nd(rows, {distance, -distance}, fill);
}

/// The gradient of x[k] is the product of what comes before, times s[k] = grad[k] + x[k + 1] * s[k + 1]. Each round
/// doubles the reach of that recurrence. Nothing is divided, so zeros are no special case.
Tensor cumprod_gradient(const Tensor& grad, const Tensor& self, int64_t dim) {
  if (self.dim() == 0 || self.size(dim) <= 1) return grad;
  const Tensor x = self.to(grad.scalar_type()).to(widest_like(grad.scalar_type())).movedim(dim, -1);
  Tensor sums = grad.to(x.scalar_type()).movedim(dim, -1);
  Tensor factors = shifted(x, -1, 0);
  for (int64_t reach = 1; reach < x.size(-1); reach *= 2) {
    sums = sums.addcmul(factors, shifted(sums, -reach, 0));
    factors = factors * shifted(factors, -reach, 0);
  }
  return (sums * shifted(x.cumprod(-1), 1, 1)).movedim(-1, dim);
}

TensorSpec prod_rule(const Tensor& self, int64_t dim, ScalarType dtype) {
  require(self.size(dim) > 0 && dim >= 0, "dimension {} of sizes {} has no factors; use the function prod", dim,
          self.sizes());
  return TensorSpec::dense(sizes_with(self, dim, 1), scan_rule(self, dim, dtype).dtype);
}

/// The product of the elements before each one, times that of the elements after it. Nothing is divided.
Tensor prod_gradient(const Tensor& grad, const Tensor& self, int64_t dim) {
  const ScalarType wide = widest_like(grad.scalar_type());
  return map_pieces({self, grad}, reduced_flags(self.sizes().size(), dim), [&](TensorList pieces) {
    const Tensor others = pieces[0].to(grad.scalar_type()).to(wide);
    const auto before_each = [&](const Tensor& first, const Tensor& x) {
      return cat({first, x.narrow(dim, 0, x.size(dim) - 1)}, dim).cumprod(dim);
    };
    const Tensor after_each = before_each(ones_like(pieces[1], wide), others.flip(dim)).flip(dim);
    return (before_each(pieces[1].to(wide), others) * after_each).to(grad.scalar_type());
  });
}

ScalarType result_dtype(const Tensor& self, optional<ScalarType> dtype, Tags policy = Tags::AutocastFloatOnGpu) {
  return autocast::choose(dtype, policy, self)
      .value_or(isIntegralType(self.scalar_type(), true) ? kLong : self.scalar_type());
}

using ScanOp = decltype(ops::cumsum);

Tensor& scan_in_place(const ScanOp& op, const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  require_dtype("self", self, dtype.value_or(self.scalar_type()));
  return op.in_place(self, self, dim, self.scalar_type());
}

}  // namespace

constinit ScanOp ops::cumsum{"cumsum(self, dim, dtype)", scan_rule, Tags::Holomorphic,
                             gradient("self", "grad, dim", [](const Tensor& grad, int64_t dim) {
                               return ops::cumsum(grad.flip(dim), dim, grad.scalar_type()).flip(dim);
                             })};

constinit ScanOp ops::cumprod{
    "cumprod(self, dim, dtype)", scan_rule, Tags::Holomorphic,
    gradient("self", "grad, self, dim",
             [](const Tensor& grad, const Tensor& self, int64_t dim) { return cumprod_gradient(grad, self, dim); })};

constinit ScanOp ops::prod{"prod(self, dim, dtype)", prod_rule, Tags::Holomorphic,
                           gradient("self", "grad, self, dim", [](const Tensor& grad, const Tensor& self, int64_t dim) {
                             return prod_gradient(grad, self, dim);
                           })};

WICK_COMPOSITE(cumsum, (const Tensor& self, int64_t dim, optional<ScalarType> dtype) -> Tensor) {
  return ops::cumsum(self, dim, result_dtype(self, dtype));
}

WICK_COMPOSITE(cumprod, (const Tensor& self, int64_t dim, optional<ScalarType> dtype) -> Tensor) {
  return ops::cumprod(self, dim, result_dtype(self, dtype));
}

WICK_COMPOSITE(cumsum_out, (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype) -> Tensor&) {
  return forms::Out{out}(ops::cumsum, self, dim, dtype.value_or(out.scalar_type()));
}

WICK_COMPOSITE(cumprod_out, (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype) -> Tensor&) {
  return forms::Out{out}(ops::cumprod, self, dim, dtype.value_or(out.scalar_type()));
}

WICK_COMPOSITE(prod, (const Tensor& self, int64_t dim, bool keepdim, optional<ScalarType> dtype) -> Tensor) {
  if (dtype == kBool) return self.to(kBool).all(dim, keepdim);
  const ScalarType type = result_dtype(self, dtype, Tags::AutocastFloat);
  const int64_t axis = wrap_dim(dim, self.dim());
  if (self.dim() == 0) return self.to(type, /*non_blocking=*/false, /*copy=*/true);
  if (self.size(axis) == 0) return self.sum(axis, keepdim, type) + 1;
  const Tensor products = ops::prod(self, axis, type);
  return keepdim ? products : products.squeeze(axis);
}

WICK_COMPOSITE(prod, (const Tensor& self, optional<ScalarType> dtype) -> Tensor) { return prod(self.flatten(), 0, false, dtype); }

WICK_COMPOSITE(prod_out, (Tensor& out, const Tensor& self, optional<ScalarType> dtype) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Identical, {self},
                            [&] { return prod(self, dtype.value_or(out.scalar_type())); });
}

WICK_COMPOSITE(prod_out,
               (Tensor& out, const Tensor& self, int64_t dim, bool keepdim, optional<ScalarType> dtype) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Identical, {self},
                            [&] { return prod(self, dim, keepdim, dtype.value_or(out.scalar_type())); });
}

Tensor Tensor::cumsum(int64_t dim, optional<ScalarType> dtype) const { return wick::cumsum(*this, dim, dtype); }
Tensor Tensor::cumprod(int64_t dim, optional<ScalarType> dtype) const { return wick::cumprod(*this, dim, dtype); }
Tensor Tensor::prod(optional<ScalarType> dtype) const { return wick::prod(*this, dtype); }
Tensor Tensor::prod(int64_t dim, bool keepdim, optional<ScalarType> dtype) const {
  return wick::prod(*this, dim, keepdim, dtype);
}

WICK_COMPOSITE_METHOD(cumsum_, (const Tensor& self, int64_t dim, optional<ScalarType> dtype) -> Tensor&) {
  return scan_in_place(ops::cumsum, self, dim, dtype);
}

WICK_COMPOSITE_METHOD(cumprod_, (const Tensor& self, int64_t dim, optional<ScalarType> dtype) -> Tensor&) {
  return scan_in_place(ops::cumprod, self, dim, dtype);
}

}  // namespace wick
