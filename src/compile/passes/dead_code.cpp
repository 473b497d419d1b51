#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {

size_t remove_dead_code(Graph& graph) {
  const Uses uses(graph);
  std::vector<bool> is_read_later(graph.buffers.size());
  const auto matters = [&](ViewId view) {
    const BufferId buffer = graph.buffer_of(view);
    return is_read_later[buffer] || uses.escapes(buffer) || graph.role_of(view) != Role::Temporary;
  };
  for (size_t i = graph.nodes.size(); i-- > 0;) {
    Node& node = graph.nodes[i];
    if (node.is_pure() && std::ranges::none_of(node.writes(), matters)) drop(node);
    for (const ViewId view : node.reads()) is_read_later[graph.buffer_of(view)] = true;
  }
  return sweep(graph);
}

}  // namespace wick::compiler
