#pragma once

#include <wick/core/ivalue.h>
#include <wick/dispatch/schema.h>

#include <tuple>

namespace wick {
namespace detail {

/// How to compute the gradient of some of an operator's inputs. `gradient` makes one.
struct Formula {
  /// Where a parameter of the formula comes from.
  struct Source {
    enum class Kind : uint8_t { Grad, Argument, Output };
    Kind kind = Kind::Grad;
    /// The position of the argument, of the output, or of the output whose gradient this is.
    uint8_t position = 0;
    /// The formula takes a `TensorSpec` here, so the tensor's data is not kept.
    bool spec_only = false;
    /// The formula takes an `optional<Tensor>` here, which is `nullopt` in place of an undefined tensor.
    bool is_optional = false;
  };

  /// Appends one gradient for each tensor in the inputs.
  void (*evaluate)(const IValue* parameters, std::vector<Tensor>& gradients) = nullptr;
  std::array<uint8_t, NameList::kCapacity> inputs{};
  std::array<Source, NameList::kCapacity> sources{};
  uint8_t input_count = 0;
  uint8_t source_count = 0;
  /// Bit i is set if the formula takes the gradient of output i.
  uint16_t named_gradients = 0;
};

/// A formula whose names have yet to be looked up in a schema.
struct NamedFormula {
  std::string_view inputs;
  std::string_view parameters;
  Formula formula;

  constexpr Formula resolve(const Schema& schema) const {
    Formula resolved = formula;
    const NameList input_names(inputs);
    for (size_t i = 0; i < input_names.size(); ++i) {
      const size_t position = schema.arguments().find(input_names[i]);
      if (position == NameList::kAbsent) throw_bad_definition("a gradient names an input that the schema lacks");
      resolved.inputs[resolved.input_count++] = static_cast<uint8_t>(position);
    }
    const NameList names(parameters);
    if (names.size() != formula.source_count) throw_bad_definition("a gradient must name each of its parameters");
    for (size_t i = 0; i < names.size(); ++i) {
      Formula::Source& source = resolved.sources[i];
      look_up(names[i], schema, source);
      if (source.kind == Formula::Source::Kind::Grad) resolved.named_gradients |= 1U << source.position;
    }
    return resolved;
  }

 private:
  static constexpr void look_up(std::string_view name, const Schema& schema, Formula::Source& source) {
    using Kind = Formula::Source::Kind;
    constexpr std::string_view kPrefix = "grad_";
    const auto found = [&source](Kind kind, size_t position) {
      source.kind = kind;
      source.position = static_cast<uint8_t>(position);
      return position != NameList::kAbsent;
    };
    if (name == "grad") return;
    if (found(Kind::Argument, schema.arguments().find(name)) || found(Kind::Output, schema.outputs().find(name)))
      return;
    if (name.starts_with(kPrefix) && found(Kind::Grad, schema.outputs().find(name.substr(kPrefix.size())))) return;
    throw_bad_definition("a gradient uses a name that the schema lacks");
  }
};

inline void append_gradients(std::vector<Tensor>& all, Tensor one) { all.push_back(std::move(one)); }
inline void append_gradients(std::vector<Tensor>& all, std::vector<Tensor> list) {
  for (Tensor& one : list) all.push_back(std::move(one));
}
template <class... Tensors>
void append_gradients(std::vector<Tensor>& all, std::tuple<Tensors...> several) {
  std::apply([&all](Tensors&... each) { (all.push_back(std::move(each)), ...); }, several);
}

template <class T>
inline constexpr Formula::Source kSourceFor{
    .spec_only = std::is_same_v<T, TensorSpec> || std::is_same_v<T, std::vector<TensorSpec>>,
    .is_optional = std::is_same_v<T, optional<Tensor>>};

template <class Lambda, class Result, class... Parameters>
constexpr Formula box_formula(Result (Lambda::* /*call*/)(Parameters...) const) {
  const auto evaluate = [](const IValue* values, std::vector<Tensor>& gradients) {
    [&]<size_t... I>(std::index_sequence<I...> /*positions*/) {
      append_gradients(gradients, Lambda{}(values[I].template as<Parameters>()...));
    }(std::index_sequence_for<Parameters...>());
  };
  return {.evaluate = evaluate,
          .sources = {kSourceFor<std::remove_cvref_t<Parameters>>...},
          .source_count = sizeof...(Parameters)};
}

/// Why an operator has no formulas.
enum class NoFormula : uint8_t { NotDifferentiable, NotImplemented };

}  // namespace detail

/// States the gradient of the arguments named in `inputs`, as a lambda without captures that is written in operators.
///
/// `parameters` names what the lambda takes, in order: arguments, outputs, and the gradients of outputs. The gradient
/// of an output `values` is called `grad_values`, and that of the first output is also called `grad`. If the program
/// did not use that output, a `Tensor` parameter gets zeros and an `optional<Tensor>` gets `nullopt`.
///
/// Only the named tensors are saved, and only if the gradient is needed. If the lambda takes a tensor as a `TensorSpec`
/// (or a list as a vector of them), its data is not kept alive. The lambda returns a tensor, a tuple with one for each
/// name in `inputs`, or a vector for a list. The engine undoes broadcasting and promotion.
template <class Lambda>
constexpr detail::NamedFormula gradient(std::string_view inputs, std::string_view parameters, Lambda /*formula*/) {
  return {inputs, parameters, detail::box_formula(&Lambda::operator())};
}

/// Takes the place of formulas if the outputs never require grad, as a comparison's do not.
inline constexpr auto kNotDifferentiable = detail::NoFormula::NotDifferentiable;
/// Takes the place of formulas that nobody has written: the floating outputs require grad, and `backward` through any
/// of them throws.
inline constexpr auto kNoDerivative = detail::NoFormula::NotImplemented;

}  // namespace wick
