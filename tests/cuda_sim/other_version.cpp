// A module from a later release, which the library must refuse before it calls anything else.

#include "src/dispatch/cuda_module.h"

#include <cstdlib>

int wick_cuda_version() { return wick::kModuleVersion + 1; }

void wick_cuda_register() { std::abort(); }
