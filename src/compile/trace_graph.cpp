// Converts a trace to a graph, which holds none of the trace's storages.

#include "src/compile/pattern.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"

#include <algorithm>

namespace wick::compiler {
namespace {

using Lifetime = detail::StorageImpl::Lifetime;

int64_t bytes_in(int64_t elements, const TensorSpec& spec) {
  return elements * static_cast<int64_t>(elementSize(spec.dtype));
}

Role role_of_input(const Storage& storage, const Hints& hints) {
  std::atomic<Lifetime>& lifetime = storage.impl().lifetime;
  // A backward pass cannot tell a saved argument from a weight, so it uses the lifetime that the forward pass recorded.
  if (hints.is_backward) return lifetime == Lifetime::Lasting ? Role::External : Role::Input;
  if (lifetime == Lifetime::OneCall || hints.is_argument(storage)) return Role::Input;
  lifetime = Lifetime::Lasting;
  return Role::External;
}

/// Whether a training graph's output is likely to be held by autograd alone. At a break the function has no results
/// yet, and may just be using the tensor. To fix a very large one wrongly would hold its memory through the backward
/// pass, while its kernels run so long that a CUDA graph saves them nothing.
bool seems_saved(const Storage& output, const Hints& hints) {
  constexpr size_t kTooLargeToGuess = size_t{64} << 20;
  if (hints.results.empty()) return !output.device().is_cuda() || output.nbytes() < kTooLargeToGuess;
  return !hints.is_result(output);
}

Graph::Dynamic dynamic_values_of(const Graph& graph) {
  Graph::Dynamic dynamic;
  for (ShapeId shape = 0; shape < graph.shapes.size(); ++shape) {
    if (graph.shapes[shape].is_dynamic) dynamic.shapes.push_back(shape);
  }
  for (size_t call = 0; call < graph.calls.size(); ++call) {
    if (graph.calls[call].is_dynamic) dynamic.calls.push_back(call);
  }
  for (ViewId view = 0; view < graph.views.size(); ++view) {
    if (graph.views[view].has_dynamic_offset) dynamic.offsets.push_back(view);
  }
  for (BufferId id = 0; id < graph.buffers.size(); ++id) {
    if (graph.buffers[id].is_dynamic && graph.buffers[id].role == Role::Temporary) dynamic.temporaries.push_back(id);
  }
  return dynamic;
}

}  // namespace

TensorSpec Trace::spec_of(ViewId view) const {
  TensorSpec spec = values_.shapes[view].spec;
  spec.offset = offset_of(view);
  return spec;
}

Storage Trace::storage_for(BufferId buffer) const {
  if (storages_[buffer]) return storages_[buffer];
  if (buffers_[buffer].role != Role::Literal)
    return unallocated_storage(values_.byte_counts[buffer], buffers_[buffer].device);
  Storage literal(buffers_[buffer].element_size, kCPU);
  std::memcpy(literal.impl().data, &values_.numbers[buffer], literal.nbytes());
  return literal;
}

Node Trace::node_of(size_t launch) const {
  const Operator& op = *launches_[launch].op;
  Node node{.op = &op, .device = launches_[launch].device};
  ViewId next = launches_[launch].first_view;
  const auto take = [&] { return views_[next++] == kNone ? kNone : next - 1; };
  const std::vector<IValue>& arguments = values_.arguments[launch].values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (size_t left = arguments[i].tensors().size(); left > 0; --left) {
      node.inputs.push_back(take());
      if (node.inputs.back() != kNone && op.schema().arguments().is_mutated(i))
        node.mutated.push_back(node.inputs.size() - 1);
    }
  }
  while (node.outputs.size() < op.output_count()) node.outputs.push_back(take());
  return node;
}

Buffer Trace::graph_buffer(BufferId buffer, const Hints& hints, const Pattern& pattern) const {
  const TracedBuffer& traced = buffers_[buffer];
  if (traced.role == Role::Literal) {
    if (pattern.numbers.is_dynamic(buffer))
      return {.role = Role::Input, .nbytes = traced.element_size, .is_number = true};
    return {.role = Role::Literal, .nbytes = traced.element_size, .literal = storage_for(buffer), .is_number = true};
  }
  if (traced.role == Role::Temporary) {
    return {.device = traced.device,
            .nbytes = static_cast<size_t>(values_.byte_counts[buffer]),
            .is_dynamic = pattern.byte_counts.is_dynamic(buffer),
            .is_saved = traced.is_output && trains_ && seems_saved(storages_[buffer], hints)};
  }
  const Storage& storage = storages_[buffer];
  return {.role = pattern.anchors.is_dynamic(buffer) ? Role::Input : role_of_input(storage, hints),
          .device = traced.device,
          .nbytes = storage.nbytes(),
          .origin = mix(reinterpret_cast<uintptr_t>(&storage.impl()), traced.anchor)};
}

/// Shrinks each buffer that is older than the trace to the bytes that its views reach. If those change from call to
/// call, it stays the whole storage, and each of its views takes its offset from the trace.
void Trace::place_inputs(Graph& graph) const {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  ranges.reserve(buffers_.size());
  for (const TracedBuffer& buffer : buffers_) {
    ranges.emplace_back(buffer.has_mixed_sizes ? 0 : buffer.anchor, buffer.anchor);
  }
  const auto is_of_input = [this](ViewId view) {
    return views_[view] != kNone && buffers_[views_[view]].role == Role::Input;
  };
  for (ViewId view = 0; view < views_.size(); ++view) {
    if (!is_of_input(view)) continue;
    graph.buffers[views_[view]].is_dynamic = graph.is_dynamic(view);
    const TensorSpec spec = graph.spec(view);
    if (spec.numel() == 0) continue;
    auto& [first, end] = ranges[views_[view]];
    first = std::min(first, bytes_in(spec.offset, spec));
    end = std::max(end, bytes_in(spec.offset + spec.extent(), spec));
  }
  for (ViewId id = 0; id < views_.size(); ++id) {
    if (!is_of_input(id)) continue;
    View& view = graph.views[id];
    Buffer& buffer = graph.buffers[view.buffer];
    view.has_dynamic_offset = buffer.is_dynamic;
    if (buffer.is_dynamic) continue;
    const TensorSpec& shape = graph.shape(id);
    const auto [first, end] = ranges[view.buffer];
    view.offset = shape.numel() == 0 ? 0 : view.offset - (first / bytes_in(1, shape));
    buffer.anchor = buffers_[view.buffer].anchor - first;
    buffer.nbytes = end - first;
  }
}

Graph Trace::to_graph(const Hints& hints, const Pattern& pattern, const std::vector<bool>& is_variable) const {
  Graph graph;
  graph.traced_buffer_count = buffers_.size();
  graph.is_backward = hints.is_backward;
  graph.trains = trains_ || hints.is_backward;
  for (BufferId id = 0; id < buffers_.size(); ++id)
    graph.buffers.emplace_back(graph_buffer(id, hints, pattern)).is_variable = is_variable[id] || graph.trains;
  for (const auto& shape : pattern.shapes.symbols) graph.shapes.push_back({shape.value.spec, shape.is_dynamic});
  for (const auto& call : pattern.arguments.symbols) graph.calls.push_back({call.value.values, call.is_dynamic});
  for (ViewId view = 0; view < views_.size(); ++view) {
    graph.views.push_back({views_[view], pattern.shapes.symbol_at[view], views_[view] == kNone ? 0 : offset_of(view),
                           pattern.offsets.is_dynamic(view)});
  }
  place_inputs(graph);
  graph.dynamic = dynamic_values_of(graph);

  // The view that represents each buffer to a backend: the first view of an input, and the last write to an output.
  std::vector<ViewId> representative(buffers_.size(), kNone);
  for (size_t launch = 0; launch < launches_.size(); ++launch) {
    Node& node = graph.nodes.emplace_back(node_of(launch));
    node.call = pattern.arguments.symbol_at[launch];
    Node::for_each_view(node, [&](ViewId view) {
      if (representative[views_[view]] == kNone) representative[views_[view]] = view;
    });
    for (const ViewId view : node.writes()) {
      if (graph.role_of(view) == Role::Temporary) representative[views_[view]] = view;
    }
  }
  for (BufferId id = 0; id < buffers_.size(); ++id) {
    if (graph.buffers[id].role == Role::Input) graph.inputs.push_back(representative[id]);
    if (!buffers_[id].is_output) continue;
    graph.outputs.push_back({id, representative[id] == kNone ? graph.add_bytes_view(id) : representative[id]});
  }
  return graph;
}

std::string Trace::difference_from(const Pattern& pattern) const {
  const auto launch_at = [this](size_t position, uint32_t Launch::* first) -> size_t {
    const auto after = std::ranges::upper_bound(launches_, position, {}, first);
    return after == launches_.begin() ? 0 : after - launches_.begin() - 1;
  };
  size_t number = launch_at(structure_.shared_size(pattern.structure), &Launch::first_word);
  if (structure_ == pattern.structure) {
    const size_t view = std::min(pattern.shapes.mismatch(values_.shapes), pattern.offsets.mismatch(values_.offsets));
    number = std::min(launch_at(view, &Launch::first_view), pattern.arguments.mismatch(values_.arguments));
  }
  std::string operands;
  for (const ViewId view : node_of(number).reads())
    operands += str(operands.empty() ? "" : ", ", IValue(spec_of(view)));
  return fmt::format("the trace parts from the nearest graph at or just after kernel {}, {}({})", number,
                     launches_[number].op->name(), operands);
}

}  // namespace wick::compiler
