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
  check_pass_names(options);
}

std::unique_ptr<Plan> Optimiser::plan_for(Graph trace, Templates& templates, bool& is_new) const {
  // Operators that the passes or a custom backend call must not be traced.
  const KernelScope scope;
  // A custom backend's kernels may be specialised for one size, so its graphs are never reused.
  const bool reuses = options_.dynamic() && !backend_;
  Key structure = reuses ? structure_of(trace) : Key();
  for (const auto& [key, optimised] : templates) {
    if (key != structure) continue;
    if (Graph graph = optimised; graph.fit_to(trace))
      return std::make_unique<Plan>(std::move(graph), options_, constants_);
  }
  is_new = true;
  optimise(trace, options_);
  if (backend_) run_backend(backend_, trace);
  if (reuses) templates.emplace_front(std::move(structure), trace);
  // It keeps one forward and one backward graph for each call that the cache has room for.
  if (std::ssize(templates) / 2 > options_.cache_size()) templates.pop_back();
  return std::make_unique<Plan>(std::move(trace), options_, constants_);
}

}  // namespace wick::compiler
