#pragma once

#include <wick/dispatch/op.h>

#include "kernels/cuda/runtime/devices.h"

namespace wick::gpu {

/// Tells the allocator that the current stream is about to use these tensors, and returns their GPU.
DeviceIndex claim_operands(ArrayRef<TensorList> arguments);

template <auto kKernel, class... Args>
void run_on_device(Args... arguments) {
  const std::array<TensorList, sizeof...(Args)> tensors{detail::tensors_in(arguments)...};
  const DeviceScope scope(claim_operands(tensors));
  kKernel(arguments...);
}

/// Registers a kernel. It runs with its operands' GPU as the current one, and queues its work on the current stream.
template <auto kKernel, class AnyOp>
void set_kernel(AnyOp& op) {
  op.set_kernel(kCUDA, run_on_device<kKernel>);
}

void register_pointwise_kernels();
void register_copy_kernels();
void register_create_kernels();
void register_random_kernels();
void register_reduce_kernels();
void register_softmax_kernels();
void register_matrix_kernels();
void register_convolution_kernels();
void register_pooling_kernels();
void register_normalization_kernels();
void register_layer_norm_kernels();
void register_group_norm_kernels();
void register_attention_kernels();
void register_index_kernels();
void register_rearrange_kernels();
void register_scan_kernels();
void register_sort_kernels();
void register_loss_kernels();
void register_optimizer_kernels();

}  // namespace wick::gpu
