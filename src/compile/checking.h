#pragma once

#include "src/compile/plan.h"

namespace wick::compiler {

/// Runs the trace's unoptimised kernels on copies, and then `plan.run(trace)`. Throws if their results or their writes
/// differ.
std::vector<BufferId> run_and_check(Plan& plan, Trace& trace);

}  // namespace wick::compiler
