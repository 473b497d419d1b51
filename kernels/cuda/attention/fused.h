#pragma once

#include "kernels/common/attention.h"

// Attention by cuDNN's fused kernels, for calls that have terms. Each function says whether cuDNN took the call, and
// writes nothing if it did not.
//
// cuDNN draws a dropout mask of its own. So it takes a call with dropout either in both passes or in neither.

namespace wick::gpu {

/// `record` is float32 [B, H, L].
bool try_to_attend_fused(const Tensor& out, const Tensor& record, const AttentionCall& call);

/// For a call whose backward pass, if any, will not be fused.
bool try_to_attend_fused(const Tensor& out, const AttentionCall& call);

/// It refuses a call whose forward pass it refused. The gradients have the sizes of their operands.
bool try_to_differentiate_fused(const AttentionGradients& gradients, const AttentionCall& call, const Tensor& result,
                                const Tensor& record);

}  // namespace wick::gpu
