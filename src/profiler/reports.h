#pragma once

#include <wick/profiler.h>

namespace wick::profiler {

std::string table_of(const std::vector<Event>& events, const TableOptions& options);
std::string chrome_trace_of(const std::vector<Event>& events);

}  // namespace wick::profiler
