#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

Node copy_of_bytes(Graph& graph, BufferId from, BufferId to) {
  return graph.make_node(ops::copy, {graph.add_bytes_view(from)}, graph.add_bytes_view(to), Stage::Main);
}

}  // namespace

size_t fix_addresses(Graph& graph) {
  const Uses uses(graph);
  // A tensor that only autograd holds already has a fixed address, and needs no copy: see `MemoryPlan`.
  std::vector<bool> is_returned(graph.buffers.size());
  for (const auto& [traced, view] : graph.outputs) is_returned[graph.buffer_of(view)] = !graph.buffers[traced].is_saved;
  Renaming renaming(graph);
  std::vector<Node> copies_in;
  std::vector<Node> copies_out;
  for (BufferId id = 0, count = graph.buffers.size(); id < count; ++id) {
    const Buffer buffer = graph.buffers[id];
    const fusion::Fuser* fuser = fusion::fuser_for(buffer.device);
    const bool arrives = buffer.role == Role::Input && uses.writers(id).empty();
    const std::vector<size_t>& users = arrives ? uses.readers(id) : uses.writers(id);
    if (fuser == nullptr || !fuser->can_record() || users.empty()) continue;
    if (!arrives && (buffer.role != Role::Temporary || !is_returned[id])) continue;
    if (buffer.is_dynamic || buffer.nbytes == 0) continue;
    const BufferId replacement = graph.add_buffer_like(id);
    renaming.add(id, replacement);
    (arrives ? copies_in : copies_out)
        .push_back(copy_of_bytes(graph, arrives ? id : replacement, arrives ? replacement : id));
  }
  for (Node& node : graph.nodes) renaming.apply(node);
  graph.nodes.insert(graph.nodes.begin(), copies_in.begin(), copies_in.end());
  graph.nodes.insert(graph.nodes.end(), copies_out.begin(), copies_out.end());
  return renaming.size();
}

}  // namespace wick::compiler
