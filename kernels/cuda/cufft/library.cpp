#include "kernels/cuda/cufft/library.h"

#include <dlfcn.h>

void* wick_cufft_function(const char* name) {
  static void* const library = dlopen("libcufft.so.12", RTLD_LAZY | RTLD_LOCAL);
  return library == nullptr ? nullptr : dlsym(library, name);
}
