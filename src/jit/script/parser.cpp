#include "src/jit/script/parser.h"

#include "src/io/errors.h"
#include "src/jit/limits.h"
#include "src/jit/nesting.h"
#include "src/jit/script/expression_parser.h"
#include "src/jit/types.h"

#include <algorithm>

namespace wick::jit {
namespace {

/// "__torch__.a.b." for "code/__torch__/a/b.py".
std::string namespace_of(std::string_view path) {
  std::string name(path.substr(path.find('/') + 1));
  name.erase(name.rfind('.') + 1);
  std::ranges::replace(name, '/', '.');
  return name;
}

Class::Kind kind_for_base(std::string_view base) {
  if (base == "Module") return Class::Kind::Module;
  if (base == "NamedTuple") return Class::Kind::NamedTuple;
  return base == "Enum" ? Class::Kind::Enum : Class::Kind::Plain;
}

class Parser {
 public:
  Parser(std::string_view path, std::string_view source, int64_t version, Program& program)
      : path_(path),
        prefix_(namespace_of(path)),
        program_(program),
        lexer_(source),
        values_(lexer_, program, version) {}

  void parse_file() {
    while (lexer_.kind() != Lexer::Kind::End) {
      if (lexer_.accept("class")) {
        parse_class();
      } else if (lexer_.accept("def")) {
        Function function = parse_function();
        program_.functions.try_emplace(prefix_ + function.name, std::move(function));
      } else {
        // Old files start with imports and the number of their set of operators.
        if (lexer_.text() != "import" && lexer_.text() != "op_version_set")
          lexer_.reject_token("a class or a function");
        while (lexer_.kind() != Lexer::Kind::Newline) lexer_.advance();
        lexer_.advance();
      }
    }
  }

 private:
  /// Parses a colon, and calls `parse_line` for each line of the indented block after it.
  void parse_indented(int64_t outer_indent, FunctionRef<void()> parse_line) {
    const Nesting nesting(values_.depth, kMaxCodeNesting, "blocks");
    lexer_.expect(":");
    lexer_.expect_end_of_line();
    const int64_t indent = lexer_.indent();
    if (indent <= outer_indent) return;
    while (lexer_.indent() == indent) {
      if (lexer_.accept("pass")) {
        lexer_.expect_end_of_line();
      } else {
        parse_line();
      }
    }
    if (lexer_.indent() > outer_indent) lexer_.reject_token("the end of the block");
  }

  void parse_class() {
    Class type{&program_, prefix_ + lexer_.take_name(), Class::Kind::Plain};
    if (lexer_.accept("(")) {
      type.kind = kind_for_base(lexer_.take_name());
      lexer_.expect(")");
    }
    std::unordered_map<std::string, Role> roles;
    parse_indented(0, [&] {
      if (!lexer_.accept("def")) return parse_declaration(type, roles);
      Function method = parse_function();
      const std::string name = method.name;
      if (method.parameters.empty()) reject("the method {} lacks `self`", io::excerpt(name));
      type.methods.insert(name, std::move(method));
    });
    for (auto& field : type.fields) field->role = roles[field.key()];
    const std::string name = type.name;
    program_.classes.try_emplace(name, std::move(type));
  }

  void parse_declaration(Class& type, std::unordered_map<std::string, Role>& roles) {
    values_.variables.clear();
    std::string name = lexer_.take_name();
    if (name == "__annotations__" && lexer_.accept("[")) {
      name = lexer_.take_string();
      lexer_.expect("]");
      lexer_.expect("=");
      type.fields.insert(name, {values_.parse_type()});
    } else if (lexer_.accept(":")) {
      const TypePtr declared = values_.parse_type();
      if (declared->name != "Final") type.fields.insert(name, {declared});
      if (lexer_.accept("=")) type.constants.insert(name, values_.parse_expression());
    } else {
      lexer_.expect("=");
      Expression value = values_.parse_expression();
      if (name == "__parameters__" || name == "__buffers__") {
        for (const Expression& each : value.operands)
          roles[each.constant.toStringRef()] = name == "__buffers__" ? Role::Buffer : Role::Parameter;
      } else if (name == "__forward_pre_hooks__" || name == "__forward_hooks__") {
        for (const Expression& each : value.operands)
          (name == "__forward_hooks__" ? type.hooks : type.pre_hooks).push_back(each.constant.toStringRef());
      } else if (type.kind == Class::Kind::Enum) {
        type.constants.insert(name, std::move(value));
      }
    }
    lexer_.expect_end_of_line();
  }

  Function parse_function() {
    const int64_t indent = lexer_.indent();
    Function function{.program = &program_, .name = lexer_.take_name(), .file = path_};
    values_.variables.clear();
    lexer_.expect("(");
    for (; !lexer_.accept(")"); lexer_.accept(",")) {
      if (lexer_.accept("*")) continue;
      Parameter& parameter = function.parameters.emplace_back(Parameter{lexer_.take_name(), type_named("Any")});
      if (lexer_.accept(":")) parameter.type = values_.parse_type();
      if (lexer_.accept("=")) parameter.default_value = values_.parse_expression();
    }
    function.result = lexer_.accept("->") ? values_.parse_type() : type_named("Any");
    for (const Parameter& parameter : function.parameters) slot_for(parameter.name);
    if (values_.variables.size() != function.parameters.size())
      reject("two parameters of {} have one name", io::excerpt(function.name));
    function.body = parse_block(indent);
    function.slot_count = values_.variables.size();
    find_last_uses(function);
    return function;
  }

  Slot slot_for(const std::string& name) {
    return values_.variables.emplace(name, values_.variables.size()).first->second;
  }

  Block parse_block(int64_t outer_indent) {
    Block block;
    parse_indented(outer_indent, [&] {
      Statement& statement = block.emplace_back();
      statement.place = lexer_.line();
      if (parse_compound(statement)) return;
      parse_simple(statement);
      lexer_.expect_end_of_line();
    });
    return block;
  }

  /// Returns false unless the statement is one that has a block.
  bool parse_compound(Statement& statement) {
    const int64_t indent = lexer_.indent();
    if (lexer_.accept("def")) {
      parse_forked_call(statement, indent);
      return true;
    }
    if (lexer_.accept("for")) {
      const std::string counter = lexer_.take_name();
      for (const char* word : {"in", "range", "("}) lexer_.expect(word);
      statement.kind = Statement::Kind::For;
      statement.value = values_.parse_expression();
      statement.targets = {slot_for(counter)};
      lexer_.expect(")");
    } else {
      const std::string_view word = lexer_.text();
      if (!lexer_.accept("if") && !lexer_.accept("while") && !lexer_.accept("with")) return false;
      statement.kind = word == "if"      ? Statement::Kind::If
                       : word == "while" ? Statement::Kind::While
                                         : Statement::Kind::With;
      statement.value = values_.parse_expression();
      if (word == "with" && lexer_.accept("as")) statement.targets = {slot_for(lexer_.take_name())};
    }
    statement.body = parse_block(indent);
    if (statement.kind == Statement::Kind::If && lexer_.indent() == indent && lexer_.accept("else"))
      statement.otherwise = parse_block(indent);
    return true;
  }

  /// `torch.jit.fork` is saved as a function within a function. It runs at once here, and its name holds its result.
  void parse_forked_call(Statement& statement, int64_t indent) {
    const std::string name = lexer_.take_name();
    lexer_.expect("(");
    lexer_.expect(")");
    statement.kind = Statement::Kind::If;
    statement.value = constant(true);
    statement.body = parse_block(indent);
    if (statement.body.empty() || statement.body.back().kind != Statement::Kind::Return)
      lexer_.reject_token("a return");
    statement.body.back().kind = Statement::Kind::Assign;
    statement.body.back().targets = {slot_for(name)};
  }

  void parse_simple(Statement& statement) {
    if (lexer_.accept("return")) {
      statement.kind = Statement::Kind::Return;
      if (lexer_.kind() != Lexer::Kind::Newline) statement.value = values_.parse_expressions();
      return;
    }
    Lexer ahead = lexer_;
    ahead.advance();
    if (ahead.text() == "=" || ahead.text() == "," || ahead.text() == ":") return parse_assignment(statement);
    statement.value = values_.parse_expression();
    if (statement.value.kind == Expression::Kind::Attribute && lexer_.accept("=")) {
      statement.value.kind = Expression::Kind::SetAttribute;
      statement.value.operands.push_back(values_.parse_expressions());
    }
  }

  void parse_assignment(Statement& statement) {
    std::vector<std::string> names;
    while (!lexer_.accept("=")) {
      program_.count_expression();
      names.push_back(lexer_.take_name());
      if (lexer_.accept(":")) values_.parse_type();
      if (lexer_.accept(",")) statement.kind = Statement::Kind::Unpack;
    }
    statement.value = values_.parse_expressions();
    for (const std::string& name : names) statement.targets.push_back(slot_for(name));
  }

  std::string_view path_;
  std::string prefix_;
  Program& program_;
  Lexer lexer_;
  ExpressionParser values_;
};

}  // namespace

void parse_script(std::string_view path, std::string_view source, int64_t version, Program& program) {
  try {
    Parser(path, source, version, program).parse_file();
  } catch (const Error& error) {
    // The errors of the syntax give no remedy of their own.
    const bool has_remedy = error.msg().find("; ") != std::string::npos;
    reject("in {}, {}{}", io::excerpt(path), error.msg(),
           has_remedy ? "" : "; save the model again with torch.jit.save");
  }
}

}  // namespace wick::jit
