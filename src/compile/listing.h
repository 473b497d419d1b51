#pragma once

#include "src/compile/plan.h"

namespace wick::compiler {

/// The plan as `explain` shows it: its inputs, what the passes did, its memory, and a line for each kernel.
std::string listing_of(const Plan& plan);

}  // namespace wick::compiler
