#include "src/compile/graph.h"

#include <wick/dispatch/rules.h>

#include "src/compile/key.h"
#include "src/core/new_tensor.h"

#include <algorithm>

namespace wick::compiler {
namespace {

Key settings_of(const Operator& op, const std::vector<IValue>& arguments) {
  Key key;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (op.schema().arguments()[i] != "sizes") key << arguments[i];
  }
  return key;
}

}  // namespace

std::vector<ViewId> Node::reads() const {
  std::vector<ViewId> views = inputs;
  views.insert(views.end(), operands.begin(), operands.end());
  views.push_back(packed);
  std::erase(views, kNone);
  return views;
}

std::vector<ViewId> Node::writes() const {
  std::vector<ViewId> views = outputs;
  views.insert(views.end(), results.begin(), results.end());
  for (const size_t position : mutated) views.push_back(inputs[position]);
  std::erase(views, kNone);
  return views;
}

bool Node::is_pure() const { return !custom_kernel && mutated.empty(); }

TensorSpec Graph::spec(ViewId view) const {
  TensorSpec placed = shape(view);
  placed.offset = views[view].offset;
  return placed;
}

bool Graph::has_complex_view(const Node& node) const {
  bool is_any = false;
  Node::for_each_view(node, [&](ViewId view) { is_any |= isComplexType(shape(view).dtype); });
  return is_any;
}

bool Graph::is_dynamic(ViewId view) const {
  return has_dynamic_shape(view) || views[view].has_dynamic_offset || buffers[buffer_of(view)].is_dynamic;
}

bool Graph::is_dynamic(const Node& node) const {
  bool is_any = node.call != kNone && calls[node.call].is_dynamic;
  Node::for_each_view(node, [&](ViewId view) { is_any |= is_dynamic(view); });
  return is_any;
}

bool Graph::assume(bool is_about_dynamic_values, const Fact& fact) {
  if (!fact(*this)) return false;
  if (is_about_dynamic_values) guards_and_derivations_.emplace_back(fact);
  return true;
}

bool Graph::assume_same_sizes(ViewId a, ViewId b) {
  return views[a].shape == views[b].shape ||
         assume(has_dynamic_shape(a) || has_dynamic_shape(b),
                [a, b](const Graph& graph) { return graph.shape(a).sizes == graph.shape(b).sizes; });
}

bool Graph::assume_same_offset(ViewId a, ViewId b) {
  return a == b || assume(views[a].has_dynamic_offset || views[b].has_dynamic_offset,
                          [a, b](const Graph& graph) { return graph.byte_offset(a) == graph.byte_offset(b); });
}

bool Graph::assume_same_spec(ViewId a, ViewId b) {
  if (views[a].shape == views[b].shape) return assume_same_offset(a, b);
  return assume(is_dynamic(a) || is_dynamic(b), [a, b](const Graph& graph) {
    return graph.shape(a).dtype == graph.shape(b).dtype && graph.views[a].offset == graph.views[b].offset &&
           graph.shape(a).same_layout(graph.shape(b));
  });
}

bool Graph::assume_whole(ViewId view) {
  return assume(is_dynamic(view), [view](const Graph& graph) {
    return graph.views[view].offset == 0 && graph.shape(view).is_dense() &&
           storage_bytes(graph.shape(view)) == graph.buffers[graph.buffer_of(view)].nbytes;
  });
}

void Graph::assume_settings(const Node& node) {
  assume(calls[node.call].is_dynamic,
         [op = node.op, call = node.call, now = settings_of(*node.op, arguments_of(node))](const Graph& graph) {
           return settings_of(*op, graph.calls[call].values) == now;
         });
}

void Graph::derive(bool is_dynamic, Step step) {
  step(*this);
  if (is_dynamic) guards_and_derivations_.push_back(std::move(step));
}

ShapeId Graph::derive_shape(ViewId source, const Derivation& derivation) {
  const ShapeId derived = shapes.size();
  shapes.push_back({{}, has_dynamic_shape(source)});
  derive(has_dynamic_shape(source), [source, derived, derivation](Graph& graph) {
    graph.shapes[derived].spec = derivation(graph.shape(source));
    return true;
  });
  return derived;
}

ViewId Graph::derive_view(ViewId source, const Derivation& derivation) {
  const ViewId view = move_view(source, buffer_of(source));
  views[view].shape = derive_shape(source, derivation);
  return view;
}

ViewId Graph::derive_temporary(ViewId source, const Derivation& derivation) {
  const ViewId view = views.size();
  views.push_back({buffers.size(), derive_shape(source, derivation)});
  buffers.push_back({.device = buffers[buffer_of(source)].device, .is_dynamic = has_dynamic_shape(source)});
  derive(has_dynamic_shape(source), [view](Graph& graph) {
    graph.buffers[graph.buffer_of(view)].nbytes = storage_bytes(graph.shape(view));
    return true;
  });
  return view;
}

ViewId Graph::move_view(ViewId view, BufferId buffer) {
  const ViewId moved = views.size();
  views.push_back({buffer, views[view].shape, 0, views[view].has_dynamic_offset});
  derive(views[view].has_dynamic_offset, [view, moved](Graph& graph) {
    graph.views[moved].offset = graph.views[view].offset;
    return true;
  });
  return moved;
}

BufferId Graph::add_buffer_like(BufferId buffer, Role role) {
  const BufferId replacement = buffers.size();
  buffers.push_back({.role = role, .device = buffers[buffer].device, .is_dynamic = buffers[buffer].is_dynamic});
  derive(buffers[buffer].is_dynamic && role != Role::Meta, [buffer, replacement](Graph& graph) {
    graph.buffers[replacement].nbytes = graph.buffers[buffer].nbytes;
    return true;
  });
  return replacement;
}

ViewId Graph::add_view(BufferId buffer, const TensorSpec& spec) {
  views.push_back({buffer, shapes.size(), spec.offset});
  shapes.push_back({{spec.sizes, spec.strides, spec.dtype}});
  return views.size() - 1;
}

ViewId Graph::add_bytes_view(BufferId buffer) {
  return add_view(buffer, TensorSpec::dense(static_cast<int64_t>(buffers[buffer].nbytes), kByte));
}

ViewId Graph::add_number(double value) {
  const Tensor number = wrap_number(value);
  buffers.push_back({.role = Role::Literal, .nbytes = number.nbytes(), .literal = number.storage(), .is_number = true});
  return add_view(buffers.size() - 1, number.spec());
}

Node Graph::make_node(const Operator& op, std::vector<ViewId> operands, ViewId output, Stage stage) {
  std::vector<IValue> arguments(operands.size(), Tensor());
  arguments.resize(op.schema().arguments().size(), TensorSpec());
  calls.push_back({std::move(arguments)});
  return {.op = &op,
          .call = calls.size() - 1,
          .inputs = std::move(operands),
          .outputs = {output},
          .device = buffers[buffer_of(output)].device,
          .stage = stage};
}

bool Graph::propagate() {
  return std::ranges::all_of(guards_and_derivations_, [this](const auto& step) { return step(*this); });
}

}  // namespace wick::compiler
