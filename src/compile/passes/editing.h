#pragma once

#include "src/compile/graph.h"

#include <unordered_map>

// Helpers with which the passes edit a graph.

namespace wick::compiler {

/// Replaces some buffers with others, in the views of nodes and outputs.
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

/// Empties a node, which `sweep` will remove. Until then the other nodes keep their positions.
inline void drop(Node& node) { node = {}; }

/// Removes the dropped nodes, and returns their number.
inline size_t sweep(Graph& graph) {
  return std::erase_if(graph.nodes, [](const Node& node) { return node.op == nullptr && node.program.empty(); });
}

/// A view with the same spec and no memory, like a meta tensor.
inline ViewId meta_view(Graph& graph, ViewId view) {
  return graph.move_view(view, graph.add_buffer_like(graph.buffer_of(view), Role::Meta));
}

/// Whether both nodes run in the main stage on the same device, as they must in order to be fused.
inline bool can_fuse_together(const Node& a, const Node& b) {
  return a.stage == b.stage && a.stage != Stage::Constants && a.device == b.device;
}

/// Whether the node is an unfused call with which its device can fuse a pointwise program.
inline bool can_take_program(const Node& node) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  return node.is_plain() && node.stage != Stage::Constants && fuser != nullptr && fuser->fuses(*node.op);
}

}  // namespace wick::compiler
