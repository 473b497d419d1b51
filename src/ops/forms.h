#pragma once

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/copy.h>

#include "src/dispatch/writes.h"
#include "src/ops/define.h"
#include "src/ops/pointwise_rules.h"

// The functional, in-place and _out forms of a public function, from one body. That body is a primitive, or a generic
// lambda that takes the form first and ends by calling it: `to(primitive, operands...)`.

namespace wick::forms {

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the result is used within the same expression
inline const Tensor& operand(const Tensor& tensor) { return tensor; }
inline Tensor operand(const Scalar& number) { return wrap_number(number); }

/// Calls `use` with the operands. Numbers among them become tensors, unless `Primitive` takes them as they are.
template <class Primitive, class Use, class... Operands>
decltype(auto) with_operands(const Use& use, const Operands&... operands) {
  if constexpr (std::is_invocable_v<const Primitive&, const Operands&...>) {
    return use(operands...);
  } else {
    return use(operand(operands)...);
  }
}

/// Puts the result in a new tensor.
struct Functional {
  /// Throws if `input` overlaps the tensor to be written. A body calls this for an input that it reads before it calls
  /// the primitive, since the dispatcher cannot check that one.
  static void require_no_overlap(const Tensor& /*input*/) {}
  /// A new result follows the layout of its input. Passing the input through this makes it contiguous, as in PyTorch.
  static Tensor for_contiguous_result(const Tensor& input) { return input.contiguous(); }

  template <class Primitive, class... Operands>
  Tensor operator()(const Primitive& op, const Operands&... operands) const {
    return with_operands<Primitive>(op, operands...);
  }
};

/// Writes the result over `target`.
struct InPlace {
  const Tensor& target;

  void require_no_overlap(const Tensor& input) const { require_apart(target, input); }
  static Tensor for_contiguous_result(const Tensor& input) { return input; }

  template <class Primitive, class... Operands>
  Tensor& operator()(const Primitive& op, const Operands&... operands) const {
    return with_operands<Primitive>([&](const auto&... all) -> Tensor& { return op.in_place(target, all...); },
                                    operands...);
  }
};

/// Writes the result to `out`, which is resized if need be.
struct Out {
  Tensor& out;

  void require_no_overlap(const Tensor& input) const { require_apart(out, input); }
  static Tensor for_contiguous_result(const Tensor& input) { return input; }

  template <class Primitive, class... Operands>
  Tensor& operator()(const Primitive& op, const Operands&... operands) const {
    with_operands<Primitive>([&](const auto&... all) { op.out(out, all...); }, operands...);
    return out;
  }
};

template <class To, class Body, class... Arguments>
decltype(auto) run(const To& to, const Body& body, const Arguments&... arguments) {
  if constexpr (std::is_base_of_v<Operator, Body>) {
    return to(body, arguments...);
  } else {
    return body(to, arguments...);
  }
}

/// How the `out` of a composite may overlap its inputs. Anything else throws, as it does in PyTorch.
enum class Overlap : uint8_t { Any, Identical, None };

/// The _out form of a composite: copies what `compute` returns to `out`. No _out form follows autocast.
Tensor& copy_to_out(Tensor& out, Overlap allowed, ArrayRef<TensorList> inputs, FunctionRef<Tensor()> compute);

template <class Function, class... Arguments>
Tensor& call_and_copy(Overlap allowed, Function function, Tensor& out, const Arguments&... arguments) {
  return copy_to_out(out, allowed, {detail::tensors_in(arguments)...}, [&] { return function(arguments...); });
}

}  // namespace wick::forms

// In these macros, `parameters` are those of the functional form, in parentheses and without defaults.
// NOLINTBEGIN(bugprone-macro-parentheses)

/// Defines `name(...)`.
#define WICK_FUNCTIONAL_FORM(name, body, parameters) \
  WICK_WRAPPER(name, parameters, (->Tensor), name, forms::run(forms::Functional{}, body, WICK_ARGUMENTS(parameters)))

/// Defines `name_(self, ...)`.
#define WICK_IN_PLACE_FORM(name, body, parameters)        \
  WICK_WRAPPER(name##_, parameters, (->Tensor&), name##_, \
               forms::run(forms::InPlace{p}, body, WICK_ARGUMENTS(parameters)))

/// Defines `name_out(out, ...)`.
#define WICK_OUT_FORM(name, body, parameters)                                          \
  WICK_WRAPPER(name##_out, (Tensor&, WICK_UNWRAP parameters), (->Tensor&), name##_out, \
               forms::run(forms::Out{p}, body, WICK_ARGUMENTS_AFTER_OUT(parameters)))

/// Defines `name_out(out, ...)` for a composite, as a copy of what `name(...)` returns.
#define WICK_OUT_BY_COPY(name, overlap, parameters)                                             \
  WICK_WRAPPER(name##_out, (Tensor&, WICK_UNWRAP parameters), (->Tensor&), name##_out,          \
               forms::call_and_copy(forms::overlap, static_cast<Tensor(*) parameters>(name), p, \
                                    WICK_ARGUMENTS_AFTER_OUT(parameters)))

#define WICK_ARGUMENTS_AFTER_OUT(parameters) \
  WICK_APPLY(WICK_DROP_FIRST, WICK_ARGUMENTS((Tensor&, WICK_UNWRAP parameters)))

/// Defines the methods `name` and `name_`.
#define WICK_METHOD_FORMS(name, body, parameters)                                       \
  Tensor Tensor::name(WICK_RENAMED(WICK_AFTER_SELF(parameters))) const {                \
    return wick::name(WICK_METHOD_ARGUMENTS(parameters));                               \
  }                                                                                     \
  WICK_WRAPPER(Tensor::name##_, WICK_AFTER_SELF(parameters), (const->Tensor&), name##_, \
               forms::run(forms::InPlace{*this}, body, WICK_METHOD_ARGUMENTS(parameters)))

// NOLINTEND(bugprone-macro-parentheses)

// The usual sets of forms.

/// `name` and `name_out`.
#define WICK_FUNCTIONAL_AND_OUT(name, body, parameters) \
  WICK_FUNCTIONAL_FORM(name, body, parameters) WICK_OUT_FORM(name, body, parameters)

/// `name`, `name_` and `name_out`, with no methods. Activations have these.
#define WICK_FUNCTION_FORMS(name, body, parameters) \
  WICK_FUNCTIONAL_AND_OUT(name, body, parameters) WICK_IN_PLACE_FORM(name, body, parameters)

/// `name`, `name_out`, and the methods `name` and `name_`. Most operators of several tensors have these.
#define WICK_FORMS(name, body, parameters) \
  WICK_FUNCTIONAL_AND_OUT(name, body, parameters) WICK_METHOD_FORMS(name, body, parameters)

/// All three functions and both methods.
#define WICK_ALL_FORMS(name, body, parameters) \
  WICK_FUNCTION_FORMS(name, body, parameters) WICK_METHOD_FORMS(name, body, parameters)

#define WICK_UNARY(name, body) WICK_ALL_FORMS(name, body, (const Tensor& self))

/// `WICK_FORMS` for a tensor and for a number on the right. Further parameters may follow.
#define WICK_BINARY(name, body, ...)                                                           \
  WICK_FORMS(name, body, (const Tensor& self, const Tensor& other __VA_OPT__(, ) __VA_ARGS__)) \
  WICK_FORMS(name, body, (const Tensor& self, const Scalar& other __VA_OPT__(, ) __VA_ARGS__))
