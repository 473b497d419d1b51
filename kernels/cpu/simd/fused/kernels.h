#pragma once

#include "src/dispatch/fusion.h"

// The families of fused kernels, each with the parts of `Fuser` that concern it.

namespace wick::cpu::WICK_SIMD {

/// The result is empty if the ordinary kernel is as fast.
fusion::Kernel bind_small_call(const fusion::Task& task);

fusion::Kernel bind_batch_norm(fusion::Task task);

std::vector<fusion::Method> convolution_methods(const fusion::Task& task, bool may_pack);
fusion::Kernel bind_convolution(fusion::Task task);
int64_t packed_filters_size(const TensorSpec& weight, const fusion::Method& method);
void pack_filters(const Tensor& packed, const Tensor& weight, const fusion::Method& method);

std::vector<fusion::Method> matrix_methods(const fusion::Task& task, bool may_pack);
fusion::Kernel bind_matrix_product(fusion::Task task);
int64_t packed_matrix_size(const Operator& op, const TensorSpec& weight);
void pack_matrix(const Tensor& packed, const Operator& op, const Tensor& weight);

}  // namespace wick::cpu::WICK_SIMD
