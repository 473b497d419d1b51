#include <wick/ops/scan.h>

#include <wick/ops/operators.h>
#include <wick/ops/rearrange.h>
#include <wick/primitives/reduce.h>

#include "src/autocast/casts.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

TensorSpec scan_rule(const Tensor& self, int64_t dim) {
  wrap_dim(dim, self.dim());
  require(self.scalar_type() != kBool, "the result cannot be bool; pass another dtype");
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

/// The rows moved toward their ends by `distance`, which may be negative, with `fill` where nothing arrives.
Tensor shifted(const Tensor& rows, int64_t distance, const Scalar& fill) {
  return constant_pad_nd(rows, {distance, -distance}, fill);
}

/// The gradient of x[k] is the product of what comes before, times s[k] = grad[k] + x[k + 1] * s[k + 1]. Each round
/// doubles the reach of that recurrence. Nothing is divided, so zeros are no special case.
Tensor cumprod_gradient(const Tensor& grad, const Tensor& self, int64_t dim) {
  if (self.dim() == 0 || self.size(dim) <= 1) return grad;
  const Tensor x = self.to(kDouble).movedim(dim, -1);
  Tensor sums = grad.to(kDouble).movedim(dim, -1);
  Tensor factors = shifted(x, -1, 0);
  for (int64_t reach = 1; reach < x.size(-1); reach *= 2) {
    sums = sums.addcmul(factors, shifted(sums, -reach, 0));
    factors = factors * shifted(factors, -reach, 0);
  }
  return (sums * shifted(x.cumprod(-1), 1, 1)).movedim(-1, dim);
}

Tensor converted(const Tensor& self, optional<ScalarType> dtype, Tags policy = Tags::AutocastFloatOnGpu) {
  return self.to(autocast::choose(dtype, policy, self).value_or(self.is_floating_point() ? self.scalar_type() : kLong));
}

using ScanOp = decltype(ops::cumsum);

Tensor& scan_out(std::string_view name, const ScanOp& op, Tensor& out, const Tensor& self, int64_t dim,
                 optional<ScalarType> dtype) {
  in_name_of(name, [&] { op.out(out, self.to(dtype.value_or(out.scalar_type())), dim); });
  return out;
}

Tensor& scan_in_place(std::string_view name, const ScanOp& op, const Tensor& self, int64_t dim,
                      optional<ScalarType> dtype) {
  return in_name_of(name, [&]() -> Tensor& {
    require_dtype("self", self, dtype.value_or(self.scalar_type()));
    return op.in_place(self, self, dim);
  });
}

}  // namespace

constinit ScanOp ops::cumsum{"cumsum(self, dim)", scan_rule, Tags::None,
                             gradient("self", "grad, dim", [](const Tensor& grad, int64_t dim) {
                               return ops::cumsum(grad.flip(dim), dim).flip(dim);
                             })};

constinit ScanOp ops::cumprod{
    "cumprod(self, dim)", scan_rule, Tags::None,
    gradient("self", "grad, self, dim",
             [](const Tensor& grad, const Tensor& self, int64_t dim) { return cumprod_gradient(grad, self, dim); })};

Tensor cumsum(const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  return in_name_of("cumsum", [&] { return ops::cumsum(converted(self, dtype), dim); });
}

Tensor cumprod(const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  return in_name_of("cumprod", [&] { return ops::cumprod(converted(self, dtype), dim); });
}

Tensor& cumsum_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  return scan_out("cumsum_out", ops::cumsum, out, self, dim, dtype);
}

Tensor& cumprod_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  return scan_out("cumprod_out", ops::cumprod, out, self, dim, dtype);
}

Tensor prod(const Tensor& self, int64_t dim, bool keepdim, optional<ScalarType> dtype) {
  return in_name_of("prod", [&] {
    if (dtype == kBool) return self.to(kBool).all(dim, keepdim);
    const Tensor x = converted(self, dtype, Tags::AutocastFloat);
    const int64_t axis = wrap_dim(dim, x.dim());
    if (x.dim() == 0) return x.clone();
    if (x.size(axis) == 0) return x.sum(axis, keepdim, x.scalar_type()) + 1;
    const Tensor last = ops::cumprod(x, axis).narrow(axis, -1, 1);
    return (keepdim ? last : last.squeeze(axis)).clone(MemoryFormat::Contiguous);
  });
}

Tensor prod(const Tensor& self, optional<ScalarType> dtype) {
  return in_name_of("prod", [&] { return prod(self.flatten(), 0, false, dtype); });
}

Tensor& prod_out(Tensor& out, const Tensor& self, optional<ScalarType> dtype) {
  return forms::copied_out("prod_out", out, self, [&] { return prod(self, dtype.value_or(out.scalar_type())); });
}

Tensor& prod_out(Tensor& out, const Tensor& self, int64_t dim, bool keepdim, optional<ScalarType> dtype) {
  return forms::copied_out("prod_out", out, self,
                           [&] { return prod(self, dim, keepdim, dtype.value_or(out.scalar_type())); });
}

Tensor Tensor::cumsum(int64_t dim, optional<ScalarType> dtype) const { return wick::cumsum(*this, dim, dtype); }
Tensor Tensor::cumprod(int64_t dim, optional<ScalarType> dtype) const { return wick::cumprod(*this, dim, dtype); }
Tensor Tensor::prod(optional<ScalarType> dtype) const { return wick::prod(*this, dtype); }
Tensor Tensor::prod(int64_t dim, bool keepdim, optional<ScalarType> dtype) const {
  return wick::prod(*this, dim, keepdim, dtype);
}

Tensor& Tensor::cumsum_(int64_t dim, optional<ScalarType> dtype) const {
  return scan_in_place("cumsum_", ops::cumsum, *this, dim, dtype);
}

Tensor& Tensor::cumprod_(int64_t dim, optional<ScalarType> dtype) const {
  return scan_in_place("cumprod_", ops::cumprod, *this, dim, dtype);
}

}  // namespace wick
