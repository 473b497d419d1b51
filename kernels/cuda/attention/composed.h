#pragma once

#include "kernels/common/attention.h"

// Attention by cuBLAS's products, for any call that has terms. Its dropout is the CPU's, and equal calls give equal
// bits.

namespace wick::gpu {

void attend_by_products(const Tensor& out, const AttentionCall& call);

/// Each gradient has as many heads as the query.
void differentiate_by_products(const AttentionGradients& gradients, const AttentionCall& call);

void differentiate_mask_by_products(const Tensor& grad_mask, const Tensor& grad_output, const AttentionCall& call);

}  // namespace wick::gpu
