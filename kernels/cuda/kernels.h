#pragma once

#include <wick/dispatch/op.h>

#include "kernels/cuda/runtime/devices.h"

namespace wick::gpu {

/// Tells the allocator that the current stream is about to use these tensors, and returns their GPU.
DeviceIndex record_operand_use(ArrayRef<TensorList> arguments);

template <auto kKernel, class... Args>
void run_on_device(Args... arguments) {
  const std::array<TensorList, sizeof...(Args)> tensors{detail::tensors_in(arguments)...};
  const DeviceScope scope(record_operand_use(tensors));
  kKernel(arguments...);
}

/// Registers a kernel. It runs with its operands' GPU as the current one, and queues its work on the current stream.
template <auto kKernel, class AnyOp>
void set_kernel(AnyOp& op) {
  op.set_kernel(kCUDA, run_on_device<kKernel>);
}

/// Registers every kernel of the module: see Note [Registering kernels].
void register_kernels();

}  // namespace wick::gpu
