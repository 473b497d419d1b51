#pragma once

#include <cstdint>

namespace wick::cpu {

/// Instructions that only some processors of a target have, and that a few kernels choose at run time.
enum class Extension : uint8_t { Avx512Vnni, Avx512Bf16, AvxVnni, NeonDot };

/// Whether the processor has it, and `WICK_CPU_EXTENSIONS` is not 0.
bool may_use(Extension extension);

}  // namespace wick::cpu
