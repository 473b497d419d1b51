#pragma once

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/copy.h>

#include "src/dispatch/writes.h"
#include "src/ops/composite.h"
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

/// Writes no result unless all of them fit.
void copy_to_outs(TensorList outs, ArrayRef<TensorList> inputs, TensorList results);

template <class Function, class... Arguments>
Tensor& call_and_copy(Overlap allowed, Function function, Tensor& out, const Arguments&... arguments) {
  return copy_to_out(out, allowed, {detail::tensors_in(arguments)...}, [&] { return function(arguments...); });
}

/// The same for a composite with `kOuts` results. `all` has the tensors to write to, and then the arguments.
template <size_t kOuts, class Function, class... All>
auto call_and_copy_each(Function function, All&&... all) {
  const std::tuple<All&...> given(all...);
  return [&]<size_t... O, size_t... I>(std::index_sequence<O...> /*outs*/, std::index_sequence<I...> /*arguments*/) {
    const autocast::Override off;
    const auto results = function(std::get<kOuts + I>(given)...);
    copy_to_outs({std::get<O>(given)...}, {detail::tensors_in(std::get<kOuts + I>(given))...},
                 {std::get<O>(results)...});
    return std::tie(std::get<O>(given)...);
  }(std::make_index_sequence<kOuts>(), std::make_index_sequence<sizeof...(All) - kOuts>());
}

/// Writes a composite's result over `self`. Throws if it has other sizes, or a dtype of a higher kind.
Tensor& copy_in_place(const Tensor& self, const Tensor& result);

/// An argument of an in-place form. Autograd may save it, so it is copied if the write would change it.
Tensor kept_from(const Tensor& self, const Tensor& argument, bool records);
template <class T>
const T& kept_from(const Tensor& /*self*/, const T& argument, bool /*records*/) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the same expression
}

template <class Function, class... Arguments>
Tensor& call_in_place(Function function, const Tensor& self, const Arguments&... arguments) {
  const autocast::Override off;
  const bool records = records_gradient({self, detail::tensors_in(arguments)...});
  return copy_in_place(self, function(kept_from(self, self, records), kept_from(self, arguments, records)...));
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

/// Defines `name_out(out, ...)` for a factory, which takes its options from `out`.
#define WICK_FACTORY_OUT(name, parameters)                                             \
  WICK_WRAPPER(name##_out, (Tensor&, WICK_UNWRAP parameters), (->Tensor&), name##_out, \
               forms::copy_to_out(p, forms::Overlap::Any, {},                          \
                                  [&] { return name(WICK_ARGUMENTS_AFTER_OUT(parameters), p.options()); }))

// These macros take a whole signature, as `WICK_COMPOSITE` does. `list` names the further forms to define, in
// parentheses: METHOD, IN_PLACE (the function `name_`), IN_PLACE_METHOD, and OUT or, for several results, OUT_2 to
// OUT_4.

/// `WICK_COMPOSITE`, with forms that copy its result.
#define WICK_COMPOSITE_FORMS(name, list, ...) \
  WICK_EACH_FORM(WICK_COPYING_, name, name, (__VA_ARGS__), WICK_UNWRAP list) WICK_COMPOSITE(name, __VA_ARGS__)
#define WICK_AUTOCAST_COMPOSITE_FORMS(name, policy, list, ...)               \
  WICK_EACH_FORM(WICK_COPYING_, name, name, (__VA_ARGS__), WICK_UNWRAP list) \
  WICK_AUTOCAST_COMPOSITE(name, policy, __VA_ARGS__)

/// Defines `name` and its forms as other names for those of `target`.
#define WICK_ALIAS(name, target, list, ...)                                                         \
  WICK_EACH_FORM(WICK_ALIASING_, name, target, (__VA_ARGS__), WICK_UNWRAP list)                     \
  WICK_WRAPPER(name, WICK_PARAMETERS_IN(__VA_ARGS__), (->detail::ResultOf<auto __VA_ARGS__>), name, \
               wick::target(WICK_ARGUMENTS(WICK_PARAMETERS_IN(__VA_ARGS__))))

/// Defines the method `name`, which calls the function of that name.
#define WICK_AS_METHOD(name, ...) WICK_COPYING_METHOD(name, name, WICK_PARAMETERS_IN(__VA_ARGS__), (__VA_ARGS__))

// Each form gets the names, the parameters and the whole signature, the last two in parentheses.

#define WICK_COPYING_METHOD(name, target, parameters, signature)                                                       \
  auto Tensor::name(WICK_RENAMED(WICK_AFTER_SELF(parameters))) const -> detail::ResultOf<auto WICK_UNWRAP signature> { \
    return wick::name(WICK_METHOD_ARGUMENTS(parameters));                                                              \
  }
#define WICK_COPYING_IN_PLACE(name, target, parameters, signature) \
  WICK_WRAPPER(name##_, parameters, (->Tensor&), name##_,          \
               forms::call_in_place(WICK_OVERLOAD(name, signature), WICK_ARGUMENTS(parameters)))
#define WICK_COPYING_IN_PLACE_METHOD(name, target, parameters, signature)               \
  WICK_WRAPPER(Tensor::name##_, WICK_AFTER_SELF(parameters), (const->Tensor&), name##_, \
               forms::call_in_place(WICK_OVERLOAD(wick::name, signature), WICK_METHOD_ARGUMENTS(parameters)))
#define WICK_COPYING_OUT(name, target, parameters, signature) WICK_OUT_BY_COPY(name, Overlap::Identical, parameters)
#define WICK_COPYING_OUT_2(name, target, parameters, signature) \
  WICK_COPYING_OUTS(name, 2, (Tensor&, Tensor&), parameters, signature)
#define WICK_COPYING_OUT_3(name, target, parameters, signature) \
  WICK_COPYING_OUTS(name, 3, (Tensor&, Tensor&, Tensor&), parameters, signature)
#define WICK_COPYING_OUT_4(name, target, parameters, signature) \
  WICK_COPYING_OUTS(name, 4, (Tensor&, Tensor&, Tensor&, Tensor&), parameters, signature)
#define WICK_COPYING_OUTS(name, count, outs, parameters, signature)                                                  \
  WICK_WRAPPER(name##_out, (WICK_UNWRAP outs, WICK_UNWRAP parameters), (->std::tuple<WICK_UNWRAP outs>), name##_out, \
               forms::call_and_copy_each<count>(WICK_OVERLOAD(name, signature),                                      \
                                                WICK_ARGUMENTS((WICK_UNWRAP outs, WICK_UNWRAP parameters))))

#define WICK_ALIASING_METHOD WICK_COPYING_METHOD
#define WICK_ALIASING_IN_PLACE(name, target, parameters, signature) \
  WICK_WRAPPER(name##_, parameters, (->Tensor&), name##_, target##_(WICK_ARGUMENTS(parameters)))
#define WICK_ALIASING_IN_PLACE_METHOD(name, target, parameters, signature)              \
  WICK_WRAPPER(Tensor::name##_, WICK_AFTER_SELF(parameters), (const->Tensor&), name##_, \
               target##_(WICK_ARGUMENTS(WICK_AFTER_SELF(parameters))))
#define WICK_ALIASING_OUT(name, target, parameters, signature)                         \
  WICK_WRAPPER(name##_out, (Tensor&, WICK_UNWRAP parameters), (->Tensor&), name##_out, \
               target##_out(WICK_ARGUMENTS((Tensor&, WICK_UNWRAP parameters))))

#define WICK_OVERLOAD(name, signature) static_cast<auto(*) WICK_UNWRAP signature>(name)

#define WICK_EACH_FORM(kind, name, target, signature, ...) \
  __VA_OPT__(WICK_FORM_1(kind, (name, target, WICK_PARAMETERS_IN signature, signature), __VA_ARGS__))
#define WICK_FORM_1(kind, arguments, form, ...) \
  kind##form arguments __VA_OPT__(WICK_FORM_2(kind, arguments, __VA_ARGS__))
#define WICK_FORM_2(kind, arguments, form, ...) \
  kind##form arguments __VA_OPT__(WICK_FORM_3(kind, arguments, __VA_ARGS__))
#define WICK_FORM_3(kind, arguments, form, ...) \
  kind##form arguments __VA_OPT__(WICK_FORM_4(kind, arguments, __VA_ARGS__))
#define WICK_FORM_4(kind, arguments, form) kind##form arguments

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
