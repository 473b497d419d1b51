// What Python's signatures have that ATen's schemas do not say.

#include "python/binding/arguments.h"
#include "python/binding/errors.h"

#include <algorithm>

namespace wick::python {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view name, Names names) { return std::ranges::find(names, name) != names.end(); }

bool has_parameter(const FunctionSchema& row, std::string_view name) {
  return std::ranges::count(row.parameters, name, &FunctionSchema::Parameter::name) > 0;
}

PyObject* intern(std::string_view name) {
  return checked(PyUnicode_InternFromString(std::string(name).c_str())).release().ptr();
}

/// A parameter's name in PyTorch, and then the others that it answers to, NumPy's among them.
std::vector<std::string_view> keywords_for(std::string_view name) {
  if (name == "self" || name == "input") return {"input", "self", "x", "a", "x1", "A"};
  if (name == "other") return {name, "x2"};
  if (name == "dim") return {name, "axis"};
  if (name == "keepdim") return {name, "keepdims"};
  if (name == "b") return {name, "B"};
  return {name};
}

/// Python has more that are keyword-only. These are the ones whose position would change the meaning of a call.
bool is_keyword_only(const FunctionSchema& row, std::string_view name, bool is_factory) {
  if (is_factory && is_one_of(name, {"dtype", "layout", "device", "pin_memory"})) return true;
  if (row.name.starts_with("linalg_")) return is_one_of(name, {"atol", "rtol"});
  // In `std(0, False)` the False is `unbiased`, which is another overload's.
  if (has_parameter(row, "correction")) return is_one_of(name, {"correction", "keepdim"});
  return name == "stable";
}

bool takes_numbers(std::string_view function) {
  if (function.ends_with('_')) function.remove_suffix(1);
  return is_one_of(
      function, {"add", "sub", "subtract", "mul", "multiply", "div", "divide", "true_divide", "floor_divide", "copy"});
}

std::string annotation_of(const FunctionSchema::Parameter& parameter) {
  // In the order of `FunctionSchema::Type`.
  constexpr std::array kAnnotations{"Tensor",
                                    "Sequence[Tensor]",
                                    "Sequence[Tensor | None]",
                                    "Number",
                                    "int",
                                    "int | Sequence[int]",
                                    "float",
                                    "Sequence[float]",
                                    "bool",
                                    "str",
                                    "dtype",
                                    "layout",
                                    "Device",
                                    "memory_format",
                                    "Generator",
                                    "Sequence[Number]",
                                    "Sequence[bool]"};
  return str(kAnnotations.at(static_cast<size_t>(parameter.type)), parameter.is_optional ? " | None" : "");
}

}  // namespace

PyObject* out_keyword() {
  static PyObject* const name = intern("out");
  return name;
}

PyObject* requires_grad_keyword() {
  static PyObject* const name = intern("requires_grad");
  return name;
}

Overload::Overload(const FunctionSchema& row) : schema(&row), is_factory(has_parameter(row, "pin_memory")) {
  WICK_CHECK(row.parameters.size() <= Arguments::kMostParameters, row.name, " has too many parameters");
  for (const FunctionSchema::Parameter& each : row.parameters) {
    out_count += each.is_out ? 1 : 0;
    if (each.is_out) continue;
    Parameter& parameter = parameters.emplace_back(&each);
    for (const std::string_view name : keywords_for(each.name)) {
      if (name == each.name || !has_parameter(row, name)) parameter.names.push_back(intern(name));
    }
    parameter.is_keyword_only = is_keyword_only(row, each.name, is_factory);
    parameter.takes_number = takes_numbers(row.name) && !(each.name == "self" && row.name.ends_with('_'));
  }

  const size_t first = !parameters.empty() && parameters[0].schema->name == "self" ? 1 : 0;
  const auto is_option = [](const Parameter& each) {
    return each.is_keyword_only || is_one_of(each.schema->name, {"generator", "memory_format", "implicit"});
  };
  if (first < parameters.size() && parameters[first].schema->type == FunctionSchema::Type::IntList &&
      std::ranges::all_of(std::span(parameters).subspan(first + 1), is_option))
    variadic = first;
}

std::string Overload::signature(bool as_method) const {
  std::string positional;
  std::string keywords;
  for (const Parameter& parameter : std::span(parameters).subspan(as_method ? 1 : 0)) {
    std::string& list = parameter.is_keyword_only ? keywords : positional;
    list += str(", ", nb::str(parameter.names[0]).c_str(), ": ", annotation_of(*parameter.schema));
    if (parameter.schema->default_value) list += str(" = ", nb::repr(wrap(*parameter.schema->default_value)).c_str());
  }
  if (is_factory) keywords += ", requires_grad: bool = False";
  if (out_count > 0) keywords += out_count == 1 ? ", out: Tensor" : ", out: Sequence[Tensor]";
  const std::string all = positional + (keywords.empty() ? "" : ", *") + keywords;
  return str(schema->name, '(', all.substr(all.empty() ? 0 : 2), ')');
}

}  // namespace wick::python
