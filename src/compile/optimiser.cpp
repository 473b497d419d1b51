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
  // What the passes and the user's backend call is not part of any trace.
  const KernelScope scope;
  // The kernels of the user's backend may be made for one size.
  const bool reuses = options_.dynamic() && !backend_;
  Key structure = reuses ? structure_of(trace) : Key();
  for (const auto& [key, optimised] : templates) {
    if (key != structure) continue;
    if (Graph graph = optimised; graph.fit_to(trace))
      return std::make_unique<Plan>(std::move(graph), options_, constants_);
  }
  is_new = true;
  optimise(trace, options_);
  if (backend_) hand_to(backend_, trace);
  if (reuses) templates.emplace_front(std::move(structure), trace);
  // A forward and a backward graph for each call that the cache has room for.
  if (std::ssize(templates) / 2 > options_.cache_size()) templates.pop_back();
  return std::make_unique<Plan>(std::move(trace), options_, constants_);
}

}  // namespace wick::compiler
