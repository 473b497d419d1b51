// Includes the public headers with the macros of Note [Function table] defined so that each use records a
// `Declaration`. The uses are numbered by __COUNTER__, and `declaration_at<N>` returns the N-th.

#include "src/call/declaration.h"

#include <utility>

namespace wick {
class Tensor;
}

namespace wick::detail {

/// Carries a use's number as a type. Its second argument lets a call find the friends of `Tensor`.
template <int kNumber, class = Tensor>
struct Number {};

/// A function's macro specialises this. Within `Tensor` that is not allowed, so those macros define a friend instead.
template <int kNumber>
Declaration declaration_at() {
  return declaration_in_class(Number<kNumber>());
}

template <class MethodCall, class Result, class... Parameters>
Declaration declare_function(const char* name, const char* overload, const char* text,
                             Result (*function)(Parameters...), MethodCall method_call);

template <auto kMethod>
Declaration declare_method(const char* name, const char* overload, const char* text);

}  // namespace wick::detail

// The macros say `detail::` even where they are used inside that namespace.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wextra-qualification"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and pieces of declarations.

// The signature becomes text at the first level, before WICK_DEFAULT expands to nothing.
#define WICK_FUNCTION(name, overload, ...) \
  WICK_EXPAND(WICK_RECORD_FUNCTION, __COUNTER__, name, overload, #__VA_ARGS__, __VA_ARGS__)
#define WICK_METHOD(name, overload, ...) \
  WICK_EXPAND(WICK_RECORD_METHOD, __COUNTER__, name, overload, #__VA_ARGS__, __VA_ARGS__)
#define WICK_DOC(text) WICK_RECORD_TEXT(Doc, "", text)
#define WICK_FAMILY(title, note) WICK_RECORD_TEXT(Family, title, note)
#define WICK_EXPAND(macro, ...) macro(__VA_ARGS__)

#define WICK_RECORD_TEXT(kind, name, text)                           \
  template <>                                                        \
  inline detail::Declaration detail::declaration_at<__COUNTER__>() { \
    return {Declaration::Kind::kind, name, "", text};                \
  }                                                                  \
  static_assert(true)

#define WICK_METHOD_DOC(text)                                                               \
  friend detail::Declaration declaration_in_class(detail::Number<__COUNTER__> /*number*/) { \
    return {detail::Declaration::Kind::Doc, "", "", text};                                  \
  }                                                                                         \
  static_assert(true)

// `signature_N` is never defined. Its type picks one function from among the overloads.
#define WICK_RECORD_FUNCTION(n, name, overload, text, ...)                                                 \
  WICK_API auto name __VA_ARGS__;                                                                          \
  auto signature_##n __VA_ARGS__;                                                                          \
  template <>                                                                                              \
  inline detail::Declaration detail::declaration_at<n>() {                                                 \
    return declare_function(#name, overload, text, static_cast<decltype(&signature_##n)>(name),            \
                            [](auto&& self, auto&&... others) -> decltype(void(self.name(others...))) {}); \
  }                                                                                                        \
  static_assert(true)

// The method's own declaration comes last, since a body may follow it.
#define WICK_RECORD_METHOD(n, name, overload, text, ...)                                                         \
  auto signature_##n __VA_ARGS__;                                                                                \
  friend detail::Declaration declaration_in_class(detail::Number<n> /*number*/) {                                \
    return detail::declare_method<static_cast<decltype(&Tensor::signature_##n)>(&Tensor::name)>(#name, overload, \
                                                                                                text);           \
  }                                                                                                              \
  auto name __VA_ARGS__

// NOLINTEND(bugprone-macro-parentheses)

#include <wick/ops.h>

#include "src/call/binding.h"

namespace wick::detail {
namespace {

template <auto kMethod, class Result, class... Parameters>
Result call_method(const Tensor& self, Parameters... arguments) {
  return (self.*kMethod)(arguments...);
}

template <auto kMethod, class Result, class... Parameters>
constexpr auto as_function(Result (Tensor::* /*method*/)(Parameters...) const) {
  return &call_method<kMethod, Result, Parameters...>;
}

template <class Result, class... Parameters>
constexpr const Binding* binding_of(Result (* /*function*/)(Parameters...)) {
  return &BindingFor<Result, Parameters...>::kBinding;
}

template <int... kNumbers>
std::vector<Declaration> collect(std::integer_sequence<int, kNumbers...> /*numbers*/) {
  return {declaration_at<kNumbers>()...};
}

}  // namespace

template <class MethodCall, class Result, class... Parameters>
Declaration declare_function(const char* name, const char* overload, const char* text,
                             Result (*function)(Parameters...), MethodCall /*method_call*/) {
  return {Declaration::Kind::Function,
          name,
          overload,
          text,
          reinterpret_cast<ErasedFunction>(function),
          binding_of(function),
          std::is_invocable_v<MethodCall, Parameters...>};
}

template <auto kMethod>
Declaration declare_method(const char* name, const char* overload, const char* text) {
  const auto function = as_function<kMethod>(kMethod);
  return {Declaration::Kind::Method, name, overload, text, reinterpret_cast<ErasedFunction>(function),
          binding_of(function)};
}

ArrayRef<Declaration> declarations() {
  // Never destroyed, so that a static object's destructor may still call by name.
  static const auto* const all = new std::vector(collect(std::make_integer_sequence<int, __COUNTER__>()));
  return *all;
}

}  // namespace wick::detail
