#pragma once

#include <wick/compile/backend.h>

#include "src/compile/constant_budget.h"
#include "src/compile/plan.h"

namespace wick::compiler {

/// Turns the traces of one function into plans.
class Optimiser {
 public:
  /// Throws if the options are invalid.
  explicit Optimiser(const CompileOptions& options);

  std::unique_ptr<Plan> plan_for(Graph graph, ConstantBudget& budget) const;
  bool has_backend() const { return backend_ != nullptr; }
  int64_t packings() const { return constants_->packings; }

 private:
  CompileOptions options_;
  CompileBackend backend_;
  std::shared_ptr<ConstantCache> constants_ = std::make_shared<ConstantCache>();
};

}  // namespace wick::compiler
