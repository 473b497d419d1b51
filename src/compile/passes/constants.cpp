#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/compile/key.h"
#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

void set_origins(Graph& graph, const Node& node) {
  Key key;
  key << node.op << graph.arguments_of(node);
  for (const ViewId view : node.reads()) {
    const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
    key << buffer.origin << graph.spec(view);
    if (buffer.role == Role::Literal) key.add_number(buffer.literal);
  }
  for (const ViewId view : node.writes())
    graph.buffers[graph.buffer_of(view)].origin = (key << graph.spec(view)).hash();
}

/// Whether it converts a weight to a narrower dtype. Eager autocast keeps such copies too, and they are worth more than
/// any other, since each call then reads fewer bytes.
bool narrows_weight(const Graph& graph, const Node& node) {
  if (!node.is(ops::copy) || graph.role_of(node.inputs[0]) != Role::External) return false;
  const auto bytes_of = [&graph](ViewId view) { return graph.buffers[graph.buffer_of(view)].nbytes; };
  return 2 * bytes_of(node.outputs[0]) <= bytes_of(node.inputs[0]);
}

/// Whether the budget has room for those of the node's outputs that the main stage reads. The others are not kept.
bool can_afford(const Graph& graph, const Uses& uses, const Node& node, ConstantBudget& budget) {
  // These take no more than the graph's own record of them.
  constexpr size_t kLargestFree = 4096;
  const auto is_main = [&graph](size_t reader) { return graph.nodes[reader].stage == Stage::Main; };
  return narrows_weight(graph, node) || std::ranges::all_of(node.writes(), [&](ViewId view) {
           const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
           return buffer.nbytes <= kLargestFree || std::ranges::none_of(uses.readers(graph.buffer_of(view)), is_main) ||
                  budget.admit(buffer.origin, buffer.nbytes, ConstantBudget::Kind::Other);
         });
}

/// Returns the nodes whose results cannot be kept to the main stage. If other constants are computed from such a node,
/// they get a duplicate of it, whose results are freed once they have been read.
void fit_to_budget(Graph& graph, const Uses& uses, ConstantBudget& budget) {
  std::vector<bool> feeds_constants(graph.buffers.size());
  const auto is_needed = [&](ViewId view) -> bool { return feeds_constants[graph.buffer_of(view)]; };
  std::vector<std::pair<ptrdiff_t, Node>> duplicates;
  Renaming renaming(graph);
  // This runs backwards, because a node that returns to the main stage needs its own inputs to be kept.
  for (ptrdiff_t i = std::ssize(graph.nodes); i-- > 0;) {
    Node& node = graph.nodes[i];
    if (node.stage != Stage::Constants) continue;
    if (!can_afford(graph, uses, node, budget)) {
      node.stage = Stage::Main;
      if (std::ranges::none_of(node.writes(), is_needed)) continue;
      duplicates.emplace_back(i, node).second.stage = Stage::Constants;
      for (const ViewId view : node.writes())
        renaming.add(graph.buffer_of(view), graph.add_buffer_like(graph.buffer_of(view)));
    }
    for (const ViewId view : node.reads()) feeds_constants[graph.buffer_of(view)] = true;
  }
  for (auto& [position, node] : duplicates) graph.nodes.insert(graph.nodes.begin() + position, std::move(node));
  for (Node& node : graph.nodes) {
    if (node.stage == Stage::Constants) renaming.apply(node);
  }
}

}  // namespace

size_t hoist_constants(Graph& graph, ConstantBudget& budget) {
  // In training, memory is what limits the batch, and a constant is never freed.
  constexpr size_t kLargestInTraining = size_t{64} << 10;
  const Uses uses(graph);
  const auto is_known = [&](ViewId view) { return is_constant(graph, uses, view); };
  const auto may_be_kept = [&](ViewId view) {
    const BufferId buffer = graph.buffer_of(view);
    return !uses.escapes(buffer) && (!graph.trains || graph.buffers[buffer].nbytes <= kLargestInTraining);
  };
  for (Node& node : graph.nodes) {
    if (!node.is_pure() || graph.is_dynamic(node) || !uses.owns_outputs(node)) continue;
    if (!std::ranges::all_of(node.reads(), is_known) || !std::ranges::all_of(node.writes(), may_be_kept)) continue;
    node.stage = Stage::Constants;
    set_origins(graph, node);
  }
  fit_to_budget(graph, uses, budget);
  return std::ranges::count(graph.nodes, Stage::Constants, &Node::stage);
}

}  // namespace wick::compiler
