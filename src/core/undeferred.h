#pragma once

#include <wick/core/export.h>
#include <wick/core/function_ref.h>

namespace wick::deferral {

/// Runs `body` with its kernels launched at once, even within a compiled call, whose graph that breaks.
WICK_API void run_undeferred(FunctionRef<void()> body);

}  // namespace wick::deferral
