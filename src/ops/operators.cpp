#include <wick/ops/operators.h>

#include <wick/dispatch/rules.h>

namespace wick {

#define WICK_OPERATOR(symbol, name)                                              \
  Tensor operator symbol(const Tensor& a, const Tensor& b) { return a.name(b); } \
  Tensor operator symbol(const Tensor& a, const Scalar& b) { return a.name(b); } \
  Tensor operator symbol(const Scalar& a, const Tensor& b) { return wrap_number(a).name(b); }

#define WICK_ASSIGNMENT(symbol, name)                                           \
  Tensor& Tensor::operator symbol(const Tensor & other) { return name(other); } \
  Tensor& Tensor::operator symbol(const Scalar & other) { return name(other); }

// clang-format off
WICK_OPERATOR(+, add)
WICK_OPERATOR(-, sub)
WICK_OPERATOR(*, mul)
WICK_OPERATOR(/, div)
WICK_OPERATOR(%, remainder)
WICK_OPERATOR(&, bitwise_and)
WICK_OPERATOR(|, bitwise_or)
WICK_OPERATOR(^, bitwise_xor)
WICK_OPERATOR(==, eq)
WICK_OPERATOR(!=, ne)
WICK_OPERATOR(<, lt)
WICK_OPERATOR(<=, le)
WICK_OPERATOR(>, gt)
WICK_OPERATOR(>=, ge)

WICK_ASSIGNMENT(+=, add_)
WICK_ASSIGNMENT(-=, sub_)
WICK_ASSIGNMENT(*=, mul_)
WICK_ASSIGNMENT(/=, div_)
WICK_ASSIGNMENT(&=, bitwise_and_)
WICK_ASSIGNMENT(|=, bitwise_or_)
WICK_ASSIGNMENT(^=, bitwise_xor_)
// clang-format on

}  // namespace wick
