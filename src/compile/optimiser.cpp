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

optional<Graph> Optimiser::refit(const Key& structure, const Graph& trace) const {
  for (const auto& [key, optimised] : templates_) {
    if (key != structure) continue;
    if (Graph graph = optimised; graph.fit_to(trace)) return graph;
  }
  return nullopt;
}

void Optimiser::remember(Key structure, Graph graph) {
  // A template must not keep weights alive.
  for (Buffer& buffer : graph.buffers) {
    if (buffer.role == Role::External) buffer.tensor.reset();
  }
  templates_.emplace_front(std::move(structure), std::move(graph));
  if (std::ssize(templates_) > options_.cache_size()) templates_.pop_back();
}

std::shared_ptr<Plan> Optimiser::plan_for(Graph trace, bool& is_new) {
  // The kernels of the user's backend may be made for one size.
  const bool reuses = options_.dynamic() && !backend_;
  Key structure = reuses ? structure_of(trace) : Key();
  optional<Graph> refitted = reuses ? refit(structure, trace) : nullopt;
  is_new = !refitted;
  if (refitted) return std::make_shared<Plan>(std::move(*refitted), options_, constants_);
  optimise(trace, options_);
  if (backend_) hand_to(backend_, trace);
  if (reuses) remember(std::move(structure), trace);
  return std::make_shared<Plan>(std::move(trace), options_, constants_);
}

}  // namespace wick::compiler
