#include <wick/ops/compare.h>

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/operators.h>

#include "src/common/pieces.h"
#include "src/core/deferral.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"
#include "src/ops/pointwise_rules.h"

namespace wick {
namespace ops {

constinit BinaryOp eq{"eq(self, other)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit BinaryOp ne{"ne(self, other)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit BinaryOp lt{"lt(self, other)", rules::boolean, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp le{"le(self, other)", rules::boolean, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp gt{"gt(self, other)", rules::boolean, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp ge{"ge(self, other)", rules::boolean, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp logical_and{"logical_and(self, other)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit BinaryOp logical_or{"logical_or(self, other)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit BinaryOp logical_xor{"logical_xor(self, other)", rules::boolean, kAnalytic, kNotDifferentiable};

}  // namespace ops

namespace {

/// Kernels compare 16-bit floats in float32, where the float16 nearest to 0.1 differs from the number 0.1. So both
/// operands are first rounded to their common dtype.
constexpr auto comparing(const ops::BinaryOp& op) {
  return [&op](const auto& to, const Tensor& self, const auto& other) -> decltype(auto) {
    const Tensor& right = forms::operand(other);
    if (!self.defined() || !right.defined()) return to(op, self, right);
    const ScalarType common = promoted_type({&self, &right});
    return isReducedFloatingType(common) ? to(op, self.to(common), right.to(common)) : to(op, self, right);
  };
}

}  // namespace

WICK_BINARY(eq, comparing(ops::eq));
WICK_BINARY(ne, comparing(ops::ne));
WICK_BINARY(lt, comparing(ops::lt));
WICK_BINARY(le, comparing(ops::le));
WICK_BINARY(gt, comparing(ops::gt));
WICK_BINARY(ge, comparing(ops::ge));
WICK_FORMS(logical_and, ops::logical_and, (const Tensor& self, const Tensor& other));
WICK_FORMS(logical_or, ops::logical_or, (const Tensor& self, const Tensor& other));
WICK_FORMS(logical_xor, ops::logical_xor, (const Tensor& self, const Tensor& other));

WICK_COMPOSITE(isclose, (const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) -> Tensor) {
  require(self.scalar_type() == other.scalar_type(), "the tensors are {} and {}; convert one with .to()",
          self.scalar_type(), other.scalar_type());
  require(rtol >= 0 && atol >= 0, "rtol is {} and atol is {}; use 0 or more", rtol, atol);
  const NoGradGuard no_grad;
  const auto compare = [&](TensorList both) {
    Tensor close = both[0] == both[1];
    if (equal_nan) close |= both[0].isnan() & both[1].isnan();
    if (rtol == 0 && atol == 0) return close;
    const Tensor expected = isIntegralType(both[1].scalar_type(), true) ? both[1].to(kDouble) : both[1];
    const Tensor error = (both[0].to(expected.scalar_type()) - expected).abs();
    return close | (error.isfinite() & (error <= atol + (rtol * expected).abs()));
  };
  if (self.sizes() != other.sizes() || self.numel() <= piece_size(self.device())) return compare({self, other});
  return laid_out_like(map_pieces({self, other}, {}, compare), self);
}

WICK_COMPOSITE(allclose, (const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) -> bool) {
  const deferral::ReaderName name("allclose");
  return isclose(self, other, rtol, atol, equal_nan).all().item<bool>();
}

WICK_COMPOSITE(equal, (const Tensor& self, const Tensor& other) -> bool) {
  const deferral::ReaderName name("equal");
  return self.sizes() == other.sizes() && (self == other).all().item<bool>();
}

Tensor Tensor::isclose(const Tensor& other, double rtol, double atol, bool equal_nan) const {
  return wick::isclose(*this, other, rtol, atol, equal_nan);
}
bool Tensor::allclose(const Tensor& other, double rtol, double atol, bool equal_nan) const {
  return wick::allclose(*this, other, rtol, atol, equal_nan);
}
bool Tensor::equal(const Tensor& other) const { return wick::equal(*this, other); }

}  // namespace wick
