#include "kernels/cpu/lapack/library.h"

#include <dlfcn.h>

namespace wick::cpu::lapack {

void* find_function(const std::string& name) {
  static void* const library = [] {
    // The Python package has a LAPACK of its own.
    void* const bundled = dlopen("libwick_lapack.so", RTLD_LAZY | RTLD_LOCAL);
    return bundled != nullptr ? bundled : dlopen("liblapacke.so.3", RTLD_LAZY | RTLD_LOCAL);
  }();
  require(library != nullptr,
          "LAPACK's liblapacke.so.3 could not be loaded; install it (on Debian: apt install liblapacke libopenblas0)");
  // OpenBLAS has threads of its own, which should be no more than the program allows Wick.
  static auto* const set_threads = reinterpret_cast<void (*)(int)>(dlsym(library, "openblas_set_num_threads"));
  static std::atomic<int> threads = 0;
  if (set_threads != nullptr && threads.exchange(get_num_threads()) != get_num_threads())
    set_threads(get_num_threads());
  void* const function = dlsym(library, name.c_str());
  require(function != nullptr, "the LAPACK that is installed lacks {}; install a complete one", name);
  return function;
}

}  // namespace wick::cpu::lapack
