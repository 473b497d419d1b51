// The autograd mode: how a call enters the graph.

#include "src/autograd/history.h"
#include "src/autograd/operator_node.h"
#include "src/core/check.h"
#include "src/core/dtype_info.h"
#include "src/dispatch/modes.h"

#include <algorithm>

namespace wick::autograd {
namespace {

bool any_requires_grad(TensorList tensors) { return std::ranges::any_of(tensors, &Tensor::requires_grad); }

bool has_differentiable_output(const detail::Call& call) {
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.op.is_differentiable(i) && call.outputs[i].defined() && has_gradient(call.outputs[i].scalar_type()))
      return true;
  }
  return false;
}

/// Throws if the call writes in a way that the graph cannot describe.
void check_side_effects(const detail::Call& call) {
  const detail::NameList& names = call.op.schema().arguments();
  for (size_t i = 0; i < names.size(); ++i) {
    check(!names.is_mutated(i) || !any_requires_grad(call.inputs[i]), call.op.name(),
          "{} is changed in place and so cannot require grad; detach it, or use a NoGradGuard", names[i]);
  }
  if (call.form != Form::Out) return;
  const bool tracks_inputs = has_differentiable_output(call) && std::ranges::any_of(call.inputs, any_requires_grad);
  check(!tracks_inputs && !any_requires_grad(call.outputs), called_name(call.op, call.form),
        "an _out form has no derivative, but a tensor requires grad; use the functional form, or a NoGradGuard");
}

bool joins_graph(const detail::Call& call) {
  if (call.outputs.empty() || call.form == Form::Out) return false;
  if (call.form == Form::Functional) return call.op.is_differentiable();
  return call.outputs[0].requires_grad() || has_differentiable_output(call);
}

}  // namespace

void forward_gradient(const Tensor& alias, const Tensor& tensor) { set_edge(alias, edge_of(tensor)); }

void record_call(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void()> proceed) {
  check_side_effects(call);
  if (call.form != Form::Functional) {
    for (const Tensor& output : call.outputs) {
      if (has_gradient(output.scalar_type())) check_writable(output, called_name(call.op, call.form));
    }
  }
  if (!joins_graph(call)) return proceed();

  auto node = std::make_shared<OperatorNode>(call, arguments);
  proceed();
  if (call.form == Form::Functional && !has_differentiable_output(call)) return;
  node->finish(call.outputs);
  if (call.form == Form::InPlace) return record_write(call.outputs[0], {std::move(node)});
  for (size_t port = 1; port < node->ports.size(); ++port) {
    if (node->differentiates(port)) set_edge(call.outputs[port], {node, port});
  }
  // The first output comes last and moves the pointer, which spares most calls an atomic increment.
  if (node->differentiates(0)) set_edge(call.outputs[0], {std::move(node)});
}

}  // namespace wick::autograd
