#pragma once

#include <wick/tensor.h>

namespace wick::gpu {

/// Turns a mask [B, H, L, S] into a floating bias of the same sizes, and sets `is_blocked` [B, H, L, 1] for the queries
/// that may attend to nothing.
///
/// cuDNN's versions differ on such a query, and its exponentials go wrong for scores near -1e9 or beyond, which are
/// common in masks. So each row of the bias has a visible term of moderate size, and no huge one but -infinity. That
/// changes no softmax except those of blocked queries, whose results the caller must clear.
void make_bias(const Tensor& bias, const Tensor& is_blocked, const Tensor& mask, bool causal);

}  // namespace wick::gpu
