// The modes of autograd and of mixed precision.

#include <wick/autocast.h>
#include <wick/autograd/anomaly.h>
#include <wick/core/grad_mode.h>

#include "python/binding/values.h"

#include <deque>

namespace wick::python {
namespace {

/// The scopes that Python has entered on this thread. They end in reverse order, and on this thread, whatever the order
/// in which generators leave their `with` blocks.
template <class Scope>
std::deque<Scope>& open_scopes() {
  static thread_local std::deque<Scope> scopes;
  return scopes;
}

template <class Scope>
void leave_scope() {
  if (!open_scopes<Scope>().empty()) open_scopes<Scope>().pop_back();
}

void bind_grad_modes(nb::module_& module) {
  module.def("is_grad_enabled", GradMode::is_enabled, "Whether this thread records operators for backward.");
  module.def(
      "exchange_grad_mode",
      [](bool enabled) {
        const bool previous = GradMode::is_enabled();
        GradMode::set_enabled(enabled);
        return previous;
      },
      nb::arg("enabled"), "Sets whether this thread records operators, and returns whether it did.");

  module.def("is_inference_mode_enabled", InferenceMode::is_enabled, "Whether this thread is in inference mode.");
  module.def(
      "enter_inference_mode", [](bool enabled) { open_scopes<InferenceMode>().emplace_back(enabled); },
      nb::arg("enabled"), "Turns inference mode on or off until leave_inference_mode.");
  module.def("leave_inference_mode", leave_scope<InferenceMode>, "Undoes the latest enter_inference_mode.");

  using autograd::AnomalyMode;
  module.def("is_anomaly_enabled", AnomalyMode::is_enabled, "Whether anomaly detection is on.");
  module.def("is_anomaly_check_nan_enabled", AnomalyMode::should_check_nan, "Whether that looks for NaN.");
  module.def("set_anomaly_enabled", AnomalyMode::set_enabled, nb::arg("enabled"), nb::arg("check_nan") = true,
             "Turns anomaly detection on or off for all threads.");
}

void bind_autocast(nb::module_& module) {
  module.def(
      "enter_autocast",
      [](Device device, optional<ScalarType> dtype, bool enabled) {
        open_scopes<autocast::Scope>().emplace_back(device, dtype, enabled);
      },
      nb::arg("device"), nb::arg("dtype"), nb::arg("enabled"), "Turns autocast on or off until leave_autocast.");
  module.def("leave_autocast", leave_scope<autocast::Scope>, "Undoes the latest enter_autocast.");
  module.def(
      "is_autocast_enabled", [](Device device) { return autocast::is_autocast_enabled(device.type()); },
      nb::arg("device"), "Whether autocast is on for a type of device.");
  module.def(
      "set_autocast_enabled", [](Device device, bool on) { autocast::set_autocast_enabled(device.type(), on); },
      nb::arg("device"), nb::arg("enabled"), "Turns autocast on or off for a type of device.");
  module.def(
      "get_autocast_dtype", [](Device device) { return autocast::get_autocast_dtype(device.type()); },
      nb::arg("device"), "The dtype that autocast computes in on a type of device.");
  module.def(
      "set_autocast_dtype", [](Device device, ScalarType dtype) { autocast::set_autocast_dtype(device.type(), dtype); },
      nb::arg("device"), nb::arg("dtype"), "Sets the dtype that autocast computes in on a type of device.");
  module.def("clear_autocast_cache", autocast::clear_cache, "Frees the 16-bit copies of weights.");
}

}  // namespace

void bind_modes(nb::module_& module) {
  bind_grad_modes(module);
  bind_autocast(module);
}

}  // namespace wick::python
