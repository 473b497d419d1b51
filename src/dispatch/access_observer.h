#pragma once

#include <wick/tensor.h>

#include "src/core/deferral.h"

namespace wick {

/// Is told of the tensors that a thread's operators use and make, except within kernels. `checkpoint` learns from it
/// what a function does beyond computing its result.
class AccessObserver {
 public:
  virtual ~AccessObserver() = default;

  /// Called before the operator runs, and before autograd saves anything for it.
  virtual void on_access(const Tensor& operand, Access access) = 0;
  /// Called for each output that gets a new storage.
  virtual void on_allocation(const Tensor& output) = 0;
};

/// Null if the thread has none. The dispatcher reads it in every call: see `active_modes` for the TLS model.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local AccessObserver* access_observer = nullptr;

}  // namespace wick
