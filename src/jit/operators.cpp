#include "src/jit/operators.h"

#include "src/call/overloads.h"
#include "src/core/dtype_info.h"
#include "src/core/modes.h"
#include "src/io/errors.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/types.h"

#include <algorithm>

namespace wick::jit {
namespace {

/// The functions of the table that reach outside the process.
bool is_forbidden(std::string_view name) { return name == "from_file"; }

Receiver receiver_of(ArrayRef<IValue> arguments) {
  if (arguments.empty()) return Receiver::Any;
  const IValue& first = arguments[0];
  if (first.isTensor()) return Receiver::Tensor;
  if (first.isScalar()) return std::ranges::any_of(arguments, &IValue::isTensor) ? Receiver::Any : Receiver::Number;
  if (first.isString()) return Receiver::String;
  if (first.isGenericDict()) return Receiver::Dict;
  return first.isList() || first.isTuple() ? Receiver::Sequence : Receiver::Other;
}

/// A trace does its arithmetic on sizes with tensors, and reads the results at once. If those kernels were deferred,
/// each such read would break the graph.
bool has_only_ready_numbers(ArrayRef<IValue> arguments) {
  return std::ranges::any_of(arguments, &IValue::isTensor) && std::ranges::all_of(arguments, [](const IValue& each) {
           if (!each.isTensor()) return each.isScalar() || each.isNone() || each.isDevice();
           const Tensor& tensor = each.toTensor();
           return tensor.defined() && tensor.dim() == 0 && tensor.is_cpu() && tensor.storage().impl().data != nullptr;
         });
}

}  // namespace

Operator::Operator(std::string_view name, std::string_view overload) : builtins_(find_builtins(name)) {
  if (!is_forbidden(name)) rows_ = overloads_of(name);
  const auto* named = std::ranges::find(rows_, overload == "default" ? "" : overload, &FunctionSchema::overload);
  if (overload.empty() || named == rows_.end()) return;
  rows_ = {named, 1};
  // A named overload takes tensors, even where it is given numbers.
  if (builtins_ != nullptr && builtins_->find(Receiver::Tensor) == nullptr) builtins_ = nullptr;
}

bool Operator::may_keep_operands() const {
  return builtins_ != nullptr &&
         (builtins_->find(Receiver::Sequence) != nullptr || builtins_->find(Receiver::Dict) != nullptr);
}

IValue Operator::operator()(const std::string& name, Arguments arguments) const {
  optional<ModeScope> at_once;
  if (is_active(modes::kDefer) && has_only_ready_numbers(arguments.positional)) at_once.emplace(modes::kDefer, false);
  IValue result = dispatch(name, arguments);
  if (result.isScalarType()) return dtype_info(result.toScalarType()).aten_code;
  return result.isList() ? result.toList() : std::move(result);
}

IValue Operator::dispatch(const std::string& name, Arguments arguments) const {
  if (const Builtin* builtin = builtins_ == nullptr ? nullptr : builtins_->find(receiver_of(arguments.positional))) {
    try {
      return (*builtin)(arguments);
    } catch (Error& error) {
      // An error from a graph that the builtin has run keeps the name of its own operator.
      if (!name.starts_with("higher_order::")) error.attribute_to(name == "prim::RaiseException" ? "the model" : name);
      throw;
    }
  }
  if (!rows_.empty()) return call_first_that_fits(name, rows_, arguments.positional, arguments.keywords);
  check(!is_forbidden(name), qualified_name(name), "a saved model may not open files; pass the tensor as an input");
  if (exists()) {
    fail(qualified_name(name), "Wick lacks this operator for {}; export the model without it",
         arguments.positional.empty() ? "no arguments" : describe_type(arguments.positional[0]));
  }
  fail(qualified_name(name),
       "Wick lacks this operator; export the model without it, and list any others with jit::missing_operators");
}

std::string qualified_name(const std::string& name) {
  return name.find("::") == std::string::npos ? "aten::" + name : name;
}

}  // namespace wick::jit
