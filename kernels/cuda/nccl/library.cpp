#include "kernels/cuda/nccl/library.h"

#include "kernels/cuda/nvidia_libraries.h"

#include <dlfcn.h>

void* wick_nccl_function(const char* name) {
  static void* const library = wick::gpu::open_nvidia_library("libnccl.so.2");
  return library == nullptr ? nullptr : dlsym(library, name);
}
