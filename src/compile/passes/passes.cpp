#include "src/compile/passes/passes.h"

#include "src/core/check.h"

#include <algorithm>

namespace wick::compiler {
namespace {

struct Pass {
  std::string_view name;
  size_t (*run)(Graph&, ConstantBudget&);
  /// The only mode in which it runs. It is empty if the pass runs in every mode.
  std::string_view mode{};
};

template <size_t (*kRun)(Graph&)>
size_t without_budget(Graph& graph, ConstantBudget& /*budget*/) {
  return kRun(graph);
}

constexpr std::array kPasses{
    Pass{"in-place", without_budget<functionalize_writes>},
    Pass{"common-subexpressions", without_budget<merge_common_subexpressions>},
    Pass{"dead-code", without_budget<remove_dead_code>},
    Pass{"constants", hoist_constants},
    Pass{"fold-batch-norm", fold_batch_norms},
    Pass{"layout", without_budget<keep_channels_last>},
    Pass{"fuse-batch-norm", without_budget<fuse_batch_norms>},
    Pass{"fuse-pointwise", without_budget<fuse_pointwise>},
    Pass{"fuse-epilogue", without_budget<fuse_epilogues>},
    Pass{"autotune", autotune, "max-autotune"},
    Pass{"packing", pack_weights},
    Pass{"fix-addresses", without_budget<fix_addresses>, "reduce-overhead"},
};

}  // namespace

void check_pass_names(const CompileOptions& options) {
  std::string names;
  for (const Pass& pass : kPasses) names += fmt::format("{}, ", pass.name);
  for (const std::string& name : options.passes().value_or(std::vector<std::string>())) {
    check(name == kBufferReuse || std::ranges::count(kPasses, name, &Pass::name) > 0, "compile",
          R"(there is no pass "{}"; choose among {}{})", name, names, kBufferReuse);
  }
}

bool is_enabled(std::string_view pass, const CompileOptions& options) {
  return options.backend() == "default" && (!options.passes() || std::ranges::count(*options.passes(), pass) > 0);
}

void optimise(Graph& graph, ConstantBudget& budget, const CompileOptions& options) {
  for (const Pass& pass : kPasses) {
    if (!is_enabled(pass.name, options) || (!pass.mode.empty() && pass.mode != options.mode())) continue;
    const size_t count = pass.run(graph, budget);
    if (count > 0) graph.changes.emplace_back(pass.name, count);
    std::ranges::stable_sort(graph.nodes, {}, &Node::stage);
  }
}

}  // namespace wick::compiler
