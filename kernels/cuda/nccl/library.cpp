#include "kernels/cuda/nccl/library.h"

#include <dlfcn.h>

void* wick_nccl_function(const char* name) {
  static void* const library = dlopen("libnccl.so.2", RTLD_LAZY | RTLD_LOCAL);
  return library == nullptr ? nullptr : dlsym(library, name);
}
