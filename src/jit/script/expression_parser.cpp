#include "src/jit/script/expression_parser.h"

#include <wick/cuda.h>

#include "src/io/errors.h"
#include "src/jit/interpreter.h"
#include "src/jit/limits.h"
#include "src/jit/nesting.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace wick::jit {
namespace {

using Kind = Expression::Kind;

struct InfixOperator {
  std::string_view symbol;
  int precedence;
  const char* name;
};

constexpr int kPrecedenceOfNot = 3;
constexpr int kPrecedenceOfSign = 9;
constexpr auto kInfixOperators = std::to_array<InfixOperator>({
    {"or", 1, "__or__"},
    {"and", 2, "__and__"},
    {"==", 4, "eq"},
    {"!=", 4, "ne"},
    {"<", 4, "lt"},
    {"<=", 4, "le"},
    {">", 4, "gt"},
    {">=", 4, "ge"},
    {"|", 5, "__or__"},
    {"&", 5, "__and__"},
    {"<<", 6, "__lshift__"},
    {">>", 6, "__rshift__"},
    {"+", 7, "add"},
    {"-", 7, "sub"},
    {"*", 8, "mul"},
    {"/", 8, "div"},
    {"//", 8, "floordiv"},
    {"%", 8, "remainder"},
    {"**", 10, "python::pow"},
});

/// The operators whose meaning changed, with the first version that has the present one, and the earlier builtin.
struct Upgrade {
  std::string_view name;
  int64_t version;
  const char* earlier;
};
constexpr auto kUpgrades = std::to_array<Upgrade>({
    {"div", 4, "div_0_3"},
    {"div_", 4, "div__0_3"},
    {"full", 5, "full_0_4"},
    {"linspace", 8, "linspace_0_8"},
    {"logspace", 9, "logspace_0_8"},
});

/// The builtin that converts to a type such as `int`, or null.
const char* conversion_to(std::string_view type) {
  if (type == "int") return "Int";
  if (type == "float") return "Float";
  if (type == "bool") return "Bool";
  return type == "number" ? "ScalarImplicit" : nullptr;
}

bool removes_prefix(std::string& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.erase(0, prefix.size());
  return true;
}

/// A trace names the device that it ran on. If that was a GPU and the weights go to the CPU, so must its new tensors.
void move_to_cpu_with_weights(Expression& device, const Program& program) {
  if (device.name != "device" || device.operands.size() != 1) return;
  const IValue& name = device.operands[0].constant;
  if (!name.isString() || !name.toStringRef().starts_with("cuda")) return;
  if (program.device ? program.device->is_cpu() : !cuda::is_available()) device = constant(Device(kCPU));
}

void require_elements(const Type& type, std::string_view name, size_t count) {
  if (type.name == name && type.elements.size() != count) reject("the type {} is incomplete", io::excerpt(type.str()));
}

}  // namespace

Expression ExpressionParser::parse_expressions() {
  Expression first = parse_expression();
  if (lexer_.text() != ",") return first;
  Expression tuple = composed(Kind::Tuple, "", std::move(first));
  while (lexer_.accept(",") && lexer_.text() != ")" && lexer_.kind() != Lexer::Kind::Newline)
    tuple.operands.push_back(parse_expression());
  return tuple;
}

TypePtr ExpressionParser::parse_type() {
  const Nesting nesting(depth, kMaxCodeNesting, "types");
  program_.count_expression();
  Type type{lexer_.take_name()};
  while (lexer_.accept(".")) type.name += '.' + lexer_.take_name();
  if (type.name == "None") type.name = "NoneType";
  if (lexer_.accept("[")) {
    if (lexer_.accept("(")) lexer_.expect(")");
    for (; lexer_.text() != "]"; lexer_.accept(",")) type.elements.push_back(parse_type());
    lexer_.advance();
  }
  for (const char* name : {"List", "Optional", "Final"}) require_elements(type, name, 1);
  require_elements(type, "Dict", 2);
  return std::make_shared<Type>(std::move(type));
}

Expression ExpressionParser::parse_binary(int least_precedence) {
  const Nesting nesting(depth, kMaxCodeNesting, "expressions");
  program_.count_expression();
  return parse_infixes(parse_unary(), least_precedence);
}

Expression ExpressionParser::parse_infixes(Expression left, int least_precedence) {
  const auto* infix = std::ranges::find(kInfixOperators, lexer_.text(), &InfixOperator::symbol);
  if (infix == kInfixOperators.end() || infix->precedence < least_precedence) return left;
  const Nesting nesting(depth, kMaxCodeNesting, "expressions");
  lexer_.advance();
  return parse_infixes(applied(infix->name, std::move(left), parse_binary(infix->precedence + 1)), least_precedence);
}

Expression ExpressionParser::parse_unary() {
  if (lexer_.accept("not")) return applied("__not__", parse_binary(kPrecedenceOfNot));
  if (!lexer_.accept("-")) return parse_suffixes(parse_atom());
  Expression negation = applied("neg", parse_binary(kPrecedenceOfSign));
  return negation.operands[0].constant.isScalar() ? constant(evaluate(negation, program_)) : std::move(negation);
}

Expression ExpressionParser::parse_suffixes(Expression value) {
  if (lexer_.text() != "." && lexer_.text() != "[" && lexer_.text() != "(") return value;
  const Nesting nesting(depth, kMaxCodeNesting, "expressions");
  program_.count_expression();
  if (lexer_.accept("(")) return parse_suffixes(with_arguments(composed(Kind::Call, "", std::move(value))));
  if (lexer_.accept("[")) {
    Expression element = applied("__getitem__", std::move(value), parse_expression());
    lexer_.expect("]");
    return parse_suffixes(std::move(element));
  }
  lexer_.advance();
  Expression member = composed(Kind::Attribute, lexer_.take_name(), std::move(value));
  if (!lexer_.accept("(")) return parse_suffixes(std::move(member));
  member.kind = Kind::Method;
  member.op = Operator(member.name);
  return parse_suffixes(with_arguments(std::move(member)));
}

Expression ExpressionParser::parse_atom() {
  if (lexer_.kind() == Lexer::Kind::Name) return parse_name();
  if (lexer_.kind() == Lexer::Kind::Number) return constant(lexer_.take_number());
  if (lexer_.kind() == Lexer::Kind::String) return constant(lexer_.take_string());
  if (lexer_.accept("[")) return parse_items(Kind::List, "]");
  if (lexer_.accept("{")) return parse_items(Kind::Dict, "}");
  if (!lexer_.accept("(")) lexer_.reject_token("a value");
  Expression inner = lexer_.text() == ")" ? composed(Kind::Tuple, "") : parse_expressions();
  lexer_.expect(")");
  return inner;
}

Expression ExpressionParser::parse_name() {
  const uint32_t line = lexer_.line();
  std::string name = lexer_.take_name();
  if (const auto found = variables.find(name); found != variables.end()) return variable(found->second);
  if (lexer_.accept("(")) return parse_builtin_call(name);
  if (lexer_.text() == ".") return parse_dotted_name(std::move(name));
  if (name == "True" || name == "False") return constant(name == "True");
  if (name == "inf" || name == "nan") return constant(name == "inf" ? HUGE_VAL : std::nan(""));
  if (name != "None") reject("line {} reads {}, which has no value", line, io::excerpt(name));
  return constant({});
}

Expression ExpressionParser::parse_dotted_name(std::string name) {
  while (lexer_.accept(".")) name += '.' + lexer_.take_name();
  if (removes_prefix(name, "CONSTANTS.c")) return parse_saved_constant(name);
  if (name.ends_with(".__new__")) {
    lexer_.expect("(");
    return with_arguments(applied("__new__"));
  }
  if (name.starts_with("__torch__.")) return composed(Kind::Global, std::move(name));

  const bool is_aten =
      removes_prefix(name, "torch.") || removes_prefix(name, "ops.aten.") || removes_prefix(name, "math.");
  if (!is_aten && removes_prefix(name, "ops.") && name.find('.') != std::string::npos)
    name.replace(name.find('.'), 1, "::");
  const auto* upgrade = std::ranges::find(kUpgrades, name, &Upgrade::name);
  if (upgrade != kUpgrades.end() && version_ < upgrade->version) name = upgrade->earlier;
  lexer_.expect("(");
  return with_arguments(program_.named_operator(name));
}

Expression ExpressionParser::parse_builtin_call(const std::string& name) {
  Expression call;
  if (name == "uninitialized") {
    parse_type();
  } else if (name == "annotate" || name == "unchecked_cast") {
    const char* conversion = conversion_to(parse_type()->name);
    lexer_.expect(",");
    call = conversion != nullptr && name == "annotate" ? applied(conversion, parse_expression()) : parse_expression();
  } else if (name == "getattr" || name == "setattr") {
    call = composed(name == "getattr" ? Kind::Attribute : Kind::SetAttribute, "", parse_expression());
    lexer_.expect(",");
    call.name = lexer_.take_string();
    if (name == "setattr") {
      lexer_.expect(",");
      call.operands.push_back(parse_expression());
    }
  } else if (name == "isinstance") {
    call = composed(Kind::IsInstance, "", parse_expression());
    lexer_.expect(",");
    const auto choices = std::make_shared<Type>(Type{"Union"});
    const bool has_several = lexer_.accept("(");
    for (; lexer_.text() != ")"; lexer_.accept(",")) choices->elements.push_back(parse_type());
    if (has_several) lexer_.expect(")");
    call.constant = choices;
  } else {
    return with_arguments(program_.named_operator(conversion_to(name) != nullptr ? conversion_to(name) : name));
  }
  lexer_.expect(")");
  return call;
}

Expression ExpressionParser::parse_saved_constant(const std::string& name) {
  Expression saved{.kind = Kind::SavedConstant};
  const std::errc error = std::from_chars(name.data(), name.data() + name.size(), saved.slot).ec;
  require(error == std::errc(), "line {} reads a constant that has no number", lexer_.line());
  return saved;
}

Expression ExpressionParser::parse_items(Kind kind, std::string_view end) {
  Expression items{.kind = kind};
  while (!lexer_.accept(end)) {
    items.operands.push_back(parse_expression());
    if (kind == Kind::Dict) {
      lexer_.expect(":");
      items.operands.push_back(parse_expression());
    }
    if (lexer_.text() != end) lexer_.expect(",");
  }
  return items;
}

Expression ExpressionParser::with_arguments(Expression call) {
  while (!lexer_.accept(")")) {
    Lexer ahead = lexer_;
    if (ahead.kind() == Lexer::Kind::Name) ahead.advance();
    if (call.kind == Kind::Operator && (ahead.text() == "=" || !call.keywords.empty())) {
      call.keywords.push_back(lexer_.take_name());
      lexer_.expect("=");
    }
    call.operands.push_back(parse_expression());
    if (call.name == "to" || (!call.keywords.empty() && call.keywords.back() == "device"))
      move_to_cpu_with_weights(call.operands.back(), program_);
    if (call.kind == Kind::Operator && !call.op.may_keep_operands()) fold_integer_list(call.operands.back());
    if (lexer_.text() != ")") lexer_.expect(",");
  }
  return call;
}

}  // namespace wick::jit
