#pragma once

#include "src/dispatch/fusion.h"

namespace wick::gpu {

/// The most threads in a block of a generated kernel. The compiler keeps to the registers that these can have.
inline constexpr int64_t kLargestFusedBlock = 512;

/// How a kernel's source spells a dtype.
const char* type_name(ScalarType dtype);

/// The source of a kernel called "fused" that runs the task's program, and takes one `Map` or `Reduce` of that type.
/// `steps` has the stride of each operand and result along a pack. The task's sizes and addresses are not in it.
std::string source_of(const fusion::Task& task, const std::string& arguments_type, IntArrayRef steps);

}  // namespace wick::gpu
