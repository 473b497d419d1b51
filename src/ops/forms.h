#pragma once

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/primitives/copy.h>

#include "src/autocast/state.h"
#include "src/dispatch/writes.h"
#include "src/ops/pointwise_rules.h"

// The functional, in-place and _out forms of a public pointwise function, from one body. That body is a primitive, or
// a generic lambda which takes a destination first and ends by calling it: `to(primitive, operands...)`.

namespace wick::forms {

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the result is used within the same expression
inline const Tensor& operand(const Tensor& tensor) { return tensor; }
inline Tensor operand(const Scalar& number) { return wrap_number(number); }

/// Calls `use` with the operands, and numbers among them as tensors unless `Primitive` takes them as they are.
template <class Primitive, class Use, class... Operands>
decltype(auto) with_operands(const Use& use, const Operands&... operands) {
  if constexpr (std::is_invocable_v<const Primitive&, const Operands&...>) {
    return use(operands...);
  } else {
    return use(operand(operands)...);
  }
}

struct Fresh {
  /// For an input that the body reads before the primitive is called: throws if it is in the memory to be written.
  static void keep_apart(const Tensor& /*input*/) {}
  /// For the input whose layout a new result would follow, where PyTorch's is contiguous.
  static Tensor for_contiguous_result(const Tensor& input) { return input.contiguous(); }

  template <class Primitive, class... Operands>
  Tensor operator()(const Primitive& op, const Operands&... operands) const {
    return with_operands<Primitive>(op, operands...);
  }
};

struct Over {
  const Tensor& target;

  void keep_apart(const Tensor& input) const { require_apart(target, input); }
  static Tensor for_contiguous_result(const Tensor& input) { return input; }

  template <class Primitive, class... Operands>
  Tensor& operator()(const Primitive& op, const Operands&... operands) const {
    return with_operands<Primitive>([&](const auto&... all) -> Tensor& { return op.in_place(target, all...); },
                                    operands...);
  }
};

struct Into {
  Tensor& out;

  void keep_apart(const Tensor& input) const { require_apart(out, input); }
  static Tensor for_contiguous_result(const Tensor& input) { return input; }

  template <class Primitive, class... Operands>
  Tensor& operator()(const Primitive& op, const Operands&... operands) const {
    with_operands<Primitive>([&](const auto&... all) { op.out(out, all...); }, operands...);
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

/// The _out form of a composite function: a copy of what `compute` returns for `inputs`.
template <class Compute>
Tensor& copied_out(std::string_view name, Tensor& out, TensorList inputs, const Compute& compute) {
  in_name_of(name, [&] {
    const autocast::Override off;
    for (const Tensor& input : inputs) require_same_or_apart(out, input);
    const Tensor result = compute();
    ops::copy.out(out, result, result.spec().dense_like(result.scalar_type()));
  });
  return out;
}

/// The same where `out` may not be an input.
template <class Compute>
Tensor& copied_out_apart(std::string_view name, Tensor& out, TensorList inputs, const Compute& compute) {
  return copied_out(name, out, {}, [&] {
    for (const Tensor& input : inputs) require_apart(out, input);
    return compute();
  });
}

}  // namespace wick::forms

// These macros take what follows `self` as two lists in parentheses: the parameters, and their names.
#define WICK_THEN(...) __VA_OPT__(, __VA_ARGS__)

/// Defines `name(self, ...)` and `name_out(out, self, ...)`.
#define WICK_FRESH_AND_OUT(name, body, parameters, names)                          \
  Tensor name(const Tensor& self WICK_THEN parameters) {                           \
    return forms::run(#name, forms::Fresh{}, body, self WICK_THEN names);          \
  }                                                                                \
  Tensor& name##_out(Tensor& out, const Tensor& self WICK_THEN parameters) {       \
    return forms::run(#name "_out", forms::Into{out}, body, self WICK_THEN names); \
  }

/// Defines those and `name_(self, ...)`.
#define WICK_FUNCTIONS(name, body, parameters, names)                            \
  WICK_FRESH_AND_OUT(name, body, parameters, names)                              \
  Tensor& name##_(const Tensor& self WICK_THEN parameters) {                     \
    return forms::run(#name "_", forms::Over{self}, body, self WICK_THEN names); \
  }

/// Defines the methods `name` and `name_`.
#define WICK_METHODS(name, body, parameters, names)                                  \
  Tensor Tensor::name parameters const { return wick::name(*this WICK_THEN names); } \
  Tensor& Tensor::name##_ parameters const {                                         \
    return forms::run(#name "_", forms::Over{*this}, body, *this WICK_THEN names);   \
  }

/// Defines the two methods, `name(self, ...)` and `name_out(out, self, ...)`.
#define WICK_FORMS(name, body, parameters, names)   \
  WICK_FRESH_AND_OUT(name, body, parameters, names) \
  WICK_METHODS(name, body, parameters, names)

/// Defines the two methods and all three functions.
#define WICK_ALL_FORMS(name, body, parameters, names) \
  WICK_FUNCTIONS(name, body, parameters, names)       \
  WICK_METHODS(name, body, parameters, names)

#define WICK_UNARY(name, body) WICK_ALL_FORMS(name, body, (), ())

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
