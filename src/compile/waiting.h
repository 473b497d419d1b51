#pragma once

#include <wick/core/export.h>
#include <wick/core/function_ref.h>

// A thread that runs a trace may free memory or give a warning, and so call a front end that has a lock of its own,
// such as Python's GIL. To avoid deadlock, another thread must not keep that lock while it waits for the trace.

namespace wick::compiler {

/// Is called in the place of each such wait, and must call `wait` once.
using WaitHook = void (*)(FunctionRef<void()> wait);
WICK_API void set_wait_hook(WaitHook hook);

/// Calls `wait`, through the hook if there is one.
void wait_for_other_thread(FunctionRef<void()> wait);

}  // namespace wick::compiler
