#pragma once

#include <wick/dispatch/operator.h>

#include "src/core/deferral.h"

// The modes that may see a boxed call, from the outermost to the innermost.

namespace wick {

/// The name under which the user made the call: "add", "add_" or "add_out".
std::string called_name(const Operator& op, Form form);

/// The device type whose kernel serves the call.
DeviceType kernel_device(const detail::Call& call);

/// Calls `visit(tensor, access)` on each defined input and each given output.
template <class Visit>
void for_each_access(const detail::Call& call, const Visit& visit) {
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    for (const Tensor& input : call.inputs[i]) {
      if (input.defined()) visit(input, call.op.schema().arguments().is_mutated(i) ? Access::Write : Access::Read);
    }
  }
  if (call.form == Form::Functional) return;
  for (const Tensor& output : call.outputs) visit(output, Access::Write);
}

/// Runs the deferred kernels that must come before the call's own.
void await_operands(const detail::Call& call);

namespace autograd {

/// Adds the call to the graph, and runs `proceed` to compute it.
void record_call(const detail::Call& call, ArrayRef<Value> arguments, FunctionRef<void()> proceed);

}  // namespace autograd

/// Runs the call, and prints its line if this thread is being traced.
void trace_call(const detail::Call& call, ArrayRef<Value> arguments);

}  // namespace wick
