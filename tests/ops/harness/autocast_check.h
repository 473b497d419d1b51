#pragma once

#include "tests/ops/harness/checks.h"

namespace wick::test {

/// Under autocast, the functional form gives the bits that it gives without, on operands that are converted as
/// PyTorch's policy for its name says.
void check_autocast(const Row& row, const TestDevice& where);

}  // namespace wick::test
