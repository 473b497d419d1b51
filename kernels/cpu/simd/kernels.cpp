#include "kernels/cpu/simd/kernels.h"

namespace wick::cpu::WICK_SIMD {

void register_kernels() {
  register_convolution_kernels();
  register_copy_kernels();
  register_create_kernels();
  register_fuser();
  register_layer_norm_kernels();
  register_group_norm_kernels();
  register_loss_kernels();
  register_matrix_kernels();
  register_normalization_kernels();
  register_optimizer_kernels();
  register_pointwise_kernels();
  register_pooling_kernels();
  register_random_kernels();
  register_reduce_kernels();
  register_softmax_kernels();
}

}  // namespace wick::cpu::WICK_SIMD
