#pragma once

// Every way to call an operator by one name.

// These are macros because C++ cannot pass a set of overloads, or build a name, in any other way.
#define FUNCTION(name) [](auto&&... arguments) -> decltype(name(arguments...)) { return name(arguments...); }
#define METHOD(name) \
  [](auto&& self, auto&&... arguments) -> decltype(self.name(arguments...)) { return self.name(arguments...); }
// NOLINTNEXTLINE(bugprone-macro-parentheses): an operator's symbol cannot be put in parentheses
#define INFIX(symbol) [](auto&& a, auto&& b) -> decltype(a symbol b) { return a symbol b; }
#define OPERATOR(name, symbol) ::wick::test::Forms(#name, INFIX(symbol))
#define OPERATORS(name, symbol) ::wick::test::Forms(#name, INFIX(symbol), Lacking(), INFIX(symbol## =))
#define FORMS(name) \
  ::wick::test::Forms { #name, FUNCTION(name), METHOD(name), FUNCTION(name##_), METHOD(name##_), FUNCTION(name##_out) }

namespace wick::test {

/// A form that does not exist.
struct Lacking {};

/// Callables without captures, one for each form of an operator.
template <class Function, class Method = Lacking, class InPlaceFunction = Lacking, class InPlaceMethod = Lacking,
          class Out = Lacking>
struct Forms {
  explicit Forms(const char* name, Function /*function*/, Method /*method*/ = {},
                 InPlaceFunction /*in_place_function*/ = {}, InPlaceMethod /*in_place_method*/ = {}, Out /*out*/ = {})
      : name(name) {}

  const char* name;
};

}  // namespace wick::test
