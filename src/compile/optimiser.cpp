#include "src/compile/optimiser.h"

#include "src/compile/backends.h"
#include "src/compile/passes/passes.h"
#include "src/core/check.h"

namespace wick::compiler {

Optimiser::Optimiser(const CompileOptions& options) : options_(options), backend_(find_backend(options.backend())) {
  const std::string& mode = options.mode();
  check(mode == "default" || mode == "reduce-overhead" || mode == "max-autotune", "compile",
        R"(there is no mode "{}"; use "default", "reduce-overhead" or "max-autotune")", mode);
  check(options.cache_size() > 0, "compile", "cache_size is {}; allow at least one graph", options.cache_size());
  check(options.max_constant_bytes().value_or(0) >= 0, "compile", "max_constant_bytes is {}; use 0 or more",
        options.max_constant_bytes().value_or(0));
  check_pass_names(options);
}

std::unique_ptr<Plan> Optimiser::plan_for(Graph graph, ConstantBudget& budget) const {
  // Operators that the passes or a custom backend call must not be traced.
  const KernelScope scope;
  const double traced_work = work_of(graph);
  budget.start(graph, options_);
  optimise(graph, budget, options_);
  if (backend_) run_backend(backend_, graph);
  return std::make_unique<Plan>(std::move(graph), traced_work, options_, constants_);
}

}  // namespace wick::compiler
