#pragma once

#include <wick/compile/backend.h>

#include "src/compile/plan.h"

#include <deque>

namespace wick::compiler {

/// Turns the traces of one function into plans. One thread at a time may call `plan_for`.
class Optimiser {
 public:
  /// Throws if the options make no sense.
  explicit Optimiser(const CompileOptions& options);

  /// Sets `is_new` unless it could reuse the work of the passes.
  std::shared_ptr<Plan> plan_for(Graph trace, bool& is_new);
  int64_t packings() const { return constants_->packings; }

 private:
  optional<Graph> refit(const Key& structure, const Graph& trace) const;
  void remember(Key structure, Graph graph);

  CompileOptions options_;
  CompileBackend backend_;
  std::shared_ptr<ConstantCache> constants_ = std::make_shared<ConstantCache>();
  /// For `dynamic`: optimised graphs under the structures of their traces, the latest first.
  std::deque<std::pair<Key, Graph>> templates_;
};

}  // namespace wick::compiler
