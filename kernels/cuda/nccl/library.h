#pragma once

/// Looks up an NCCL function, or returns null. The first call loads the library, so a program on one GPU never needs
/// it.
extern "C" void* wick_nccl_function(const char* name);
