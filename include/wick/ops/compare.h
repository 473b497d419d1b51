#pragma once

#include <wick/tensor.h>

// Comparisons and logic. The operands are broadcast and promoted, and the result is bool.

namespace wick {

/// self == other.
WICK_API Tensor eq(const Tensor& self, const Tensor& other);
WICK_API Tensor eq(const Tensor& self, const Scalar& other);
WICK_API Tensor& eq_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& eq_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self != other.
WICK_API Tensor ne(const Tensor& self, const Tensor& other);
WICK_API Tensor ne(const Tensor& self, const Scalar& other);
WICK_API Tensor& ne_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& ne_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self < other.
WICK_API Tensor lt(const Tensor& self, const Tensor& other);
WICK_API Tensor lt(const Tensor& self, const Scalar& other);
WICK_API Tensor& lt_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& lt_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self <= other.
WICK_API Tensor le(const Tensor& self, const Tensor& other);
WICK_API Tensor le(const Tensor& self, const Scalar& other);
WICK_API Tensor& le_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& le_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self > other.
WICK_API Tensor gt(const Tensor& self, const Tensor& other);
WICK_API Tensor gt(const Tensor& self, const Scalar& other);
WICK_API Tensor& gt_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& gt_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self >= other.
WICK_API Tensor ge(const Tensor& self, const Tensor& other);
WICK_API Tensor ge(const Tensor& self, const Scalar& other);
WICK_API Tensor& ge_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& ge_out(Tensor& out, const Tensor& self, const Scalar& other);

/// Whether both are non-zero.
WICK_API Tensor logical_and(const Tensor& self, const Tensor& other);
WICK_API Tensor& logical_and_out(Tensor& out, const Tensor& self, const Tensor& other);

/// Whether either is non-zero.
WICK_API Tensor logical_or(const Tensor& self, const Tensor& other);
WICK_API Tensor& logical_or_out(Tensor& out, const Tensor& self, const Tensor& other);

/// Whether exactly one is non-zero.
WICK_API Tensor logical_xor(const Tensor& self, const Tensor& other);
WICK_API Tensor& logical_xor_out(Tensor& out, const Tensor& self, const Tensor& other);

/// Whether |self - other| <= atol + rtol * |other|, for each element and for all.
WICK_API Tensor isclose(const Tensor& self, const Tensor& other, double rtol = 1e-5, double atol = 1e-8,
                        bool equal_nan = false);
WICK_API bool allclose(const Tensor& self, const Tensor& other, double rtol = 1e-5, double atol = 1e-8,
                       bool equal_nan = false);

/// Whether both have the same sizes and the same elements.
WICK_API bool equal(const Tensor& self, const Tensor& other);

}  // namespace wick
