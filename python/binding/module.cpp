#include "python/binding/module.h"

NB_MODULE(_C, module) {  // NOLINT(performance-unnecessary-value-param): the macro declares it.
  using namespace wick::python;
  module.doc() = "Wick's C++ library. Programs use it through the package `wick`.";
  // The tables of this module, and the tensors that C++ still holds, are not freed when the process ends.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_values(module);
  bind_tensor(module);
  bind_functions(module);
  bind_overrides(module);
  bind_sequences(module);
  bind_settings(module);
  bind_storage(module);
  bind_arrays(module);
  bind_files(module);
  bind_autograd(module);
  bind_modes(module);
  bind_compile(module);
  bind_jit(module);
  bind_cuda(module);
  bind_profiler(module);
  bind_parameters(module);
  bind_layers(module);
  bind_optimizers(module);
}
