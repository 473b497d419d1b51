#pragma once

#include <string_view>

namespace wick::sim {

/// The stand-in for a function of the driver's virtual memory management, or null.
void* virtual_memory_function(std::string_view name);

}  // namespace wick::sim
