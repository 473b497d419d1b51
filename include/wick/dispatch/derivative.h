#pragma once

#include <wick/core/ivalue.h>
#include <wick/dispatch/schema.h>

#include <tuple>

namespace wick {

/// How to compute the gradient of some of an operator's inputs. `gradient` makes one.
struct Formula {
  /// Where a parameter of the formula comes from.
  struct Source {
    enum class Kind : uint8_t { Grad, Argument, Output };
    Kind kind = Kind::Grad;
    uint8_t position = 0;
    /// The formula takes a `TensorSpec` here, so the tensor's data is not kept.
    bool spec_only = false;
  };

  /// Appends one gradient for each tensor in the inputs.
  void (*evaluate)(const IValue* parameters, std::vector<Tensor>& gradients) = nullptr;
  std::array<uint8_t, detail::NameList::kCapacity> inputs{};
  std::array<Source, detail::NameList::kCapacity> sources{};
  uint8_t input_count = 0;
  uint8_t source_count = 0;
};

namespace detail {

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
      if (names[i] == "grad") continue;
      const bool is_argument = schema.arguments().find(names[i]) != NameList::kAbsent;
      const size_t position = (is_argument ? schema.arguments() : schema.outputs()).find(names[i]);
      if (position == NameList::kAbsent) throw_bad_definition("a gradient uses a name that the schema lacks");
      resolved.sources[i].kind = is_argument ? Formula::Source::Kind::Argument : Formula::Source::Kind::Output;
      resolved.sources[i].position = static_cast<uint8_t>(position);
    }
    return resolved;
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
inline constexpr bool kIsSpec = std::is_same_v<T, TensorSpec> || std::is_same_v<T, std::vector<TensorSpec>>;

template <class Lambda, class Result, class... Parameters>
constexpr Formula box_formula(Result (Lambda::* /*call*/)(Parameters...) const) {
  const auto evaluate = [](const IValue* values, std::vector<Tensor>& gradients) {
    [&]<size_t... I>(std::index_sequence<I...> /*positions*/) {
      append_gradients(gradients, Lambda{}(values[I].template as<Parameters>()...));
    }(std::index_sequence_for<Parameters...>());
  };
  return {.evaluate = evaluate,
          .sources = {Formula::Source{.spec_only = kIsSpec<std::remove_cvref_t<Parameters>>}...},
          .source_count = sizeof...(Parameters)};
}

}  // namespace detail

/// States the gradient of the arguments named in `inputs`, as a lambda without captures that is written in operators.
///
/// `parameters` names what the lambda takes, in order: `grad` (the gradient of the first output), arguments and
/// outputs. Exactly those are saved, and only if the gradient is needed; a tensor that the lambda takes as a
/// `TensorSpec` (a list, as a vector of them) is not kept alive. The lambda returns a tensor, a tuple with one for each
/// name in `inputs`, or a vector for a list. The engine undoes broadcasting and promotion.
template <class Lambda>
constexpr detail::NamedFormula gradient(std::string_view inputs, std::string_view parameters, Lambda /*formula*/) {
  return {inputs, parameters, detail::box_formula(&Lambda::operator())};
}

/// What an operator says in place of its formulas.
enum class NoFormula : uint8_t {
  /// The outputs never require grad, as a comparison's do not.
  Constant,
  /// The outputs do depend smoothly on the inputs, but `backward` through them throws.
  Missing,
};
inline constexpr NoFormula kNotDifferentiable = NoFormula::Constant;
inline constexpr NoFormula kNoDerivative = NoFormula::Missing;

}  // namespace wick
