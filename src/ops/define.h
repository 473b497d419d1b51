#pragma once

#include "src/autocast/casts.h"
#include "src/core/check.h"

#include <utility>

// The macros that define a composite: a public function that is made of other operators. Write one as an ordinary
// function, with the signature from its header but without the defaults:
//
//   WICK_COMPOSITE(outer, (const Tensor& self, const Tensor& vec2) -> Tensor) { return self.unsqueeze(1) * vec2; }
//
// An error from any operator that the body calls then carries the composite's name, which is the one that users know.

/// Defines the function `name`.
#define WICK_COMPOSITE(name, ...)                                                                   \
  static auto body_of_##name __VA_ARGS__;                                                           \
  WICK_WRAPPER(name, WICK_PARAMETERS_IN(__VA_ARGS__), (->detail::ResultOf<auto __VA_ARGS__>), name, \
               body_of_##name(WICK_ARGUMENTS(WICK_PARAMETERS_IN(__VA_ARGS__))))                     \
  static auto body_of_##name __VA_ARGS__

/// Defines a function whose autocast policy is not that of its parts. Under autocast, the body gets operands that
/// `policy` has converted, and runs with autocast off.
#define WICK_AUTOCAST_COMPOSITE(name, policy, ...)                                                  \
  static auto body_of_##name __VA_ARGS__;                                                           \
  WICK_WRAPPER(name, WICK_PARAMETERS_IN(__VA_ARGS__), (->detail::ResultOf<auto __VA_ARGS__>), name, \
               autocast::call(policy, static_cast<auto(*) __VA_ARGS__>(body_of_##name),             \
                              WICK_ARGUMENTS(WICK_PARAMETERS_IN(__VA_ARGS__))))                     \
  static auto body_of_##name __VA_ARGS__

/// Defines the method `Tensor::name`. The signature starts with `const Tensor& self`, which receives `*this`.
#define WICK_COMPOSITE_METHOD(name, ...)                                               \
  static auto body_of_##name __VA_ARGS__;                                              \
  WICK_WRAPPER(Tensor::name, WICK_AFTER_SELF(WICK_PARAMETERS_IN(__VA_ARGS__)),         \
               (const->detail::ResultOf<auto __VA_ARGS__>), name,                      \
               body_of_##name(WICK_METHOD_ARGUMENTS(WICK_PARAMETERS_IN(__VA_ARGS__)))) \
  static auto body_of_##name __VA_ARGS__

// What follows is the plumbing. A wrapper must pass its parameters on, but the preprocessor cannot pick the name out of
// `const Tensor& self`. So the wrapper takes each parameter's type, and calls the parameters p, pp, ppp and so on.

namespace wick::detail {

template <class Signature>
struct SignatureTraits;
template <class R, class First, class... Others>
struct SignatureTraits<R(First, Others...)> {
  using Result = R;
  using FirstParameter = First;
};

template <class Signature>
using ResultOf = typename SignatureTraits<Signature>::Result;
template <class Signature>
using FirstParameterOf = typename SignatureTraits<Signature>::FirstParameter;

}  // namespace wick::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and pieces of declarations.

/// Defines `function` to return `call`, and to put `name` on its errors. `suffix`, in parentheses, follows the
/// parameters.
#define WICK_WRAPPER(function, parameters, suffix, name, call) \
  auto function(WICK_RENAMED(parameters)) WICK_UNWRAP suffix { \
    try {                                                      \
      return call;                                             \
    } catch (Error & error) {                                  \
      error.attribute_to(#name);                               \
      throw;                                                   \
    }                                                          \
  }

// These take a list of parameters in parentheses.
#define WICK_RENAMED(parameters) WICK_FOR_EACH(WICK_PARAMETER, WICK_UNWRAP parameters)
#define WICK_ARGUMENTS(parameters) WICK_FOR_EACH(WICK_ARGUMENT, WICK_UNWRAP parameters)
#define WICK_AFTER_SELF(parameters) (WICK_DROP_FIRST parameters)
#define WICK_METHOD_ARGUMENTS(parameters) WICK_THIS_AND(WICK_ARGUMENTS(WICK_AFTER_SELF(parameters)))

/// `(parameters)` from `(parameters) -> Result`.
#define WICK_PARAMETERS_IN(...) WICK_APPLY(WICK_FIRST, WICK_ADD_COMMA __VA_ARGS__)

#define WICK_PARAMETER(declaration, name) detail::FirstParameterOf<void(declaration)> name
#define WICK_ARGUMENT(declaration, name) std::forward<decltype(name)>(name)
#define WICK_THIS_AND(...) *this __VA_OPT__(, __VA_ARGS__)
#define WICK_UNWRAP(...) __VA_ARGS__
#define WICK_FIRST(first, ...) first
#define WICK_DROP_FIRST(first, ...) __VA_ARGS__
#define WICK_ADD_COMMA(...) (__VA_ARGS__),
#define WICK_APPLY(macro, ...) macro(__VA_ARGS__)

// A macro cannot call itself, so each step leaves the next one for a later scan. There are scans for 16 parameters.
#define WICK_FOR_EACH(macro, ...) __VA_OPT__(WICK_SCAN_16(WICK_STEP(macro, p, __VA_ARGS__)))
#define WICK_STEP(macro, name, first, ...) \
  macro(first, name) __VA_OPT__(, WICK_NEXT_STEP WICK_LATER(macro, name##p, __VA_ARGS__))
#define WICK_NEXT_STEP() WICK_STEP
#define WICK_LATER ()
#define WICK_SCAN_16(...) WICK_SCAN_4(WICK_SCAN_4(WICK_SCAN_4(WICK_SCAN_4(__VA_ARGS__))))
#define WICK_SCAN_4(...) WICK_SCAN(WICK_SCAN(WICK_SCAN(WICK_SCAN(__VA_ARGS__))))
#define WICK_SCAN(...) __VA_ARGS__

// NOLINTEND(bugprone-macro-parentheses)
