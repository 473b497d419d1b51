#pragma once

#include <wick/compile/backend.h>

#include "src/compile/plan.h"

#include <deque>

namespace wick::compiler {

/// Turns the traces of one function into plans.
class Optimiser {
 public:
  /// For `dynamic`: the optimised graphs, each with the structure of its trace as its key, newest first.
  using Templates = std::deque<std::pair<Key, Graph>>;

  /// Throws if the options are invalid.
  explicit Optimiser(const CompileOptions& options);

  /// Sets `is_new` if it had to run the passes, and leaves it alone if it reused one of `templates`.
  std::unique_ptr<Plan> plan_for(Graph trace, Templates& templates, bool& is_new) const;
  bool has_backend() const { return backend_ != nullptr; }
  int64_t packings() const { return constants_->packings; }

 private:
  CompileOptions options_;
  CompileBackend backend_;
  std::shared_ptr<ConstantCache> constants_ = std::make_shared<ConstantCache>();
};

}  // namespace wick::compiler
