#pragma once

#include <wick/tensor.h>

// Matrix products. The operands must have one dtype.

namespace wick {

/// The product of the last two dimensions, broadcast over the others. A vector acts as one row or one column.
WICK_API Tensor matmul(const Tensor& self, const Tensor& other);
WICK_API Tensor& matmul_out(Tensor& out, const Tensor& self, const Tensor& other);

/// [m, k] by [k, n].
WICK_API Tensor mm(const Tensor& self, const Tensor& other);
WICK_API Tensor& mm_out(Tensor& out, const Tensor& self, const Tensor& other);

/// [b, m, k] by [b, k, n].
WICK_API Tensor bmm(const Tensor& self, const Tensor& other);
WICK_API Tensor& bmm_out(Tensor& out, const Tensor& self, const Tensor& other);

/// [m, k] by [k].
WICK_API Tensor mv(const Tensor& self, const Tensor& vector);
WICK_API Tensor& mv_out(Tensor& out, const Tensor& self, const Tensor& vector);

/// [k] by [k].
WICK_API Tensor dot(const Tensor& self, const Tensor& other);
WICK_API Tensor& dot_out(Tensor& out, const Tensor& self, const Tensor& other);

/// beta * self + alpha * mm(a, b). With a `beta` of 0, NaN in `self` is ignored.
WICK_API Tensor addmm(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                      const Scalar& alpha = 1);
WICK_API Tensor& addmm_out(Tensor& out, const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                           const Scalar& alpha = 1);

/// The same for `bmm`.
WICK_API Tensor baddbmm(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                        const Scalar& alpha = 1);
WICK_API Tensor& baddbmm_out(Tensor& out, const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                             const Scalar& alpha = 1);

/// [m] by [n], giving [m, n]. The dtypes are promoted.
WICK_API Tensor outer(const Tensor& self, const Tensor& other);
WICK_API Tensor& outer_out(Tensor& out, const Tensor& self, const Tensor& other);

/// input [..., in] by the transpose of weight [out, in], plus bias [out].
WICK_API Tensor linear(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt);
WICK_API Tensor& linear_out(Tensor& out, const Tensor& input, const Tensor& weight,
                            const optional<Tensor>& bias = nullopt);

/// A sum of products in Einstein's notation, such as "bij,bjk->bik" or "...ii->...i". The operands are multiplied from
/// left to right, whatever `path` says.
WICK_API Tensor einsum(std::string_view equation, TensorList tensors, OptionalIntArrayRef path = nullopt);

}  // namespace wick
