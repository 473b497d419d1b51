#pragma once

#include <wick/dispatch/operator.h>

// The modes that may see a boxed call, from the outermost to the innermost.

namespace wick {

/// The name under which the user made the call: "add", "add_" or "add_out".
std::string called_name(const Operator& op, Form form);

/// The device type whose kernel serves the call.
DeviceType kernel_device(const detail::Call& call);

namespace autograd {

/// Adds the call to the graph, and runs `proceed` to compute it.
void record_call(const detail::Call& call, ArrayRef<Value> arguments, FunctionRef<void()> proceed);

}  // namespace autograd

/// Runs the call, and prints its line if this thread is being traced.
void trace_call(const detail::Call& call, ArrayRef<Value> arguments);

}  // namespace wick
