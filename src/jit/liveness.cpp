// A variable is released after the last statement that mentions it, in the innermost block that holds all its mentions.
// So a model takes no more memory than in C++, and `compile` sees its temporaries as such.

#include "src/jit/code.h"

namespace wick::jit {
namespace {

class Liveness {
 public:
  explicit Liveness(Function& function) : variables_(function.slot_count) {
    visit(function.body);
    for (Slot slot = 0; slot < variables_.size(); ++slot) {
      const Variable& each = variables_[slot];
      if (each.last_read != nullptr) each.last_read->is_last_use = true;
      if (each.last_statement != nullptr) each.last_statement->released.push_back(slot);
    }
  }

 private:
  struct Variable {
    /// The time of the first assignment. It is 0 for a parameter.
    uint64_t born = 0;
    Statement* last_statement = nullptr;
    /// Null unless the last mention reads it, and runs only once for each assignment.
    Expression* last_read = nullptr;
  };

  /// A statement that is being visited, and the time at which its block began.
  struct Level {
    Statement* statement;
    uint64_t block_start;
  };

  void visit(Block& block) {
    const uint64_t start = path_.empty() ? 0 : ++time_;
    for (Statement& statement : block) {
      path_.push_back({&statement, start});
      visit(statement.value);
      for (const Slot target : statement.targets) mention(target, nullptr);
      visit(statement.body);
      visit(statement.otherwise);
      path_.pop_back();
    }
  }

  void visit(Expression& expression) {
    if (expression.kind == Expression::Kind::Variable) mention(expression.slot, &expression);
    for (Expression& operand : expression.operands) visit(operand);
  }

  void mention(Slot slot, Expression* read) {
    Variable& variable = variables_[slot];
    if (variable.last_statement == nullptr && read == nullptr) variable.born = ++time_;
    variable.last_read = read;
    for (size_t depth = path_.size(); depth > 0; --depth) {
      const Level& level = path_[depth - 1];
      variable.last_statement = level.statement;
      const Statement::Kind kind = level.statement->kind;
      if (kind == Statement::Kind::For || kind == Statement::Kind::While) variable.last_read = nullptr;
      if (level.block_start <= variable.born) return;
    }
  }

  std::vector<Variable> variables_;
  std::vector<Level> path_;
  uint64_t time_ = 0;
};

}  // namespace

void find_last_uses(Function& function) { const Liveness liveness(function); }

}  // namespace wick::jit
