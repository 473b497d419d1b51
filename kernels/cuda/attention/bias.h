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

/// Zeroes the result [B, H, L, E] of each blocked query. Its logarithm of the softmax's denominator, in `record`
/// [B, H, L], becomes infinity, so that the backward pass finds all its weights to be 0.
void clear_blocked_queries(const Tensor& result, const Tensor& record, const Tensor& is_blocked);

}  // namespace wick::gpu
