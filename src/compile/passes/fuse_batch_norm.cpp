#include <wick/dispatch/op.h>
#include <wick/ops/activation.h>
#include <wick/ops/binary.h>
#include <wick/ops/normalization.h>

#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// Whether all of these views have the spec of the norm's output, which the fused kernel requires, and that output is
/// float32 or float64 and not empty.
bool match_output(Graph& graph, const Node& norm, std::initializer_list<ViewId> views) {
  const ViewId own = norm.outputs[0];
  const auto is_alike = [&](ViewId view) { return graph.assume_same_spec(view, own); };
  return (graph.shape(own).dtype == kFloat || graph.shape(own).dtype == kDouble) &&
         std::ranges::all_of(views, is_alike) && graph.shape(own).numel() > 0;
}

/// The only node that reads the output of `node`, if it calls `op` and can be fused with `node`. Otherwise `kNone`.
size_t follower(const Graph& graph, const Uses& uses, const Node& node, const Operator& op) {
  const size_t next = uses.consumer(node.outputs[0]);
  if (next == kNone || !graph.nodes[next].is(op)) return kNone;
  return can_fuse_together(node, graph.nodes[next]) && uses.owns_outputs(graph.nodes[next]) ? next : kNone;
}

bool fuse_forward(Graph& graph, const Uses& uses, size_t position) {
  Node norm = graph.nodes[position];
  const size_t add = follower(graph, uses, norm, ops::add);
  const size_t relu = follower(graph, uses, graph.nodes[add == kNone ? position : add], ops::relu);
  if (relu == kNone) return false;
  const ViewId result = graph.nodes[relu].outputs[0];
  const ScalarType type = graph.shape(result).dtype;
  if (!match_output(graph, norm, {graph.nodes[relu].inputs[0], result})) return false;
  norm.operands = {result};
  norm.program = {type, {{&ops::relu, {0}, type}}, {1}};
  if (add != kNone) {
    const Node& sum = graph.nodes[add];
    const auto is_own = [&](ViewId view) { return graph.buffer_of(view) == graph.buffer_of(norm.outputs[0]); };
    const ViewId residual = sum.inputs[is_own(sum.inputs[0]) ? 1 : 0];
    if (is_own(residual) || !match_output(graph, norm, {sum.inputs[0], sum.inputs[1], sum.outputs[0]})) return false;
    if (!uses.can_delay(position, add)) return false;
    norm.operands.push_back(residual);
    norm.program = {type, {{&ops::add, {0, 1}, type}, {&ops::relu, {2}, type}}, {3}};
  }
  norm.results = {result};
  norm.outputs[0] = result;
  drop(graph.nodes[position]);
  drop(graph.nodes[relu]);
  graph.nodes[add == kNone ? position : add] = std::move(norm);
  return true;
}

bool fuse_backward(Graph& graph, const Uses& uses, size_t position) {
  Node& norm = graph.nodes[position];
  const size_t relu = uses.producer(norm.inputs[0]);
  if (relu == kNone || !graph.nodes[relu].is(ops::relu_backward)) return false;
  const Node& mask = graph.nodes[relu];
  if (!can_fuse_together(mask, norm) || !uses.owns_outputs(norm) || !uses.can_delay(relu, position)) return false;
  if (!match_output(graph, norm, {mask.inputs[0], mask.inputs[1], mask.outputs[0], norm.inputs[0]})) return false;
  // Unless a residual branch reads it too, the masked gradient is stored in the buffer of the input's gradient.
  if (uses.consumer(norm.inputs[0]) == position) norm.inputs[0] = norm.outputs[0];
  const ScalarType type = graph.shape(norm.outputs[0]).dtype;
  norm.program = {type, {{&ops::relu_backward, {0, 1}, type}}, {2}};
  norm.operands = mask.inputs;
  norm.results = {norm.inputs[0]};
  drop(graph.nodes[relu]);
  return true;
}

}  // namespace

size_t fuse_batch_norms(Graph& graph) {
  const Uses uses(graph);
  size_t count = 0;
  // The loop runs backwards. When the outputs of two norms are added, the later norm then takes the add, and the
  // earlier one need not be delayed.
  for (size_t i = graph.nodes.size(); i-- > 0;) {
    const Node& node = graph.nodes[i];
    if (!can_take_program(node)) continue;
    if (node.is(ops::batch_norm_backward)) {
      count += fuse_backward(graph, uses, i) ? 1 : 0;
    } else if (node.is(ops::batch_norm_training) || node.is(ops::batch_norm_inference)) {
      count += fuse_forward(graph, uses, i) ? 1 : 0;
    }
  }
  sweep(graph);
  return count;
}

}  // namespace wick::compiler
