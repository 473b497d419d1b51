#include "src/compile/schedule.h"

#include "src/compile/key.h"
#include "src/core/new_tensor.h"

#include <algorithm>
#include <map>

namespace wick::compiler {
namespace {

using OperandPositions = std::vector<std::pair<ViewId, size_t>>;

/// Fills `operands` with one view for each address that the node uses.
OperandPositions find_operands(Graph& graph, const Node& node, std::vector<ViewId>& operands) {
  OperandPositions positions;
  Node::for_each_view(node, [&](ViewId view) {
    if (graph.role_of(view) == Role::Literal || graph.role_of(view) == Role::Meta) return;
    const auto known = std::ranges::find_if(operands, [&](ViewId other) {
      return graph.buffer_of(other) == graph.buffer_of(view) && graph.assume_same_offset(other, view);
    });
    positions.emplace_back(view, known - operands.begin());
    if (known == operands.end()) operands.push_back(view);
  });
  return positions;
}

/// A key that is equal for two nodes if one kernel serves both in every call.
Key kernel_key(const Graph& graph, size_t position, const OperandPositions& operand_of) {
  const Node& node = graph.nodes[position];
  Key key;
  if (node.custom_kernel) return key << position;
  key << node.op << node.call << node.device << node.program << node.is_plain();
  key << node.method.algorithm << node.method.tiling << node.method.is_packed;
  for (const std::vector<ViewId>* list : {&node.inputs, &node.operands, &node.outputs, &node.results}) {
    key << list->size();
    for (const ViewId view : *list) key << (view == kNone);
  }
  Node::for_each_view(node, [&](ViewId view) {
    const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
    key << buffer.device << buffer.is_number << (buffer.role == Role::Literal) << (buffer.role == Role::Meta);
    key << graph.shape(view) << (graph.has_dynamic_shape(view) ? graph.views[view].shape : kNone);
    if (buffer.role == Role::Literal) key.add_number(buffer.literal);
  });
  for (const auto& [view, operand] : operand_of) key << operand;
  return key;
}

bool needs_binding_again(const Graph& graph, const Node& node) {
  bool is_dynamic = node.call != kNone && graph.calls[node.call].is_dynamic;
  Node::for_each_view(node, [&](ViewId view) { is_dynamic |= graph.has_dynamic_shape(view); });
  return is_dynamic;
}

/// A small weight is fetched whole. Of a large one the start is enough, since its kernel then makes a stream.
uint32_t cold_bytes_of(const Graph& graph, ViewId view) {
  constexpr size_t kMostBytes = 2048;
  const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
  if (buffer.role == Role::Temporary || !buffer.device.is_cpu()) return 0;
  return std::min(storage_bytes(graph.shape(view)), kMostBytes);
}

}  // namespace

Schedule::Schedule(Graph& graph, const MemoryPlan& memory, size_t first_node) {
  const auto place_of = [&memory](BufferId buffer) {
    return static_cast<Place>(memory.slot_of[buffer] != kNone ? memory.slot_of[buffer] : memory.slots.size() + buffer);
  };
  const auto add_step = [this](size_t kernel) {
    steps.push_back(
        {static_cast<uint32_t>(kernel), static_cast<uint32_t>(operands.size()), static_cast<uint32_t>(retired.size())});
  };
  std::vector<size_t> last_user(graph.buffers.size(), kNone);
  for (size_t i = first_node; i < graph.nodes.size(); ++i) {
    Node::for_each_view(graph.nodes[i], [&](ViewId view) { last_user[graph.buffer_of(view)] = i; });
  }
  std::map<Key, size_t> known;
  for (size_t i = first_node; i < graph.nodes.size(); ++i) {
    std::vector<ViewId> views;
    OperandPositions positions = find_operands(graph, graph.nodes[i], views);
    const auto [kernel, is_new] = known.try_emplace(kernel_key(graph, i, positions), kernels.size());
    if (is_new) kernels.push_back({i, std::move(positions), needs_binding_again(graph, graph.nodes[i])});
    add_step(kernel->second);
    for (const ViewId view : views) {
      const BufferId buffer = graph.buffer_of(view);
      if (graph.views[view].has_dynamic_offset) dynamic_operands.emplace_back(operands.size(), view);
      operands.push_back({place_of(buffer), cold_bytes_of(graph, view), graph.byte_offset(view)});
      // In a backward pass, this frees what the forward pass saved.
      if (graph.role_of(view) == Role::Input && last_user[buffer] == i) retired.push_back(place_of(buffer));
    }
    retired.insert(retired.end(), memory.freed[i].begin(), memory.freed[i].end());
  }
  add_step(0);
  add_step(0);
}

}  // namespace wick::compiler
