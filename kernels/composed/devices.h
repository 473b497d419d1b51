#pragma once

#include <wick/dispatch/op.h>

// The kernels in this folder only call other operators, so each serves every device.

namespace wick::cpu {

template <class AnyOp>
void set_composed_kernel(AnyOp& op, typename AnyOp::Kernel kernel) {
  for (const DeviceType device : {kCPU, kCUDA}) op.set_kernel(device, kernel);
}

template <class AnyOp>
void set_composed_complex_kernel(AnyOp& op, typename AnyOp::Kernel kernel) {
  for (const DeviceType device : {kCPU, kCUDA}) op.set_complex_kernel(device, kernel);
}

/// Writes an output through `data()`, so that its version counter, which the dispatcher has bumped, is not bumped
/// again.
inline void write_output(const Tensor& out, const Tensor& values) { out.data().copy_(values); }

}  // namespace wick::cpu
