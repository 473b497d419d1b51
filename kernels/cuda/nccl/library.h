#pragma once

/// A function of NCCL's, or null. The library is loaded only now, so that a single GPU can do without it.
extern "C" void* wick_nccl_function(const char* name);
