#pragma once

#include "src/compile/graph.h"

#include <unordered_map>

// What the passes share in changing a graph.

namespace wick::compiler {

/// Sends views of some buffers to others.
class Renaming {
 public:
  explicit Renaming(Graph& graph) : graph_(graph) {}

  void add(BufferId from, BufferId to) { successors_[from] = to; }
  size_t size() const { return successors_.size(); }

  void apply(ViewId& view) const {
    if (view == kNone) return;
    const auto found = successors_.find(graph_.buffer_of(view));
    if (found != successors_.end()) view = graph_.move_view(view, found->second);
  }

  void apply(Node& node) const {
    Node::for_each_view(node, [this](ViewId& view) { apply(view); });
  }

  void apply_to_outputs() const {
    for (Output& output : graph_.outputs) apply(output.view);
  }

 private:
  Graph& graph_;
  std::unordered_map<BufferId, BufferId> successors_;
};

/// Leaves a node that `sweep` removes. Until then the others keep their positions.
inline void drop(Node& node) { node = {}; }

/// Returns the number of nodes that it removed.
inline size_t sweep(Graph& graph) {
  return std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr && node.program.empty(); });
}

/// The same spec, with no memory under it.
inline ViewId hollow(Graph& graph, ViewId view) {
  return graph.move_view(view, graph.add_twin(graph.buffer_of(view), Role::Absent));
}

/// Whether the two run under the same conditions, as nodes must that are to be one.
inline bool run_together(const Node& a, const Node& b) {
  return a.stage == b.stage && a.stage != Stage::Constants && a.device == b.device;
}

/// Whether the node is a plain call, to which its device can join a program.
inline bool can_take_program(const Node& node) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  return node.is_plain() && node.stage != Stage::Constants && fuser != nullptr && fuser->fuses(*node.op);
}

}  // namespace wick::compiler
