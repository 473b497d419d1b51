#pragma once

#include "src/jit/code.h"
#include "src/jit/script/lexer.h"

namespace wick::jit {

/// The slots of a function's variables, by name.
using Variables = std::unordered_map<std::string, Slot>;

/// Parses Python's expressions and types: those of TorchScript, and the arithmetic in an exported graph's guards.
class ExpressionParser {
 public:
  /// `version` is that of the TorchScript, which decides what some operators mean.
  ExpressionParser(Lexer& lexer, Program& program, int64_t version)
      : lexer_(lexer), program_(program), version_(version) {}

  Expression parse_expression() { return parse_binary(0); }
  /// Several expressions with commas between them make a tuple.
  Expression parse_expressions();
  TypePtr parse_type();

  /// Those that are in scope.
  Variables variables;
  /// The present nesting, which statements add to.
  uint64_t depth = 0;

 private:
  Expression parse_binary(int least_precedence);
  Expression parse_infixes(Expression left, int least_precedence);
  Expression parse_unary();
  Expression parse_suffixes(Expression value);
  Expression parse_atom();
  Expression parse_name();
  Expression parse_dotted_name(std::string name);
  Expression parse_builtin_call(const std::string& name);
  Expression parse_saved_constant(const std::string& name);
  Expression parse_items(Expression::Kind kind, std::string_view end);
  /// Adds the arguments of a call, whose parenthesis is open, to its operands.
  Expression with_arguments(Expression call);

  Lexer& lexer_;
  Program& program_;
  int64_t version_;
};

/// The version for code whose operators all have their present meaning.
inline constexpr int64_t kLatestScriptVersion = 10;

}  // namespace wick::jit
