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

WICK_DOC("beta * self + alpha * mv(mat, vec). With a `beta` of 0, NaN in `self` is ignored.");
WICK_FUNCTION(addmv, "",
              (const Tensor& self, const Tensor& mat, const Tensor& vec, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(addmv_, "",
              (const Tensor& self, const Tensor& mat, const Tensor& vec, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor&);
WICK_FUNCTION(addmv_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& mat, const Tensor& vec, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor&);

WICK_DOC(
    "beta * self + alpha * the sum of the matrices in bmm(batch1, batch2). With a `beta` of 0, NaN in `self` is "
    "ignored.");
WICK_FUNCTION(addbmm, "",
              (const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(addbmm_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("beta * self + alpha * outer(vec1, vec2). With a `beta` of 0, NaN in `self` is ignored.");
WICK_FUNCTION(addr, "",
              (const Tensor& self, const Tensor& vec1, const Tensor& vec2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(addr_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& vec1, const Tensor& vec2, const Scalar& beta = 1,
               const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("`dot` with the conjugate of the first vector.");
WICK_FUNCTION(vdot, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(vdot_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The inner products of the vectors along `dim`, with those of `x` conjugated.");
WICK_FUNCTION(linalg_vecdot, "", (const Tensor& x, const Tensor& y, int64_t dim = -1) -> Tensor);
WICK_FUNCTION(linalg_vecdot_out, ".out", (Tensor& out, const Tensor& x, const Tensor& y, int64_t dim = -1) -> Tensor&);

WICK_DOC("The sums of products over the last dimension of each operand.");
WICK_FUNCTION(inner, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(inner_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC(
    "The sums of products over pairs of dimensions. The result has the other dimensions of `self`, then those of "
    "`other`.");
WICK_FUNCTION(tensordot, "",
              (const Tensor& self, const Tensor& other, IntArrayRef dims_self, IntArrayRef dims_other) -> Tensor);
WICK_FUNCTION(tensordot_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, IntArrayRef dims_self, IntArrayRef dims_other)
                  -> Tensor&);

WICK_DOC("The Kronecker product: a block of `other` for each element of `self`.");
WICK_FUNCTION(kron, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(kron_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The cross products of the vectors of length 3 along `dim`. The other dimensions are broadcast.");
WICK_FUNCTION(linalg_cross, "", (const Tensor& self, const Tensor& other, int64_t dim = -1) -> Tensor);
WICK_FUNCTION(linalg_cross_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, int64_t dim = -1) -> Tensor&);

WICK_DOC("`linalg_cross`, by default along the first dimension of size 3.");
WICK_FUNCTION(cross, "", (const Tensor& self, const Tensor& other, optional<int64_t> dim = nullopt) -> Tensor);
WICK_FUNCTION(cross_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, optional<int64_t> dim = nullopt) -> Tensor&);

WICK_DOC("The sum of a matrix's diagonal.");
WICK_FUNCTION(trace, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(trace_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("For each matrix of weight [out, m, n], input1 [..., m] times it times input2 [..., n], plus bias [out].");
WICK_FUNCTION(bilinear, "",
              (const Tensor& input1, const Tensor& input2, const Tensor& weight, const optional<Tensor>& bias = nullopt)
                  -> Tensor);

WICK_DOC("The product of a chain of matrices, in the cheapest order. The first and the last may be vectors.");
WICK_FUNCTION(linalg_multi_dot, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(linalg_multi_dot_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC("`linalg_multi_dot` for one or more matrices.");
WICK_FUNCTION(chain_matmul, "", (TensorList matrices) -> Tensor);
WICK_FUNCTION(chain_matmul_out, ".out", (Tensor& out, TensorList matrices) -> Tensor&);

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
