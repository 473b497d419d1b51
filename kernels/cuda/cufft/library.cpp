#include "kernels/cuda/cufft/library.h"

#include "kernels/cuda/nvidia_libraries.h"

#include <dlfcn.h>

void* wick_cufft_function(const char* name) {
  static void* const library = wick::gpu::open_nvidia_library("libcufft.so.12");
  return library == nullptr ? nullptr : dlsym(library, name);
}
