// Backward passes, and the two ways to change what the graph saves for them: checkpoints and pack hooks.

#include <wick/autograd/backward.h>
#include <wick/autograd/checkpoint.h>

#include "python/binding/callbacks.h"
#include "src/autograd/engine.h"
#include "src/autograd/saved_tensor.h"

#include <chrono>

namespace wick::python {
namespace {

/// Lets Ctrl-C end a backward pass. Taking the GIL can cost milliseconds if other threads run, so it does that rarely.
void raise_signals() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kInterval(200);
  static constinit thread_local Clock::time_point next;
  if (Clock::now() < next) return;
  with_gil([] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  next = Clock::now() + kInterval;
}

void run_checkpointed(const std::vector<Tensor>& inputs, const nb::callable& forward, nb::callable again) {
  const auto run_again = [again = share(std::move(again)), count = inputs.size()](detail::TensorMap next_input) {
    std::vector<Tensor> stand_ins(count);
    for (Tensor& each : stand_ins) each = next_input(each);
    with_gil([&] { call_back(again.get(), std::move(stand_ins)); });
  };
  detail::run_checkpointed(inputs, [&forward] { with_gil([&forward] { call_back(forward); }); }, run_again);
}

std::function<Tensor()> pack_in_python(const Tensor& tensor) {
  const SharedObject unpack =
      with_gil([&] { return share(call_back(nb::module_::import_("wick.autograd.graph").attr("_pack"), tensor)); });
  return [unpack] { return with_gil([&] { return nb::cast<Tensor>(call_back(unpack.get())); }); };
}

}  // namespace

void bind_autograd(nb::module_& module) {
  bind_graph(module);
  autograd::set_interrupt_poll(raise_signals);

  module.def(
      "backward",
      [](const std::vector<Tensor>& tensors, OptionalTensors gradients, bool retain_graph, bool create_graph,
         const std::vector<Tensor>& inputs) {
        autograd::backward(tensors, with_undefined(std::move(gradients)), retain_graph, create_graph, inputs);
      },
      nb::arg("tensors"), nb::arg("gradients"), nb::arg("retain_graph"), nb::arg("create_graph"), nb::arg("inputs"),
      nb::call_guard<WithoutGil>(), "Adds gradients to the grad of the inputs, or of all leaves if there are none.");
  module.def(
      "grad",
      [](const std::vector<Tensor>& outputs, const std::vector<Tensor>& inputs, OptionalTensors gradients,
         bool retain_graph, bool create_graph, bool allow_unused) {
        return autograd::grad(outputs, inputs, with_undefined(std::move(gradients)), retain_graph, create_graph,
                              allow_unused);
      },
      nb::arg("outputs"), nb::arg("inputs"), nb::arg("gradients"), nb::arg("retain_graph"), nb::arg("create_graph"),
      nb::arg("allow_unused"), nb::call_guard<WithoutGil>(), "The gradient of each input, or None if it is unused.");

  module.def("run_checkpointed", run_checkpointed, nb::arg("inputs"), nb::arg("forward"), nb::arg("again"),
             "Calls forward and keeps none of its activations. Backward calls again, with the inputs, to get them.");
  module.def(
      "set_packs_saved_tensors",
      [](bool packs) { return autograd::exchange_pack_hook(packs ? pack_in_python : nullptr) != nullptr; },
      nb::arg("packs"), "Sets whether this thread's saved tensors go through hooks, and returns whether they did.");
}

}  // namespace wick::python
