#include "src/jit/exported/sizes.h"

#include "src/core/check.h"
#include "src/io/errors.h"
#include "src/jit/script/expression_parser.h"

#include <algorithm>

namespace wick::jit {
namespace {

/// Parses one expression. What Wick cannot evaluate in it does not count among the model's missing operators.
optional<Expression> try_parsing(const std::string& text, const Variables& variables, bool needs_operators) {
  const auto scratch = std::make_shared<Program>();
  try {
    Lexer lexer(text);
    ExpressionParser parser(lexer, *scratch, kLatestScriptVersion);
    parser.variables = variables;
    Expression expression = parser.parse_expression();
    lexer.expect_end_of_line();
    if (!needs_operators || scratch->missing_operators.empty()) return expression;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is SymPy's or Python's, beyond what sizes need.
  }
  return nullopt;
}

void count_expressions(const Expression& whole, Program& program) {
  program.count_expression();
  for (const Expression& operand : whole.operands) count_expressions(operand, program);
}

// A size is written as SymPy's constructors, such as Mul(Integer(2), Symbol('s0', integer=True)).

bool is_atom(const Expression& size, std::string_view name) { return size.name == name && !size.operands.empty(); }

std::string text_of(const Expression& size) {
  if (size.operands.empty()) return size.constant.isNone() ? "?" : str(size.constant);
  if (is_atom(size, "Integer") || is_atom(size, "Symbol")) return text_of(size.operands[0]);
  const char* separator = size.name == "Mul" ? "*" : size.name == "Add" ? " + " : ", ";
  std::string text;
  for (const Expression& operand : size.operands) text += (text.empty() ? "" : separator) + text_of(operand);
  return size.name == "Mul" ? text : fmt::format("{}({})", size.name == "Add" ? "" : size.name, text);
}

/// Nothing if a symbol has no value, which is then `unknown`, or if a function is none of the usual ones.
optional<int64_t> value_of(const Expression& size, const Symbols& symbols, std::string& unknown) {
  if (size.constant.isInt()) return size.constant.toInt();
  if (is_atom(size, "Integer")) return value_of(size.operands[0], symbols, unknown);
  if (is_atom(size, "Symbol")) {
    const auto found = symbols.find(size.operands[0].constant.toStringRef());
    if (found == symbols.end()) unknown = size.operands[0].constant.toStringRef();
    return found == symbols.end() ? nullopt : optional(found->second);
  }
  using Names = std::pair<std::string_view, const char*>;
  static constexpr auto kFunctions = std::to_array<Names>(
      {{"Add", "add"}, {"Mul", "mul"}, {"FloorDiv", "floordiv"}, {"Mod", "remainder"}, {"Max", "max"}, {"Min", "min"}});
  const auto* function = std::ranges::find(kFunctions, size.name, &Names::first);
  if (function == kFunctions.end()) return nullopt;
  optional<int64_t> total;
  for (const Expression& operand : size.operands) {
    const optional<int64_t> next = value_of(operand, symbols, unknown);
    if (!next) return nullopt;
    total = total ? Operator(function->second)(size.name, {std::array<IValue, 2>{*total, *next}, {}}).toInt() : *next;
  }
  return total;
}

/// Takes a subscript such as ['x'] or [0] from the front of the text, and returns the key.
std::string take_key(std::string_view& text) {
  const size_t end = std::min(text.find(']'), text.size());
  std::string key(text.substr(0, end).substr(std::min<size_t>(1, end)));
  std::erase(key, '\'');
  text.remove_prefix(std::min(end + 1, text.size()));
  return key;
}

/// A guard calls the argument x "L['x']". Those that `*args` and `**kwargs` take are "L['args'][0]", for the
/// parameter args_0, and "L['kwargs']['x']".
std::string with_plain_names(std::string_view guard, const Variables& parameters) {
  std::string text;
  for (size_t start = guard.find("L['"); start != std::string_view::npos; start = guard.find("L['")) {
    text += guard.substr(0, start);
    guard.remove_prefix(start + 1);
    std::string name = take_key(guard);
    if (!parameters.contains(name) && guard.starts_with('[')) {
      const std::string key = take_key(guard);
      name = parameters.contains(key) ? key : fmt::format("{}_{}", name, key);
    }
    text += name;
  }
  return text.append(guard);
}

}  // namespace

Size::Size(const Json& size, Program& program) {
  const auto& [tag, value] = Alternative(size);
  expression_ = tag == "as_int" ? constant(value.get<int64_t>())
                                : try_parsing(string_in(value.at("expr_str")), {}, false).value_or(Expression());
  count_expressions(expression_, program);
  text_ = text_of(expression_);
}

bool Size::admits(int64_t value, Symbols& symbols) const {
  std::string unknown;
  if (const optional<int64_t> known = value_of(expression_, symbols, unknown)) return *known == value;
  if (unknown.empty()) return true;
  const auto value_at = [&](int64_t guess) {
    std::string other;
    symbols[unknown] = guess;
    return value_of(expression_, symbols, other);
  };
  // A derived size is a*s + b. Any other is left to the guards.
  const std::array known{value_at(1), value_at(2), value_at(3)};
  const auto is_usable = [](optional<int64_t> each) { return each && *each > -INT32_MAX && *each < INT32_MAX; };
  const int64_t slope = std::ranges::all_of(known, is_usable) ? *known[1] - *known[0] : 0;
  if (slope > 0 && *known[2] - *known[1] == slope && value > -INT32_MAX && value < INT64_MAX / 2)
    return value_at(1 + ((value - *known[0]) / slope)) == value;
  symbols.erase(unknown);
  return true;
}

Function read_guards(const Json& guards, const Function& method, Program& program) {
  Function function{&program, method.name};
  Variables parameters;
  for (const Parameter& parameter : method.parameters) {
    parameters.emplace(parameter.name, function.slot_count++);
    function.parameters.push_back({parameter.name, parameter.type});
  }
  for (const Json& guard : array_in(guards)) {
    const std::string text = with_plain_names(string_in(guard), parameters);
    optional<Expression> condition = try_parsing(text, parameters, true);
    require(condition.has_value(),
            "the inputs must meet {}, which Wick cannot check; export the model with static sizes", io::excerpt(text));
    count_expressions(*condition, program);
    function.body.push_back(
        {.value = applied("_assert_scalar", std::move(*condition), constant("the inputs must meet " + text))});
  }
  return function;
}

}  // namespace wick::jit
