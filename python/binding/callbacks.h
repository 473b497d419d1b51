#pragma once

#include "python/binding/errors.h"
#include "python/binding/values.h"

// Calls from the core back into Python.

namespace wick::python {

/// Calls `body` with the GIL, whether or not this thread has it. A backward pass may run long, so this first frees what
/// that has let go of so far. The body calls Python with `call_back`.
template <class Body>
auto with_gil(const Body& body) {
  struct Held {
    ~Held() {
      if (state) PyGILState_Release(*state);
    }
    optional<PyGILState_STATE> state;
  } gil;
  return sleep_if_python_ends([&] {
    gil.state = PyGILState_Ensure();
    run_pending_jobs();
    return body();
  });
}

/// Python's list of tensors and Nones.
using OptionalTensors = std::vector<optional<Tensor>>;

/// The same list with an undefined tensor for each None.
inline std::vector<Tensor> with_undefined(OptionalTensors tensors) {
  std::vector<Tensor> plain;
  plain.reserve(tensors.size());
  for (optional<Tensor>& tensor : tensors) plain.push_back(std::move(tensor).value_or(Tensor()));
  return plain;
}

inline std::vector<Tensor> tensors_in(nb::handle list) { return with_undefined(nb::cast<OptionalTensors>(list)); }

/// The nodes of the backward graph, their hooks, and custom functions.
void bind_graph(nb::module_& module);

}  // namespace wick::python
