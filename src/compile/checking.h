#pragma once

#include "src/compile/frame.h"

namespace wick::compiler {

/// Runs the trace's unoptimised kernels on copies, and then `frame.run(trace)`. Throws if their results or their writes
/// differ.
std::vector<BufferId> run_and_check(Frame& frame, Trace& trace);

}  // namespace wick::compiler
