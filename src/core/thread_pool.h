#pragma once

#include <wick/core/function_ref.h>

namespace wick {

/// Runs task(0) to task(count - 1), each on a thread of its own if it can, and waits for them. The caller runs task 0,
/// and all of them when the pool is busy. The first exception is rethrown.
void run_on_pool(int count, FunctionRef<void(int)> task);

}  // namespace wick
