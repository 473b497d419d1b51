#pragma once

#include <wick/call.h>

namespace wick::jit {

struct Arguments {
  ArrayRef<IValue> positional;
  const KeywordArguments& keywords;
};

struct BuiltinOverloads;

/// What a name in a saved model calls: a builtin for the type of its first argument, or else the function table.
class Operator {
 public:
  Operator() = default;
  /// ATen's operators have no namespace, and the others do, as in "prim::min". Without an overload, or with one that
  /// the table lacks, a call takes the first that its arguments fit.
  explicit Operator(std::string_view name, std::string_view overload = {});

  bool exists() const { return builtins_ != nullptr || !rows_.empty(); }
  /// Whether it is a method of lists or dicts, which may store an operand.
  bool may_keep_operands() const;
  /// `name` is for errors. The result is in the interpreter's form: see `conformed`.
  IValue operator()(const std::string& name, Arguments arguments) const;

 private:
  IValue dispatch(const std::string& name, Arguments arguments) const;

  const BuiltinOverloads* builtins_ = nullptr;
  ArrayRef<const FunctionSchema*> rows_;
};

/// The name with its namespace, such as "aten::add".
std::string qualified_name(const std::string& name);

}  // namespace wick::jit
