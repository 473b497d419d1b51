// A call from C++: its arguments are matched to the method's parameters and checked, and it runs compiled or not.

#include <wick/compile.h>
#include <wick/jit/optimize.h>

#include "src/core/check.h"
#include "src/jit/interpreter.h"
#include "src/jit/object.h"
#include "src/jit/python.h"
#include "src/jit/types.h"

#include <algorithm>

namespace wick::jit {
namespace {

/// The tensors in a value are only hints for `compile`, so this leaves out those that are nested very deeply.
void visit_tensors_in(const IValue& value, detail::TensorVisitor visit, int levels = 8) {
  if (value.isTensor() && value.toTensor().defined()) visit(value.toTensor());
  if (levels == 0) return;
  if (value.isList() || value.isTuple()) {
    for (const IValue& each : elements_of(value)) visit_tensors_in(each, visit, levels - 1);
  } else if (value.isGenericDict()) {
    for (const GenericDict::Entry& entry : value.toGenericDict()) visit_tensors_in(entry.value(), visit, levels - 1);
  }
}

/// `forward({inputs})`, with a vector of inputs in the braces, makes one list of them.
bool is_braced_vector(const Stack& inputs, const Function& function) {
  if (inputs.size() != 1 || function.parameters.size() < 2 || !std::holds_alternative<GenericList>(inputs[0].variant()))
    return false;
  const std::string first = function.parameters[1].type->str();
  return first != "Any" && first.find("List") == std::string::npos &&
         inputs[0].toList().size() < function.parameters.size();
}

/// All the arguments in order, with `self` first.
Stack bound_arguments(const Method& method, const Function& function, Stack inputs, const Kwargs& keywords) {
  const auto refuse = [&](const std::string& problem) {
    fail(function.name, "{}; pass arguments that fit {}", problem, str(method.getSchema()));
  };
  const std::vector<Parameter>& parameters = function.parameters;
  if (is_braced_vector(inputs, function)) inputs = inputs[0].toList().vec();
  if (inputs.size() >= parameters.size())
    refuse(fmt::format("it takes at most {} inputs, not {}", parameters.size() - 1, inputs.size()));
  inputs.emplace(inputs.begin(), method.owner()._ivalue());
  for (const auto& [name, value] : keywords) {
    const size_t position = std::ranges::find(parameters, name, &Parameter::name) - parameters.begin();
    if (position == parameters.size()) refuse("it has no input called " + name);
    if (position < inputs.size()) refuse("the input " + name + " is given twice");
  }
  for (size_t i = 1; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (i == inputs.size()) {
      const auto named = keywords.find(parameter.name);
      if (named == keywords.end() && !parameter.default_value) refuse("the input " + parameter.name + " is missing");
      inputs.push_back(named != keywords.end() ? named->second : evaluate(*parameter.default_value, *function.program));
    }
    if (function.flatten_inputs) continue;
    optional<IValue> fitting = conformed(inputs[i], *parameter.type, *function.program);
    if (!fitting)
      refuse(str("the input ", parameter.name, " must be ", parameter.type->str(), ", not ", describe_type(inputs[i])));
    inputs[i] = std::move(*fitting);
  }
  return inputs;
}

}  // namespace

IValue Method::operator()(Stack inputs, const Kwargs& keywords) const {
  const Stack arguments = bound_arguments(*this, *function_, std::move(inputs), keywords);
  if (!owner_.compiled_ || !getGraphExecutorOptimize()) return jit::run(*function_, arguments);
  IValue result;
  owner_.compiled_->call(
      [&](detail::TensorVisitor visit) {
        for (const IValue& each : arguments) visit_tensors_in(each, visit);
      },
      [&](detail::TensorVisitor visit) { visit_tensors_in(result = jit::run(*function_, arguments), visit); });
  return result;
}

const std::string& Method::name() const { return function_->name; }
size_t Method::num_inputs() const { return function_->parameters.size(); }

Schema Method::getSchema() const {
  std::vector<Argument> arguments;
  arguments.reserve(num_inputs());
  for (const Parameter& each : function_->parameters) {
    arguments.emplace_back(each.name, each.type,
                           each.default_value ? optional(evaluate(*each.default_value, *function_->program)) : nullopt);
  }
  return {name(), std::move(arguments), {"", function_->result}};
}

}  // namespace wick::jit
