#pragma once

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/primitives/copy.h>

#include "src/core/check.h"

// The functional, in-place and _out forms of a public pointwise function, from one body. That body is a primitive, or
// a generic lambda which takes a destination first and ends by calling it: `to(primitive, operands...)`.

namespace wick::forms {

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the result is used within the same expression
inline const Tensor& operand(const Tensor& tensor) { return tensor; }
inline Tensor operand(const Scalar& number) { return wrap_number(number); }

struct Fresh {
  template <class Primitive, class... Operands>
  Tensor operator()(const Primitive& op, const Operands&... operands) const {
    return op(operand(operands)...);
  }
};

struct Over {
  const Tensor& target;

  template <class Primitive, class... Operands>
  Tensor& operator()(const Primitive& op, const Operands&... operands) const {
    return op.in_place(target, operand(operands)...);
  }
};

struct Into {
  Tensor& out;

  template <class Primitive, class... Operands>
  Tensor& operator()(const Primitive& op, const Operands&... operands) const {
    op.out(out, operand(operands)...);
    return out;
  }
};

template <class Destination, class Body, class... Arguments>
decltype(auto) run(std::string_view name, const Destination& to, const Body& body, const Arguments&... arguments) {
  return in_name_of(name, [&]() -> decltype(auto) {
    if constexpr (std::is_base_of_v<Operator, Body>) {
      return to(body, arguments...);
    } else {
      return body(to, arguments...);
    }
  });
}

/// The _out form of a composite function: a copy of what `compute` returns.
template <class Compute>
Tensor& copied_out(std::string_view name, Tensor& out, const Compute& compute) {
  in_name_of(name, [&] {
    const Tensor result = compute();
    ops::copy.out(out, result, result.spec().dense_like(result.scalar_type()));
  });
  return out;
}

}  // namespace wick::forms

/// Defines `name(self)`, `name_(self)`, `name_out(out, self)` and the two methods.
#define WICK_UNARY(name, body)                                                                         \
  Tensor name(const Tensor& self) { return forms::run(#name, forms::Fresh{}, body, self); }            \
  Tensor& name##_(const Tensor& self) { return forms::run(#name "_", forms::Over{self}, body, self); } \
  Tensor& name##_out(Tensor& out, const Tensor& self) {                                                \
    return forms::run(#name "_out", forms::Into{out}, body, self);                                     \
  }                                                                                                    \
  Tensor Tensor::name() const { return wick::name(*this); }                                            \
  Tensor& Tensor::name##_() const { return wick::name##_(*this); }

// A further parameter, given as its type and its name, or nothing.
#define WICK_PARAMETER(Type, ...) __VA_OPT__(, Type __VA_ARGS__)
#define WICK_ARGUMENT(Type, ...) __VA_OPT__(, __VA_ARGS__)

/// Defines `name(self, other)` and `name_out(out, self, other)`. Last may come a third parameter's type and name.
#define WICK_BINARY_FUNCTIONS(name, body, Self, Other, ...)                                           \
  Tensor name(const Self& self, const Other& other WICK_PARAMETER(__VA_ARGS__)) {                     \
    return forms::run(#name, forms::Fresh{}, body, self, other WICK_ARGUMENT(__VA_ARGS__));           \
  }                                                                                                   \
  Tensor& name##_out(Tensor& out, const Self& self, const Other& other WICK_PARAMETER(__VA_ARGS__)) { \
    return forms::run(#name "_out", forms::Into{out}, body, self, other WICK_ARGUMENT(__VA_ARGS__));  \
  }

/// Defines those for a tensor on the left, and the methods `name` and `name_`.
#define WICK_BINARY_FOR(name, body, Other, ...)                                                      \
  WICK_BINARY_FUNCTIONS(name, body, Tensor, Other, __VA_ARGS__)                                      \
  Tensor Tensor::name(const Other& other WICK_PARAMETER(__VA_ARGS__)) const {                        \
    return wick::name(*this, other WICK_ARGUMENT(__VA_ARGS__));                                      \
  }                                                                                                  \
  Tensor& Tensor::name##_(const Other& other WICK_PARAMETER(__VA_ARGS__)) const {                    \
    return forms::run(#name "_", forms::Over{*this}, body, *this, other WICK_ARGUMENT(__VA_ARGS__)); \
  }

/// Defines all that for a tensor and for a number on the right.
#define WICK_BINARY(name, body, ...)               \
  WICK_BINARY_FOR(name, body, Tensor, __VA_ARGS__) \
  WICK_BINARY_FOR(name, body, Scalar, __VA_ARGS__)
