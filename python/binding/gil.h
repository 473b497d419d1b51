#pragma once

#include <wick/tensor.h>

#include "python/binding/module.h"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

// Note [The GIL]
//
// Code that may run long, or wait for a lock or a device, runs without the GIL. Wick holds locks of its own meanwhile,
// and may drop the last reference to a Python object under one of them, on any thread. Waiting for the GIL there could
// deadlock, so such a reference is given up later, by a thread that has the GIL.

namespace wick::python {

/// Runs a body that may take the GIL, as any Python code may. Once Python is ending, it stops a daemon thread there by
/// unwinding it, which would free objects without the GIL and abort at a `noexcept`. This makes the thread sleep
/// instead. The body itself should own no Python object.
template <class Body>
decltype(auto) sleep_if_python_ends(const Body& body) {
  try {
    return body();
  } catch (abi::__forced_unwind&) {
    for (;;) pause();
  }
}

/// Runs `job` with the GIL: at once if this thread has it, and otherwise soon. It never waits.
void run_with_gil(std::function<void()> job) noexcept;
/// Runs a job that frees objects, which may start another, along a chain of any length. So that the stack cannot
/// overflow, one that is nested too deeply runs after the job that started it. The caller has the GIL.
void run_shallowly(std::function<void()> job) noexcept;
/// Runs the jobs that were put off. The caller has the GIL.
void run_pending_jobs() noexcept;

/// Releases the GIL for a scope. It also serves as `nb::call_guard<WithoutGil>()`.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// Estimates from a call's arguments whether it is sure to be brief. Such a call keeps the GIL, since releasing it
/// would add a quarter to the time of an operator on small tensors.
class Workload {
 public:
  void add(double count) { size_ *= std::max(1.0, std::abs(count)); }
  void add(const Tensor& tensor) {
    const detail::StorageImpl& storage = tensor.storage().impl();
    const bool may_wait = !storage.device.is_cpu() || storage.deferred.load(std::memory_order_relaxed) != 0;
    add(may_wait ? kLong : static_cast<double>(tensor.numel()));
  }
  void add(Device device) { add(device.is_cpu() ? 1 : kLong); }

  template <class Job>
  decltype(auto) run(const Job& job) const {
    if (size_ < kLong) return job();
    const WithoutGil released;
    return job();
  }

 private:
  /// An operator on this many elements takes some microseconds. The sizes multiply, as they do in an outer product.
  static constexpr double kLong = 1 << 15;

  double size_ = 1;
};

/// `tensor.item()`, which does not hold the GIL while it waits for a device or a compiled call.
Scalar item_of(const Tensor& tensor);

/// A reference to a Python object that may be copied and destroyed without the GIL.
using SharedObject = std::shared_ptr<PyObject>;
SharedObject share(nb::object object);

}  // namespace wick::python
