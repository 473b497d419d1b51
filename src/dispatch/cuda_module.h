#pragma once

#include <wick/core/export.h>
#include <wick/version.h>

// The interface between the library and its CUDA module.

namespace wick {

class Backend;

/// The library and the module share internal types, so their versions must be equal.
inline constexpr int kModuleVersion =
    (WICK_VERSION_MAJOR * 1'000'000) + (WICK_VERSION_MINOR * 1000) + WICK_VERSION_PATCH;

/// Loads the module, once. Throws, naming the cause, if CUDA is not available.
void load_cuda_module();

/// The backend that is registered for `kCUDA`, or null. Unlike `backend_for`, it does not load the module.
Backend* registered_cuda_backend();

}  // namespace wick

extern "C" {

/// The `kModuleVersion` that the module was built with.
WICK_API int wick_cuda_version();

/// Registers the kernels and the backend, or throws the reason why there is no GPU.
WICK_API void wick_cuda_register();
}
