#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

// A quantised matrix is an opaque uint8 tensor. `linear` and `embedding` take one as their weight, and `quantize`
// converts a whole model. ATen has no such functions, so they are not in the function table.

/// Quantises a finite matrix [rows, columns] to 8 or 4 bits, with one scale for each 32 columns of a row. `columns`
/// must be a multiple of 32.
WICK_API Tensor quantize_blocks(const Tensor& weight, int64_t bits = 8);

/// The matrix [rows, columns] that a quantised one stands for.
WICK_API Tensor dequantize_blocks(const Tensor& weight, ScalarType dtype = kFloat);

}  // namespace wick

namespace wick::ops {

// Note [Quantised layout] describes the bytes of a quantised `weight`.

WICK_PRIMITIVE(quantize_blocks, Op<Tensor(const Tensor& weight, int64_t bits)>);

/// The rows that the integers in `indices` name, or all rows if that is undefined. An index is clamped to the rows.
WICK_PRIMITIVE(dequantize_blocks, Op<Tensor(const Tensor& weight, const Tensor& indices, ScalarType dtype)>);

/// `linear`. Unless the input is float64, a kernel may first round each 32 of its elements to multiples of 1/127 of
/// their largest magnitude.
WICK_PRIMITIVE(quantized_linear, Op<Tensor(const Tensor& input, const Tensor& weight, const Tensor& bias)>);

}  // namespace wick::ops
