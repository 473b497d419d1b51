#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Matrix products", "The operands must have one dtype.");

WICK_DOC("The product of the last two dimensions, broadcast over the others. A vector acts as one row or one column.");
WICK_FUNCTION(matmul, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(matmul_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The product of matrices [m, k] and [k, n].");
WICK_FUNCTION(mm, "", (const Tensor& self, const Tensor& mat2) -> Tensor);
WICK_FUNCTION(mm_out, ".out", (Tensor& out, const Tensor& self, const Tensor& mat2) -> Tensor&);

WICK_DOC("The products of a batch of matrices, [b, m, k] by [b, k, n].");
WICK_FUNCTION(bmm, "", (const Tensor& self, const Tensor& mat2) -> Tensor);
WICK_FUNCTION(bmm_out, ".out", (Tensor& out, const Tensor& self, const Tensor& mat2) -> Tensor&);

WICK_DOC("The product of a matrix [m, k] and a vector [k].");
WICK_FUNCTION(mv, "", (const Tensor& self, const Tensor& vec) -> Tensor);
WICK_FUNCTION(mv_out, ".out", (Tensor& out, const Tensor& self, const Tensor& vec) -> Tensor&);

WICK_DOC("The inner product of two vectors.");
WICK_FUNCTION(dot, "", (const Tensor& self, const Tensor& tensor) -> Tensor);
WICK_FUNCTION(dot_out, ".out", (Tensor& out, const Tensor& self, const Tensor& tensor) -> Tensor&);

WICK_DOC("beta * self + alpha * mm(mat1, mat2). With a `beta` of 0, NaN in `self` is ignored.");
WICK_FUNCTION(addmm, "",
              (const Tensor& self, const Tensor& mat1, const Tensor& mat2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(addmm_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& mat1, const Tensor& mat2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("beta * self + alpha * bmm(batch1, batch2). With a `beta` of 0, NaN in `self` is ignored.");
WICK_FUNCTION(baddbmm, "",
              (const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(baddbmm_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("The outer product [m, n] of vectors [m] and [n]. The dtypes are promoted.");
WICK_FUNCTION(outer, "", (const Tensor& self, const Tensor& vec2) -> Tensor);
WICK_FUNCTION(outer_out, ".out", (Tensor& out, const Tensor& self, const Tensor& vec2) -> Tensor&);

WICK_DOC("Multiplies input [..., in] by the transpose of weight [out, in], and adds bias [out].");
WICK_FUNCTION(linear, "",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt) -> Tensor);
WICK_FUNCTION(linear_out, ".out",
              (Tensor& out, const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt)
                  -> Tensor&);

WICK_DOC(
    "A sum of products in Einstein's notation, such as \"bij,bjk->bik\" or \"...ii->...i\". The operands are "
    "multiplied from left to right, whatever `path` says.");
WICK_FUNCTION(einsum, "",
              (std::string_view equation, TensorList tensors, OptionalIntArrayRef path = nullopt) -> Tensor);

}  // namespace wick

namespace wick::ops {

// The tensors have one dtype, which is not bool. The result is contiguous.

/// The public `matmul`, in all of its rank cases. `mm`, `bmm`, `mv` and `dot` are this operator.
WICK_PRIMITIVE(matmul, Op<Tensor(const Tensor& self, const Tensor& other)>);

/// beta * self + alpha * (a [m, k] by b [k, n]), where `self` broadcasts to [m, n] and is not read if `beta` is 0.
WICK_PRIMITIVE(
    addmm, Op<Tensor(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha)>);

/// input [..., in] by the transpose of weight [out, in], plus an optional bias [out].
WICK_PRIMITIVE(linear, Op<Tensor(const Tensor& input, const Tensor& weight, const Tensor& bias)>);

}  // namespace wick::ops
