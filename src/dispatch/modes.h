#pragma once

#include <wick/dispatch/operator.h>

#include "src/core/deferral.h"

#include <algorithm>

// The modes that may see a boxed call, from the outermost to the innermost. The dispatcher owns this interface, and the
// folder of each mode defines its functions.

namespace wick {

/// The name under which the user made the call: "add", "add_" or "add_out".
std::string called_name(const Operator& op, Form form);

/// The device type whose kernel runs the call.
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

/// Whether each argument is one tensor. Such a call is described by `inputs` alone, and need not be boxed to be
/// deferred.
inline bool takes_only_tensors(const detail::Call& call) {
  return std::ranges::all_of(call.inputs, [](TensorList tensors) { return tensors.size() == 1; });
}

/// Runs any deferred kernels that must finish before this call reads or writes its operands.
void await_operands(const detail::Call& call);

namespace autocast {

/// Converts the arguments as the operator's policy asks, and runs `proceed` on them with autocast off.
void cast_call(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void(ArrayRef<IValue>)> proceed);

}  // namespace autocast

namespace autograd {

/// Adds the call to the graph, and runs `proceed` to compute it.
void record_call(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void()> proceed);

/// Makes the gradient of `alias` flow straight to `tensor`. Autocast uses it for the cached copy of a weight.
void forward_gradient(const Tensor& alias, const Tensor& tensor);

}  // namespace autograd

namespace profiler {

/// Runs `proceed`, and records it as an event in this thread's profile.
void profile_call(const detail::Call& call, FunctionRef<void()> proceed);

}  // namespace profiler

/// Runs the call, and prints its line if this thread is being traced.
void trace_call(const detail::Call& call, ArrayRef<IValue> arguments);

}  // namespace wick
