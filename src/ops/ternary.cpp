#include <wick/ops/ternary.h>

#include <wick/primitives/pointwise.h>

#include "src/ops/forms.h"

namespace wick {
namespace ops {
namespace {

TensorSpec where_rule(const Tensor& condition, const Tensor& self, const Tensor& other) {
  require(condition.scalar_type() == kBool || condition.scalar_type() == kByte,
          "the condition is {}, not bool; compare it with 0 first", condition.scalar_type());
  return pointwise_spec({&condition, &self, &other}, promoted_type({&self, &other}));
}

}  // namespace

constinit TernaryOp where{
    "where(condition, self, other)", where_rule, Tags::Pointwise,
    gradient("self", "grad, condition",
             [](const Tensor& grad, const Tensor& condition) { return wick::where(condition, grad, 0); }),
    gradient("other", "grad, condition",
             [](const Tensor& grad, const Tensor& condition) { return wick::where(condition, 0, grad); })};

}  // namespace ops

Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other) {
  return ops::where(condition, self, other);
}
Tensor where(const Tensor& condition, const Tensor& self, const Scalar& other) {
  return ops::where(condition, self, wrap_number(other));
}
Tensor where(const Tensor& condition, const Scalar& self, const Tensor& other) {
  return ops::where(condition, wrap_number(self), other);
}
Tensor where(const Tensor& condition, const Scalar& self, const Scalar& other) {
  return ops::where(condition, wrap_number(self), wrap_number(other));
}
Tensor& where_out(Tensor& out, const Tensor& condition, const Tensor& self, const Tensor& other) {
  return forms::Into{out}(ops::where, condition, self, other);
}

Tensor Tensor::where(const Tensor& condition, const Tensor& other) const {
  return wick::where(condition, *this, other);
}
Tensor Tensor::where(const Tensor& condition, const Scalar& other) const {
  return wick::where(condition, *this, other);
}

}  // namespace wick
