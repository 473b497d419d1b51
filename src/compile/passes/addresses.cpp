#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/compile/memory_plan.h"
#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// Copying this much takes an H100 about 10 µs, as does ending a CUDA graph to launch one kernel by itself.
constexpr size_t kCopyWorthALaunch = size_t{16} << 20;
/// Results wait in the workspace until they are copied out, which ends a CUDA graph. So they leave in batches of this
/// size, and a model's gradients are not all held twice.
constexpr size_t kBatchOfResults = size_t{64} << 20;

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
  std::vector<Node> nodes;
  // By the position of the node that completes the result.
  std::vector<std::vector<Node>> copies_out(graph.nodes.size());
  for (BufferId id = 0, count = graph.buffers.size(); id < count; ++id) {
    const Buffer buffer = graph.buffers[id];
    const fusion::Fuser* fuser = fusion::fuser_for(buffer.device);
    const bool arrives = buffer.role == Role::Input && uses.writers(id).empty();
    const std::vector<size_t>& users = arrives ? uses.readers(id) : uses.writers(id);
    if (fuser == nullptr || !fuser->can_record() || users.empty()) continue;
    if (!arrives && (buffer.role != Role::Temporary || !is_returned[id])) continue;
    if (buffer.is_dynamic || buffer.nbytes == 0) continue;
    const size_t launches = uses.readers(id).size() + uses.writers(id).size();
    if (buffer.nbytes > std::min(kCopyWorthALaunch * launches, kLargestFixedTemporary)) continue;
    const BufferId replacement = graph.add_buffer_like(id);
    renaming.add(id, replacement);
    (arrives ? nodes : copies_out[users.back()])
        .push_back(copy_of_bytes(graph, arrives ? id : replacement, arrives ? replacement : id));
  }
  std::vector<Node> batch;
  size_t batch_bytes = 0;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    renaming.apply(nodes.emplace_back(std::move(graph.nodes[i])));
    for (Node& copy : copies_out[i]) {
      batch_bytes += graph.buffers[graph.buffer_of(copy.writes().back())].nbytes;
      batch.push_back(std::move(copy));
    }
    if (batch_bytes < kBatchOfResults && i + 1 < graph.nodes.size()) continue;
    std::ranges::move(batch, std::back_inserter(nodes));
    batch.clear();
    batch_bytes = 0;
  }
  graph.nodes = std::move(nodes);
  return renaming.size();
}

}  // namespace wick::compiler
