#pragma once

#include "tests/ops/harness/checks.h"

namespace wick::test {

/// Checks that a replay of each kind of form gives eager mode's results, writes and gradients, on values other than
/// those that were traced.
void check_compiled(const Row& row, const TestDevice& where);

}  // namespace wick::test
