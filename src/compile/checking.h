#pragma once

#include "src/compile/plan.h"

namespace wick::compiler {

/// `plan.run(trace)`, after running the trace's own kernels on copies. Throws unless both leave the same behind.
std::vector<BufferId> run_and_check(Plan& plan, Trace& trace);

}  // namespace wick::compiler
