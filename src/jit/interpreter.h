#pragma once

#include "src/jit/code.h"

namespace wick::jit {

/// Runs a function. Parameters after the arguments take their defaults. An error says where in the code it came from.
IValue run(const Function& function, Stack arguments);

/// The value of an expression that has no variables.
IValue evaluate(const Expression& expression, const Program& program);

}  // namespace wick::jit
