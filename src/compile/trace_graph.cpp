// Converts a trace to a graph. The graph holds none of the trace's storages, except those of literals.

#include "src/compile/trace.h"

#include <algorithm>

namespace wick::compiler {
namespace {

using Lifetime = detail::StorageImpl::Lifetime;

int64_t bytes_in(int64_t elements, const TensorSpec& spec) {
  return elements * static_cast<int64_t>(elementSize(spec.dtype));
}

}  // namespace

ArrayRef<IValue> Trace::arguments_of(const Launch& launch) const {
  return ArrayRef<IValue>(arguments_.data() + launch.first_argument, launch.op->schema().arguments().size());
}

/// The node's view ids are positions in `views_`.
Node Trace::node_of(const Launch& launch) const {
  Node node{.op = launch.op, .call = static_cast<size_t>(&launch - launches_.data()), .device = launch.device};
  ViewId next = launch.first_view;
  const auto take = [&] { return views_[next++].buffer == kNone ? kNone : next - 1; };
  for (size_t i = 0; i < launch.op->schema().arguments().size(); ++i) {
    for (size_t left = arguments_[launch.first_argument + i].tensors().size(); left > 0; --left) {
      node.inputs.push_back(take());
      if (node.inputs.back() != kNone && launch.op->schema().arguments().is_mutated(i))
        node.mutated.push_back(node.inputs.size() - 1);
    }
  }
  while (node.outputs.size() < launch.op->output_count()) node.outputs.push_back(take());
  return node;
}

Role Trace::role_of_input(BufferId buffer, const Hints& hints) const {
  std::atomic<Lifetime>& lifetime = storages_[buffer].impl().lifetime;
  // A backward pass cannot tell a saved argument from a weight, so it uses the lifetime that the forward pass recorded.
  if (hints.is_backward) return lifetime == Lifetime::Lasting ? Role::External : Role::Input;
  if (lifetime == Lifetime::OneCall || hints.is_argument(storages_[buffer])) return Role::Input;
  lifetime = Lifetime::Lasting;
  return Role::External;
}

/// Shrinks each buffer that is older than the trace to the bytes that its views reach.
void Trace::place_inputs(Graph& graph) const {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  ranges.reserve(buffers_.size());
  for (const TracedBuffer& buffer : buffers_) {
    ranges.emplace_back(buffer.has_mixed_sizes ? 0 : buffer.anchor, buffer.anchor);
  }
  for (const auto& [buffer, spec] : graph.views) {
    if (spec.numel() == 0) continue;
    auto& [first, end] = ranges[buffer];
    first = std::min(first, bytes_in(spec.offset, spec));
    end = std::max(end, bytes_in(spec.offset + spec.extent(), spec));
  }
  for (auto& [buffer, spec] : graph.views) {
    if (buffers_[buffer].role != Role::Input) continue;
    const auto [first, end] = ranges[buffer];
    spec.offset = spec.numel() == 0 ? 0 : spec.offset - (first / bytes_in(1, spec));
    graph.buffers[buffer].anchor = buffers_[buffer].anchor - first;
    graph.buffers[buffer].nbytes = end - first;
  }
}

Graph Trace::to_graph(const Hints& hints, const std::vector<bool>& is_variable) const {
  Graph graph;
  graph.traced_buffer_count = buffers_.size();
  graph.is_backward = hints.is_backward;
  graph.trains = trains_ || hints.is_backward;
  for (BufferId id = 0; id < buffers_.size(); ++id) {
    const Role role = buffers_[id].role;
    graph.buffers.push_back({
        .role = role == Role::Input                        ? role_of_input(id, hints)
                : role == Role::Literal && is_variable[id] ? Role::Input
                                                           : role,
        .device = storages_[id].device(),
        .nbytes = storages_[id].nbytes(),
        .literal = role == Role::Literal && !is_variable[id] ? storages_[id] : Storage(),
        .is_number = role == Role::Literal,
        .is_variable = is_variable[id] || graph.trains,
        .is_saved = buffers_[id].is_output && trains_ && !hints.is_result(storages_[id]),
    });
  }

  // The view that represents each buffer to a backend: the first view of an input, and the last write to an output.
  std::vector<ViewId> representative(buffers_.size(), kNone);
  for (const Launch& launch : launches_) {
    graph.calls.push_back(arguments_of(launch).vec());
    Node::for_each_view(graph.nodes.emplace_back(node_of(launch)), [&](ViewId& view) {
      const BufferId buffer = graph.views.emplace_back(views_[view]).buffer;
      view = graph.views.size() - 1;
      if (representative[buffer] == kNone) representative[buffer] = view;
    });
    for (const ViewId view : graph.nodes.back().writes()) {
      if (graph.role_of(view) == Role::Temporary) representative[graph.buffer_of(view)] = view;
    }
  }
  place_inputs(graph);
  for (BufferId id = 0; id < buffers_.size(); ++id) {
    if (graph.buffers[id].role == Role::Input) graph.inputs.push_back(representative[id]);
    if (!buffers_[id].is_output) continue;
    if (representative[id] == kNone) {
      representative[id] = graph.views.size();
      graph.views.push_back({id, TensorSpec::dense(static_cast<int64_t>(graph.buffers[id].nbytes), kByte)});
    }
    graph.outputs.push_back({id, representative[id]});
  }
  return graph;
}

}  // namespace wick::compiler
