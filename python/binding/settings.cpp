// The settings of the process and of the thread, other than the modes of autograd and autocast.

#include <wick/core/default_device.h>
#include <wick/core/parallel.h>
#include <wick/core/warning.h>
#include <wick/version.h>

#include "python/binding/values.h"

namespace wick::python {

void bind_settings(nb::module_& module) {
  using nb::arg;
  module.attr("version") = str(WICK_VERSION_MAJOR, '.', WICK_VERSION_MINOR, '.', WICK_VERSION_PATCH);
  module.def("get_num_threads", get_num_threads, "The number of threads that a kernel on the CPU may use.");
  module.def("set_num_threads", set_num_threads, arg("count"), "Sets the number of threads for kernels on the CPU.");
  module.def("get_num_interop_threads", get_num_interop_threads,
             "It is 1, as a call runs on the thread that makes it.");
  module.def("set_num_interop_threads", set_num_interop_threads, arg("count"), "There is no such pool to resize.");
  module.def("get_default_dtype", get_default_dtype_as_scalartype, "The dtype of floats for which none is given.");
  module.def(
      "set_default_dtype", [](ScalarType dtype) { set_default_dtype(dtype); }, arg("d"),
      "Sets the dtype of floats for which none is given.");
  module.def("get_default_device", get_default_device, "Where this thread makes the tensors that name no device.");
  module.def(
      "set_default_device",
      [](Device device) {
        thread_local optional<DefaultDeviceGuard> guard;
        guard.emplace(device);
      },
      arg("device"), "Sets where this thread makes the tensors that name no device.");
  module.def("is_warn_always_enabled", WarningUtils::get_warnAlways, "Whether every warning is repeated.");
  module.def("set_warn_always", WarningUtils::set_warnAlways, arg("b"), "Sets whether every warning is repeated.");
}

}  // namespace wick::python
