#pragma once

#include "tests/ops/harness/forms.h"
#include "tests/ops/harness/row.h"

#include <wick/ops.h>

#include <deque>

// Note [Rows]: a row names an operator and gives its arguments, with placeholders for the tensors:
//
//   table.add(FORMS(softmax), kX, -1).takes(kFloats).on({2, 3}).expect(reference).within(8);
//
// `FORMS` stands for the function, the method, both in-place forms and the `_out` form of that name, and the row gets
// every one of them that accepts its arguments. `OPERATORS(add, +)` stands for `+` and `+=`. checks.h lists what is
// then checked.

namespace wick::test {

/// What is passed for an argument.
template <class T>
std::decay_t<const T> substitute(const T& constant, const Binding& /*binding*/) {
  return constant;
}
Tensor substitute(const Operand& operand, const Binding& binding);
Tensors substitute(const Operands& list, const Binding& binding);
Scalar substitute(const Number& number, const Binding& binding);
TensorOptions substitute(Options options, const Binding& binding);

/// Records an argument in its row.
void declare(Row& row, const Operand& operand);
void declare(Row& row, const Operands& list);
void declare(Row& row, const Number& number);
void declare(Row& row, const Ints& list);
void declare_constant(Row& row, const std::string& text);
template <class T>
void declare(Row& row, const T& constant) {
  if constexpr (requires(std::ostream& out) { out << constant; }) {
    declare_constant(row, str(constant));
  } else if constexpr (requires { constant.has_value(); }) {
    declare_constant(row, constant ? str(*constant) : "nullopt");
  } else {
    declare_constant(row, "_");
  }
}

/// Whatever an operator returns, as a list.
inline Tensors listed(const Tensor& one) { return {one}; }
inline Tensors listed(Tensors several) { return several; }
template <class... Results>
Tensors listed(const std::tuple<Results...>& several) {
  return std::apply([](const auto&... each) { return Tensors{each...}; }, several);
}

template <class Argument>
using Passed = decltype(substitute(std::declval<const Argument&>(), std::declval<const Binding&>()));

/// A form with its arguments still to be bound, or null.
template <class... Arguments>
using Unbound = Tensors (*)(Binding&, const Arguments&...);

/// The form `F` if it accepts the arguments, after up to three tensors to write to if `kWrites`.
template <class F, bool kWrites, class... Arguments>
constexpr Unbound<Arguments...> unbound() {
  if constexpr (!kWrites && std::is_invocable_v<F, Passed<Arguments>...>) {
    return [](Binding& b, const Arguments&... all) { return listed(F{}(substitute(all, b)...)); };
  } else if constexpr (kWrites && std::is_invocable_v<F, Tensor&, Passed<Arguments>...>) {
    return [](Binding& b, const Arguments&... all) { return listed(F{}(b.outs[0], substitute(all, b)...)); };
  } else if constexpr (kWrites && std::is_invocable_v<F, Tensor&, Tensor&, Passed<Arguments>...>) {
    return [](Binding& b, const Arguments&... all) { return listed(F{}(b.outs[0], b.outs[1], substitute(all, b)...)); };
  } else if constexpr (kWrites && std::is_invocable_v<F, Tensor&, Tensor&, Tensor&, Passed<Arguments>...>) {
    return [](Binding& b, const Arguments&... all) {
      return listed(F{}(b.outs[0], b.outs[1], b.outs[2], substitute(all, b)...));
    };
  } else {
    return nullptr;
  }
}

/// Rows with the same types of arguments share this instantiation, which is what keeps the table quick to compile.
template <class... Arguments>
void add_form(Row& row, CallForm::Kind kind, const char* owner, Unbound<Arguments...> form, const Arguments&... all) {
  if (form != nullptr) row.add_form(kind, owner, [=](Binding& binding) { return form(binding, all...); });
}

class Table {
 public:
  /// Starts a row: see Note [Rows].
  template <class Function, class Method, class InPlaceFunction, class InPlaceMethod, class Out, class... Arguments>
  Row& add(const Forms<Function, Method, InPlaceFunction, InPlaceMethod, Out>& forms, const Arguments&... all) {
    using Kind = CallForm::Kind;
    Row& row = start(forms.name);
    (declare(row, all), ...);
    add_form(row, Kind::Functional, "", unbound<Function, false, Arguments...>(), all...);
    add_form(row, Kind::Functional, "Tensor::", unbound<Method, false, Arguments...>(), all...);
    add_form(row, Kind::InPlace, "", unbound<InPlaceFunction, false, Arguments...>(), all...);
    add_form(row, Kind::InPlace, "Tensor::", unbound<InPlaceMethod, false, Arguments...>(), all...);
    add_form(row, Kind::Out, "", unbound<Out, true, Arguments...>(), all...);
    return row;
  }

  /// The same for a factory, whose function takes the options last and whose `_out` form takes none.
  template <class Function, class A, class B, class C, class Out, class... Arguments>
  Row& add_factory(const Forms<Function, A, B, C, Out>& forms, const Arguments&... all) {
    Row& row = add(Forms(forms.name, Function()), all..., Options());
    add_form(row, CallForm::Kind::Out, "", unbound<Out, true, Arguments...>(), all...);
    return row.on({});
  }

  const std::deque<Row>& rows() const { return rows_; }

 private:
  Row& start(const char* name);

  std::deque<Row> rows_;
};

}  // namespace wick::test
