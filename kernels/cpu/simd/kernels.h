#pragma once

// Each family of kernels puts itself in its operators' CPU slots. See Note [SIMD targets].

namespace wick::cpu::WICK_SIMD {

void register_convolution_kernels();
void register_copy_kernels();
void register_create_kernels();
void register_fuser();
void register_layer_norm_kernels();
void register_group_norm_kernels();
void register_loss_kernels();
void register_matrix_kernels();
void register_normalization_kernels();
void register_optimizer_kernels();
void register_pointwise_kernels();
void register_pooling_kernels();
void register_random_kernels();
void register_reduce_kernels();
void register_softmax_kernels();

/// Calls all of the above.
void register_kernels();

}  // namespace wick::cpu::WICK_SIMD
