#pragma once

#include <nanobind/nanobind.h>

// The parts of the module `wick._C`. Each is defined in the source of its name.

namespace nb = nanobind;

namespace wick::python {

void bind_errors(nb::module_& module);
void bind_values(nb::module_& module);
void bind_tensor(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_overrides(nb::module_& module);
void bind_sequences(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_storage(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_files(nb::module_& module);
void bind_autograd(nb::module_& module);
void bind_modes(nb::module_& module);
void bind_compile(nb::module_& module);
void bind_jit(nb::module_& module);
void bind_cuda(nb::module_& module);
void bind_profiler(nb::module_& module);
void bind_parameters(nb::module_& module);
void bind_layers(nb::module_& module);
void bind_optimizers(nb::module_& module);

}  // namespace wick::python
