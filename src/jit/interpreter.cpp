#include "src/jit/interpreter.h"

#include <wick/autocast.h>

#include "src/core/dtype_info.h"
#include "src/io/errors.h"
#include "src/jit/limits.h"
#include "src/jit/nesting.h"
#include "src/jit/object.h"
#include "src/jit/python.h"
#include "src/jit/types.h"

#include <algorithm>

namespace wick::jit {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local constinit uint64_t call_depth = 0;

template <class T>
IValue definition_in(const Program& program, const T& definition) {
  // An IValue holds no pointer to const. Nothing changes a definition through it.
  return std::shared_ptr<T>(program.shared_from_this(), const_cast<T*>(&definition));
}

IValue find_global(const Program& program, const std::string& name) {
  if (const auto found = program.functions.find(name); found != program.functions.end())
    return definition_in(program, found->second);
  if (const auto found = program.classes.find(name); found != program.classes.end())
    return definition_in(program, found->second);
  const size_t dot = name.rfind('.');
  const auto owner = program.classes.find(name.substr(0, dot));
  if (owner == program.classes.end() || owner->second.kind != Class::Kind::Enum)
    reject("the file does not define {}; export the model without custom C++ classes", io::excerpt(name));
  return enum_member(owner->second, name.substr(dot + 1));
}

IValue call_value(const IValue& callee, Stack arguments) {
  const auto* boxed = std::get_if<detail::BoxedObject>(&callee.variant());
  if (boxed != nullptr && *boxed->type == typeid(Class)) return ivalue::Tuple::create(std::move(arguments));
  return run(*callee.toCustomClass<Function>(), std::move(arguments));
}

/// The variables of one call.
class Frame {
 public:
  Frame(const Program& program, Stack variables) : program_(program), variables_(std::move(variables)) {}

  /// Returns whether the function has returned.
  bool execute(const Block& block) {
    const Nesting nesting(call_depth, kMaxCallDepth, "calls");
    for (const Statement& statement : block) {
      place = statement.place;
      if (execute(statement)) return true;
      for (const Slot slot : statement.released) variables_[slot] = IValue();
    }
    return false;
  }

  IValue evaluate(const Expression& expression) {
    if (expression.kind == Expression::Kind::Constant) return expression.constant;
    if (expression.kind != Expression::Kind::Variable) return evaluate_compound(expression);
    IValue& value = variables_[expression.slot];
    return expression.is_last_use ? std::exchange(value, IValue()) : value;
  }

  IValue result;
  /// That of the statement which is running.
  uint32_t place = 0;

 private:
  bool execute(const Statement& statement) {
    using enum Statement::Kind;
    IValue value = evaluate(statement.value);
    switch (statement.kind) {
      case Assign:
        assign(statement, std::move(value));
        return false;
      case Unpack:
        unpack(statement.targets, value);
        return false;
      case If:
        return execute(value.toBool() ? statement.body : statement.otherwise);
      case For:
        for (int64_t i = 0; i < value.toInt(); ++i) {
          assign(statement, i);
          if (execute(statement.body)) return true;
        }
        return false;
      case While:
        for (; value.toBool(); value = evaluate(statement.value)) {
          if (execute(statement.body)) return true;
        }
        return false;
      case With:
        return execute_within(value, statement);
      case Return:
        result = std::move(value);
    }
    return true;
  }

  void assign(const Statement& statement, IValue value) {
    if (!statement.targets.empty()) variables_[statement.targets[0]] = std::move(value);
  }

  void unpack(const std::vector<Slot>& targets, const IValue& sequence) {
    const GenericList elements = elements_of(sequence);
    require(elements.size() == targets.size(), "there are {} values where the model expects {}; check the inputs",
            elements.size(), targets.size());
    for (size_t i = 0; i < targets.size(); ++i) variables_[targets[i]] = elements.elements()[i];
  }

  bool execute_within(const IValue& manager, const Statement& statement) {
    const ObjectPtr object = manager.toObject();
    // The scripted methods of `torch.autocast` do nothing, and leave its work to the runtime.
    optional<autocast::Scope> precision;
    if (object->type().name == "__torch__.torch.amp.autocast_mode.autocast") {
      const bool is_enabled = object->get("_enabled").toBool();
      precision.emplace(Device(object->get("device").toStringRef()),
                        is_enabled ? dtype_with_aten_code(object->get("fast_dtype").toInt()) : nullopt, is_enabled);
    }
    const auto leave = [&] { run(object->method("__exit__"), {manager, IValue(), IValue(), IValue()}); };
    assign(statement, run(object->method("__enter__"), Stack(1, manager)));
    bool has_returned = false;
    try {
      has_returned = execute(statement.body);
    } catch (...) {
      leave();
      throw;
    }
    leave();
    return has_returned;
  }

  IValue evaluate_compound(const Expression& expression) {
    using enum Expression::Kind;
    const Nesting nesting(call_depth, kMaxCallDepth, "calls");
    if (expression.kind == Attribute) return evaluate(expression.operands[0]).toObject()->get(expression.name);
    Stack operands;
    operands.reserve(expression.operands.size());
    for (const Expression& operand : expression.operands) operands.push_back(evaluate(operand));
    switch (expression.kind) {
      case SavedConstant:
        return ArrayRef<IValue>(program_.constants).at(expression.slot);
      case Global:
        return find_global(program_, expression.name);
      case List:
        return operands;
      case Tuple:
        return ivalue::Tuple::create(std::move(operands));
      case Dict:
        return make_dict(operands);
      case SetAttribute:
        operands[0].toObject()->attribute(expression.name).value = std::move(operands[1]);
        return {};
      case IsInstance:
        return is_instance(operands[0], *expression.constant.toCustomClass<Type>(), program_);
      case Call: {
        const IValue callee = operands[0];
        operands.erase(operands.begin());
        return call_value(callee, std::move(operands));
      }
      case Method:
        if (operands[0].isObject()) {
          const ObjectPtr self = operands[0].toObject();
          return run(self->method(expression.name), std::move(operands));
        }
        [[fallthrough]];
      default:
        return call_operator(expression, std::move(operands));
    }
  }

  static IValue make_dict(const Stack& items) {
    const GenericDict dict;
    for (size_t i = 0; i + 1 < items.size(); i += 2) dict.insert_or_assign(items[i], items[i + 1]);
    return dict;
  }

  static IValue call_operator(const Expression& call, Stack operands) {
    KeywordArguments keywords;
    const size_t positional = operands.size() - call.keywords.size();
    keywords.reserve(call.keywords.size());
    for (const std::string& name : call.keywords)
      keywords.emplace_back(name, std::move(operands[positional + keywords.size()]));
    return call.op(call.name, {ArrayRef<IValue>(operands.data(), positional), keywords});
  }

  const Program& program_;
  Stack variables_;
};

/// Adds a line to the error's trace, which shows the innermost calls.
[[noreturn]] void rethrow_from(const Error& error, const Function& function, uint32_t place) {
  constexpr int kMostLines = 16;
  if (std::ranges::count(error.msg(), '\n') >= kMostLines && error.msg().find("\n  in ") != std::string::npos)
    throw error;
  if (!function.file.empty()) reject("{}\n  in {}, at line {} of {}", error.msg(), function.name, place, function.file);
  if (place >= function.node_names.size()) throw error;
  reject("{}\n  in {}, at the node {}", error.msg(), function.name, io::excerpt(function.node_names[place]));
}

}  // namespace

IValue run(const Function& function, Stack arguments) {
  const auto& parameters = function.parameters;
  require(arguments.size() <= parameters.size(), "{} takes {} arguments, not {}; export the model again", function.name,
          parameters.size(), arguments.size());
  for (size_t i = arguments.size(); i < parameters.size(); ++i) {
    require(parameters[i].default_value.has_value(), "{} is not given its argument {}; export the model again",
            function.name, parameters[i].name);
    arguments.push_back(evaluate(*parameters[i].default_value, *function.program));
  }
  if (function.flatten_inputs) function.flatten_inputs(arguments);
  arguments.resize(function.slot_count);

  Frame frame(*function.program, std::move(arguments));
  try {
    frame.execute(function.body);
  } catch (const Error& error) {
    rethrow_from(error, function, frame.place);
  }
  return std::move(frame.result);
}

IValue evaluate(const Expression& expression, const Program& program) {
  return Frame(program, {}).evaluate(expression);
}

}  // namespace wick::jit
