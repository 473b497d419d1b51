#pragma once

/// Looks up a cuFFT function, or returns null. The first call loads the library, so other programs never need it.
extern "C" void* wick_cufft_function(const char* name);
