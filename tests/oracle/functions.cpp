// The subjects that are not layers. All but Python's subscripts are rows of the function table.

#include "tests/oracle/subjects.h"

namespace wick::test {
namespace {

using Parameter = FunctionSchema::Parameter;

IValue boxed(const Argument& argument) {
  switch (argument.kind) {
    case Argument::Kind::None:
      return {};
    case Argument::Kind::Tensor:
      return argument.tensor;
    case Argument::Kind::Text:
      return argument.text;
    case Argument::Kind::Dtype:
      return argument.dtype;
    case Argument::Kind::Format:
      return argument.format;
    case Argument::Kind::List: {
      std::vector<IValue> items;
      std::ranges::transform(argument.items, std::back_inserter(items), boxed);
      return items;
    }
    default:
      return argument.number;
  }
}

Tensors tensors_in(const IValue& result) {
  if (result.isTensor()) return flattened(result.toTensor());
  if (result.isScalar()) return {scalar_tensor(result.toScalar(), result.toScalar().type())};
  Tensors all;
  for (const IValue& each : result.isTuple() ? result.toTupleRef().elements() : result.toList().vec())
    std::ranges::copy(tensors_in(each), std::back_inserter(all));
  return all;
}

ArrayRef<Parameter> inputs_of(const FunctionSchema& function) {
  return {function.parameters.data(),
          static_cast<size_t>(std::ranges::count(function.parameters, false, &Parameter::is_out))};
}

template <class Predicate>
const FunctionSchema& find_row(const std::string& subject, const Predicate& predicate) {
  const ArrayRef<FunctionSchema> table = function_table();
  const FunctionSchema* found = std::ranges::find_if(table, predicate);
  WICK_CHECK(found != table.end(), "the function table lacks this form of ", subject);
  return *found;
}

/// The row of a subject such as "add.Tensor", or that of its in-place or out form, which has the same inputs.
const FunctionSchema& row_of(const std::string& subject, Case::Form form) {
  const FunctionSchema& functional = find_row(subject, [&subject](const FunctionSchema& row) {
    return subject == str(row.name, row.overload.empty() ? "" : ".", row.overload);
  });
  if (form != Case::Form::InPlace && form != Case::Form::Out) return functional;
  const std::string name = str(functional.name, form == Case::Form::InPlace ? "_" : "");
  return find_row(subject, [&](const FunctionSchema& row) {
    return row.name == name && row.parameters.back().is_out == (form == Case::Form::Out) &&
           std::ranges::equal(inputs_of(row), functional.parameters, [](const Parameter& a, const Parameter& b) {
             return a.name == b.name && a.type == b.type;
           });
  });
}

Tensors call_row(const FunctionSchema& row, const Argument& recorded, Device device) {
  KeywordArguments keywords;
  auto next = recorded.items.begin();
  for (const Parameter& parameter : row.parameters) {
    if (parameter.is_out) keywords.emplace_back(parameter.name, boxed(*next++));
    if (parameter.name == "device") keywords.emplace_back("device", device);
  }
  for (const auto& name : recorded.names) keywords.emplace_back(name, boxed(*next++));
  std::vector<IValue> arguments;
  std::transform(next, recorded.items.end(), std::back_inserter(arguments), boxed);
  return tensors_in(call(row, arguments, keywords));
}

using Subscript = std::vector<indexing::TensorIndex>;

Tensors read_subscript(Argument& arguments, Device /*device*/) {
  return flattened(arguments.items[0].tensor.index(as<Subscript>(arguments.items[1])));
}

Tensors assign_to_subscript(Argument& arguments, Device /*device*/) {
  const Tensor x = arguments.items[0].tensor.clone();
  const auto subscript = as<Subscript>(arguments.items[1]);
  const Argument& values = arguments.items[2];
  return flattened(values.tensor.defined() ? x.index_put_(subscript, values.tensor)
                                           : x.index_put_(subscript, values.number));
}

}  // namespace

Call function_call(const std::string& subject, Case::Form form) {
  if (subject == "subscript") return read_subscript;
  if (subject == "assign") return assign_to_subscript;
  return
      [&row = row_of(subject, form)](Argument& arguments, Device device) { return call_row(row, arguments, device); };
}

}  // namespace wick::test
