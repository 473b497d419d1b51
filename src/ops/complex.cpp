#include <wick/ops/complex.h>

#include <wick/ops/binary.h>
#include <wick/ops/elementary.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/ops/forms.h"
#include "src/ops/view_rules.h"

#include <numbers>

namespace wick {
namespace {

constexpr Tags kOnParts = Tags::Pointwise | Tags::HandlesComplex;

TensorSpec complex_rule(const Tensor& re, const Tensor& im) {
  require(re.scalar_type() == kFloat || re.scalar_type() == kDouble,
          "the parts are {}; convert them to float32 or float64", re.scalar_type());
  require_dtype("the second operand", im, re.scalar_type());
  return pointwise_spec({&re, &im}, toComplexType(re.scalar_type()));
}

TensorSpec conj_rule(const Tensor& self) {
  require(self.is_complex(), "the tensor is {} but must be complex; use it as it is", self.scalar_type());
  return pointwise_spec({&self}, self.scalar_type());
}

TensorSpec magnitude_rule(const Tensor& self) {
  return conj_rule(self).dense_like(toRealValueType(self.scalar_type()));
}

}  // namespace

constinit decltype(ops::view_as_real) ops::view_as_real{
    "view_as_real(self)", [](const Tensor& self) { return views::view_as_real(self.spec()); }, Tags::View,
    gradient("self", "grad", [](const Tensor& grad) { return ops::complex(grad.select(-1, 0), grad.select(-1, 1)); })};

constinit decltype(ops::view_as_complex) ops::view_as_complex{
    "view_as_complex(self)", [](const Tensor& self) { return views::view_as_complex(self.spec()); }, Tags::View,
    gradient("self", "grad", [](const Tensor& grad) { return ops::view_as_real(grad); })};

constinit ops::BinaryOp ops::complex{"complex(real, imag)", complex_rule, kOnParts,
                                     gradient("real", "grad", [](const Tensor& grad) { return real(grad); }),
                                     gradient("imag", "grad", [](const Tensor& grad) { return imag(grad); })};

constinit ops::UnaryOp ops::conj{"conj(self)", conj_rule, kOnParts,
                                 gradient("self", "grad", [](const Tensor& grad) { return grad.conj(); })};

constinit ops::UnaryOp ops::magnitude{
    "magnitude(self)", magnitude_rule, kOnParts,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self.sgn(); })};

WICK_COMPOSITE(view_as_real, (const Tensor& self) -> Tensor) { return ops::view_as_real(self); }

WICK_COMPOSITE(view_as_complex, (const Tensor& self) -> Tensor) { return ops::view_as_complex(self); }

WICK_COMPOSITE_FORMS(complex, (OUT), (const Tensor& real, const Tensor& imag)->Tensor) {
  return ops::complex(real, imag);
}

WICK_COMPOSITE_FORMS(polar, (OUT), (const Tensor& abs, const Tensor& angle)->Tensor) {
  complex_rule(abs, angle);
  return ops::complex(abs * angle.cos(), abs * angle.sin());
}

WICK_COMPOSITE(real, (const Tensor& self) -> Tensor) { return self.is_complex() ? ops::view_as_real(self).select(-1, 0) : self; }

WICK_COMPOSITE(imag, (const Tensor& self) -> Tensor) { return ops::view_as_real(self).select(-1, 1); }

WICK_COMPOSITE_FORMS(angle, (METHOD, OUT), (const Tensor& self)->Tensor) {
  if (self.is_complex()) return atan2(imag(self), real(self));
  const Tensor x = as_inexact(self);
  return where(x.isnan(), x.floor(), zeros_like(x).masked_fill_(x < 0, std::numbers::pi));
}

WICK_COMPOSITE_FORMS(conj, (METHOD), (const Tensor& self)->Tensor) {
  return self.is_complex() ? ops::conj(self) : self;
}

WICK_COMPOSITE_FORMS(conj_physical, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor) {
  return self.conj();
}

WICK_COMPOSITE_FORMS(resolve_conj, (METHOD), (const Tensor& self)->Tensor) { return self; }

WICK_COMPOSITE_FORMS(resolve_neg, (METHOD), (const Tensor& self)->Tensor) { return self; }

WICK_COMPOSITE_FORMS(is_conj, (METHOD), (const Tensor& /*self*/)->bool) { return false; }

WICK_COMPOSITE_FORMS(is_neg, (METHOD), (const Tensor& /*self*/)->bool) { return false; }

WICK_COMPOSITE_FORMS(isreal, (METHOD), (const Tensor& self)->Tensor) {
  return self.is_complex() ? imag(self) == 0 : ones_like(self, kBool);
}

}  // namespace wick
