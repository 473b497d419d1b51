#pragma once

namespace wick::cpu::WICK_SIMD {

void register_scan_kernels();

}  // namespace wick::cpu::WICK_SIMD
