#pragma once

#include "src/dispatch/fusion.h"

namespace wick::gpu {

/// How a kernel's source spells a dtype.
const char* type_name(ScalarType dtype);

/// The source of a kernel called "fused" that runs the task's program, and takes one `Map` or `Reduce` of that type.
/// The task's sizes are not in it.
std::string source_of(const fusion::Task& task, const std::string& arguments_type);

}  // namespace wick::gpu
