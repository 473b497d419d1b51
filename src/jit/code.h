#pragma once

#include <wick/core/ordered_dict.h>
#include <wick/jit/module.h>

#include "src/io/zip_writer.h"
#include "src/jit/operators.h"

#include <map>
#include <set>

// The code of a saved model, as both readers make it and the interpreter runs it. It never changes once it is loaded.

namespace wick::jit {

struct Program;

/// The position of a variable in its function's frame. The parameters come first.
using Slot = uint32_t;

struct Expression {
  enum class Kind : uint8_t {
    Constant,
    Variable,
    /// The entry of `Program::constants` at the position `slot`.
    SavedConstant,
    /// The function, the class or the member of an enum that is called `name`.
    Global,
    List,
    Tuple,
    /// The operands are keys and values in turn.
    Dict,
    /// The first operand's attribute `name`. `SetAttribute` gives it the value of the second.
    Attribute,
    SetAttribute,
    Operator,
    /// Calls the first operand, which is a function or a named tuple, with the others.
    Call,
    /// Calls the first operand's method `name` with the others. If that is no object, it calls `op` with all of them.
    Method,
    /// Whether the operand has the type that `constant` holds.
    IsInstance,
  };

  Kind kind = Kind::Constant;
  /// Whether no later code reads this variable, so that its value may be taken.
  bool is_last_use = false;
  Slot slot = 0;
  std::vector<Expression> operands{};
  std::string name{};
  Operator op{};
  /// The names of the last operands.
  std::vector<std::string> keywords{};
  IValue constant{};
};

inline Expression constant(IValue value) { return {.constant = std::move(value)}; }
inline Expression variable(Slot slot) { return {.kind = Expression::Kind::Variable, .slot = slot}; }

template <std::same_as<Expression>... Operands>
Expression composed(Expression::Kind kind, std::string name, Operands... operands) {
  Expression whole{.kind = kind, .name = std::move(name)};
  (whole.operands.push_back(std::move(operands)), ...);
  return whole;
}

/// A call of an operator that Wick has.
template <std::same_as<Expression>... Operands>
Expression applied(const std::string& name, Operands... operands) {
  Expression call = composed(Expression::Kind::Operator, name, std::move(operands)...);
  call.op = Operator(name);
  return call;
}

/// Makes a literal list of integers a constant, for an operand that is not kept.
void fold_integer_list(Expression& list);

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : uint8_t {
    /// Gives `value` to its target, if it has one.
    Assign,
    /// Gives each element of `value` to one of the targets.
    Unpack,
    If,
    /// Counts its target from 0 up to `value`.
    For,
    While,
    With,
    Return,
  };

  Kind kind = Kind::Assign;
  /// A line of TorchScript, or a position in `Function::node_names`.
  uint32_t place = 0;
  std::vector<Slot> targets{};
  /// The variables that no later code reads.
  std::vector<Slot> released{};
  Block body{};
  Block otherwise{};
  Expression value{};
};

struct Parameter {
  std::string name;
  TypePtr type;
  optional<Expression> default_value{};
};

struct Function {
  const Program* program;
  std::string name;
  std::vector<Parameter> parameters{};
  TypePtr result{};
  Block body{};
  Slot slot_count = 0;

  /// Where it comes from, for errors: a file of TorchScript, or the nodes of an exported graph.
  std::string_view file{};
  std::vector<std::string> node_names{};

  /// An exported graph has this check its arguments, and replace them with the flat list that its first slots take.
  std::function<void(Stack&)> flatten_inputs{};
};

/// Finds each variable's last use. It must follow the last change to the body.
void find_last_uses(Function& function);

/// What an attribute is to its module.
enum class Role : uint8_t {
  Other,
  Parameter,
  Buffer,
  /// A tensor of an exported graph that is not listed, but that `to` moves.
  Constant,
};

struct Field {
  TypePtr type;
  Role role = Role::Other;
};

struct Class {
  enum class Kind : uint8_t { Plain, Module, NamedTuple, Enum };

  Program* program;
  std::string name;
  Kind kind;
  OrderedDict<std::string, Field> fields = decltype(fields)("attribute");
  OrderedDict<std::string, Function> methods = decltype(methods)("method");
  /// The methods that a call of the module itself runs before `forward`, and after it.
  std::vector<std::string> pre_hooks{};
  std::vector<std::string> hooks{};
  /// Those that are declared `Final`, or the members of an enum.
  OrderedDict<std::string, Expression> constants = decltype(constants)("constant");
};

/// All the code of a file. Every object of its classes keeps it alive.
struct Program : std::enable_shared_from_this<Program> {
  std::unordered_map<std::string, Class> classes;
  std::unordered_map<std::string, Function> functions;
  std::set<std::string> missing_operators;
  /// The device that `load` was given.
  optional<Device> device;

  /// The members of the file that `save` writes back unchanged.
  std::map<std::string, std::string> kept_members;
  /// TorchScript's `CONSTANTS`.
  std::vector<IValue> constants;
  /// The folder of all the members, and within that the folder of the extra files.
  std::pair<std::string, std::string> folders{"archive/", "extra/"};
  /// Writes the other members.
  std::function<void(const Module& root, io::ZipWriter& zip)> write;

  /// A call of the operator that a file names. It is noted if Wick lacks it.
  Expression named_operator(const std::string& name, std::string_view overload = {});
  /// Throws past the limit on the size of the code.
  void count_expression();

 private:
  uint64_t expressions_ = 0;
};

}  // namespace wick::jit
