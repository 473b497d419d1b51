#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {

size_t functionalize_writes(Graph& graph) {
  const Uses uses(graph);
  Renaming renaming(graph);
  size_t count = 0;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    Node& node = graph.nodes[i];
    const std::vector<ViewId> traced = node.outputs;
    renaming.apply(node);
    if (traced.size() != 1 || graph.role_of(traced[0]) != Role::Temporary) continue;
    const BufferId buffer = graph.buffer_of(traced[0]);
    // An update of a few elements would have to copy all the others.
    if (uses.writers(buffer).front() == i || node.op->has(Tags::Updating) || !graph.assume_whole(traced[0])) continue;
    const BufferId replacement = graph.add_buffer_like(buffer);
    renaming.add(buffer, replacement);
    node.outputs[0] = graph.move_view(traced[0], replacement);
    ++count;
  }
  renaming.apply_to_outputs();
  return count;
}

}  // namespace wick::compiler
