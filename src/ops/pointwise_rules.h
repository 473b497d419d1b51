#pragma once

#include <wick/dispatch/derivative.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/create.h>

#include "src/ops/requirements.h"

// The rules of pointwise operators, which differ only in the dtype of the result.

namespace wick::rules {

template <class... Operands>
TensorSpec promoted(const Operands&... operands) {
  return pointwise_spec({&operands...}, promoted_type({&operands...}));
}

/// Integers give the default floating type.
template <class... Operands>
TensorSpec floating(const Operands&... operands) {
  const ScalarType type = promoted_type({&operands...});
  return pointwise_spec({&operands...}, isIntegralType(type, true) ? get_default_dtype().toScalarType() : type);
}

template <class... Operands>
TensorSpec numeric(const Operands&... operands) {
  TensorSpec spec = promoted(operands...);
  require(spec.dtype != kBool, "bool is not supported; use a logical operator, or convert with .to()");
  return spec;
}

/// The dtype of the first operand, which must be floating. The others are its parameters.
template <class... Parameters>
TensorSpec real(const Tensor& self, const Parameters&... parameters) {
  require_floating("the input", self.scalar_type());
  return pointwise_spec({&self, &parameters...}, self.scalar_type());
}

template <class... Operands>
TensorSpec integral(const Operands&... operands) {
  TensorSpec spec = promoted(operands...);
  require(isIntegralType(spec.dtype, true), "{} has no bits to work on; convert to an integer dtype with .to()",
          spec.dtype);
  return spec;
}

template <class... Operands>
TensorSpec boolean(const Operands&... operands) {
  return pointwise_spec({&operands...}, kBool);
}

}  // namespace wick::rules

namespace wick {

/// The tags of a pointwise function that extends to complex numbers.
inline constexpr Tags kAnalytic = Tags::Pointwise | Tags::Holomorphic;

/// The gradient of an input of which the result is a step function, as for `floor`.
constexpr auto zero_gradient(std::string_view input) {
  return gradient(input, "grad", [](const Tensor& grad) { return zeros_like(grad); });
}

/// The gradient of an input that is added to the result unscaled.
constexpr auto same_gradient(std::string_view input) {
  return gradient(input, "grad", [](const Tensor& grad) { return grad; });
}

}  // namespace wick
