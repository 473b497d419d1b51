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

bool Graph::assume(const Fact& fact) {
  if (!fact(*this)) return false;
  guards_and_derivations_.emplace_back(fact);
  return true;
}

bool Graph::assume_same_sizes(ViewId a, ViewId b) {
  return assume([a, b](const Graph& graph) { return graph.spec(a).sizes == graph.spec(b).sizes; });
}

bool Graph::assume_same_spec(ViewId a, ViewId b) {
  return assume([a, b](const Graph& graph) {
    const TensorSpec& one = graph.spec(a);
    const TensorSpec& other = graph.spec(b);
    return one.dtype == other.dtype && one.offset == other.offset && one.same_layout(other);
  });
}

bool Graph::assume_whole(ViewId view) {
  return assume([view](const Graph& graph) {
    const TensorSpec& spec = graph.spec(view);
    return spec.offset == 0 && spec.is_dense() && storage_bytes(spec) == graph.buffers[graph.buffer_of(view)].nbytes;
  });
}

void Graph::assume_settings(const Node& node) {
  assume([op = node.op, call = node.call, now = settings_of(*node.op, calls[node.call])](const Graph& graph) {
    return settings_of(*op, graph.calls[call]) == now;
  });
}

ViewId Graph::derive(BufferId buffer, std::function<TensorSpec(const Graph&)> spec) {
  const ViewId view = views.size();
  views.push_back({buffer, spec(*this)});
  guards_and_derivations_.emplace_back([view, spec = std::move(spec)](Graph& graph) {
    graph.views[view].spec = spec(graph);
    return true;
  });
  return view;
}

ViewId Graph::derive(Device device, std::function<TensorSpec(const Graph&)> spec) {
  buffers.push_back({.device = device});
  const ViewId view = derive(buffers.size() - 1, std::move(spec));
  guards_and_derivations_.emplace_back([view](Graph& graph) {
    graph.buffers[graph.buffer_of(view)].nbytes = storage_bytes(graph.spec(view));
    return true;
  })(*this);
  return view;
}

ViewId Graph::move_view(ViewId view, BufferId buffer) {
  return derive(buffer, [view](const Graph& graph) { return graph.spec(view); });
}

BufferId Graph::add_buffer_like(BufferId buffer, Role role) {
  const BufferId replacement = buffers.size();
  buffers.push_back({.role = role, .device = buffers[buffer].device});
  guards_and_derivations_.emplace_back([buffer, replacement](Graph& graph) {
    graph.buffers[replacement].nbytes = graph.buffers[buffer].nbytes;
    return true;
  })(*this);
  return replacement;
}

ViewId Graph::add_number(double value) {
  const Tensor number = wrap_number(value);
  buffers.push_back({.role = Role::Literal, .nbytes = number.nbytes(), .literal = number.storage(), .is_number = true});
  views.push_back({buffers.size() - 1, number.spec()});
  return views.size() - 1;
}

Node Graph::make_node(const Operator& op, std::vector<ViewId> operands, ViewId output, Stage stage) {
  std::vector<IValue> arguments(operands.size(), Tensor());
  arguments.resize(op.schema().arguments().size(), TensorSpec());
  calls.push_back(std::move(arguments));
  return {.op = &op,
          .call = calls.size() - 1,
          .inputs = std::move(operands),
          .outputs = {output},
          .device = buffers[buffer_of(output)].device,
          .stage = stage};
}

bool Graph::fit_to(const Graph& trace) {
  std::ranges::copy(trace.buffers, buffers.begin());
  std::ranges::copy(trace.views, views.begin());
  std::ranges::copy(trace.calls, calls.begin());
  return std::ranges::all_of(guards_and_derivations_, [this](const auto& step) { return step(*this); });
}

}  // namespace wick::compiler
