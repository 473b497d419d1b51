#pragma once

#include <cstddef>

namespace wick {

/// The bytes that this process may use: the least of the machine's memory, the limits of its cgroups, and its
/// RLIMIT_AS and RLIMIT_DATA. The rlimits are asked for in each call, and the others once.
size_t memory_limit() noexcept;

}  // namespace wick
