#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {

size_t hoist_constants(Graph& graph) {
  // In training, memory is what limits the batch, and a constant is never freed.
  constexpr size_t kLargestInTraining = size_t{64} << 10;
  const Uses uses(graph);
  const auto is_known = [&](ViewId view) { return is_constant(graph, uses, view); };
  const auto may_be_kept = [&](ViewId view) {
    const BufferId buffer = graph.buffer_of(view);
    return !uses.escapes(buffer) && (!graph.trains || graph.buffers[buffer].nbytes <= kLargestInTraining);
  };
  size_t count = 0;
  for (Node& node : graph.nodes) {
    if (!node.is_pure() || !uses.owns_outputs(node) || !std::ranges::all_of(node.reads(), is_known)) continue;
    if (!std::ranges::all_of(node.writes(), may_be_kept)) continue;
    node.stage = Stage::Constants;
    ++count;
  }
  return count;
}

}  // namespace wick::compiler
