#pragma once

#include "tests/ops/harness/checks.h"

namespace wick::test {

/// Checks that under autocast the functional form gives exactly the result that it gives without autocast on operands
/// that were converted by PyTorch's policy for that operator.
void check_autocast(const Row& row, const TestDevice& where);

}  // namespace wick::test
