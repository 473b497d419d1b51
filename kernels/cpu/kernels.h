#pragma once

// The families of kernels that are compiled once, since they gain nothing from a choice of instruction set.

namespace wick::cpu {

void register_attention_kernels();
void register_band_kernels();
void register_index_kernels();
void register_sort_kernels();

}  // namespace wick::cpu
