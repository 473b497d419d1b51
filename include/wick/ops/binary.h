#pragma once

#include <wick/tensor.h>

// Arithmetic on two operands, which are broadcast together and promoted to `result_type`.

namespace wick {

/// self + alpha * other.
WICK_API Tensor add(const Tensor& self, const Tensor& other, const Scalar& alpha = 1);
WICK_API Tensor add(const Tensor& self, const Scalar& other, const Scalar& alpha = 1);
WICK_API Tensor& add_out(Tensor& out, const Tensor& self, const Tensor& other, const Scalar& alpha = 1);
WICK_API Tensor& add_out(Tensor& out, const Tensor& self, const Scalar& other, const Scalar& alpha = 1);

/// self - alpha * other.
WICK_API Tensor sub(const Tensor& self, const Tensor& other, const Scalar& alpha = 1);
WICK_API Tensor sub(const Tensor& self, const Scalar& other, const Scalar& alpha = 1);
WICK_API Tensor& sub_out(Tensor& out, const Tensor& self, const Tensor& other, const Scalar& alpha = 1);
WICK_API Tensor& sub_out(Tensor& out, const Tensor& self, const Scalar& other, const Scalar& alpha = 1);

/// self * other.
WICK_API Tensor mul(const Tensor& self, const Tensor& other);
WICK_API Tensor mul(const Tensor& self, const Scalar& other);
WICK_API Tensor& mul_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& mul_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self / other, which is floating even for integers.
WICK_API Tensor div(const Tensor& self, const Tensor& other);
WICK_API Tensor div(const Tensor& self, const Scalar& other);
WICK_API Tensor& div_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& div_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self / other, rounded as `rounding_mode` says: "trunc", "floor" or not at all. An integer zero divisor throws.
WICK_API Tensor div(const Tensor& self, const Tensor& other, optional<std::string_view> rounding_mode);
WICK_API Tensor div(const Tensor& self, const Scalar& other, optional<std::string_view> rounding_mode);
WICK_API Tensor& div_out(Tensor& out, const Tensor& self, const Tensor& other,
                         optional<std::string_view> rounding_mode);
WICK_API Tensor& div_out(Tensor& out, const Tensor& self, const Scalar& other,
                         optional<std::string_view> rounding_mode);

/// self / other, rounded down.
WICK_API Tensor floor_divide(const Tensor& self, const Tensor& other);
WICK_API Tensor floor_divide(const Tensor& self, const Scalar& other);
WICK_API Tensor& floor_divide_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& floor_divide_out(Tensor& out, const Tensor& self, const Scalar& other);

/// The remainder of `floor_divide`, which has the sign of `other`.
WICK_API Tensor remainder(const Tensor& self, const Tensor& other);
WICK_API Tensor remainder(const Tensor& self, const Scalar& other);
WICK_API Tensor remainder(const Scalar& self, const Tensor& other);
WICK_API Tensor& remainder_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& remainder_out(Tensor& out, const Tensor& self, const Scalar& other);
WICK_API Tensor& remainder_out(Tensor& out, const Scalar& self, const Tensor& other);

/// The remainder of division toward zero, which has the sign of `self`.
WICK_API Tensor fmod(const Tensor& self, const Tensor& other);
WICK_API Tensor fmod(const Tensor& self, const Scalar& other);
WICK_API Tensor& fmod_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& fmod_out(Tensor& out, const Tensor& self, const Scalar& other);

/// self to the power other.
WICK_API Tensor pow(const Tensor& self, const Tensor& other);
WICK_API Tensor pow(const Tensor& self, const Scalar& other);
WICK_API Tensor pow(const Scalar& self, const Tensor& other);
WICK_API Tensor& pow_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& pow_out(Tensor& out, const Tensor& self, const Scalar& other);
WICK_API Tensor& pow_out(Tensor& out, const Scalar& self, const Tensor& other);

/// The angle of the point (other, self).
WICK_API Tensor atan2(const Tensor& self, const Tensor& other);
WICK_API Tensor& atan2_out(Tensor& out, const Tensor& self, const Tensor& other);

/// The larger of the two; NaN if either is.
WICK_API Tensor maximum(const Tensor& self, const Tensor& other);
WICK_API Tensor& maximum_out(Tensor& out, const Tensor& self, const Tensor& other);

/// The smaller of the two; NaN if either is.
WICK_API Tensor minimum(const Tensor& self, const Tensor& other);
WICK_API Tensor& minimum_out(Tensor& out, const Tensor& self, const Tensor& other);

/// The bits set in both.
WICK_API Tensor bitwise_and(const Tensor& self, const Tensor& other);
WICK_API Tensor bitwise_and(const Tensor& self, const Scalar& other);
WICK_API Tensor bitwise_and(const Scalar& self, const Tensor& other);
WICK_API Tensor& bitwise_and_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& bitwise_and_out(Tensor& out, const Tensor& self, const Scalar& other);
WICK_API Tensor& bitwise_and_out(Tensor& out, const Scalar& self, const Tensor& other);

/// The bits set in either.
WICK_API Tensor bitwise_or(const Tensor& self, const Tensor& other);
WICK_API Tensor bitwise_or(const Tensor& self, const Scalar& other);
WICK_API Tensor bitwise_or(const Scalar& self, const Tensor& other);
WICK_API Tensor& bitwise_or_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& bitwise_or_out(Tensor& out, const Tensor& self, const Scalar& other);
WICK_API Tensor& bitwise_or_out(Tensor& out, const Scalar& self, const Tensor& other);

/// The bits set in exactly one.
WICK_API Tensor bitwise_xor(const Tensor& self, const Tensor& other);
WICK_API Tensor bitwise_xor(const Tensor& self, const Scalar& other);
WICK_API Tensor bitwise_xor(const Scalar& self, const Tensor& other);
WICK_API Tensor& bitwise_xor_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& bitwise_xor_out(Tensor& out, const Tensor& self, const Scalar& other);
WICK_API Tensor& bitwise_xor_out(Tensor& out, const Scalar& self, const Tensor& other);

/// other - alpha * self.
WICK_API Tensor rsub(const Tensor& self, const Tensor& other, const Scalar& alpha = 1);
WICK_API Tensor rsub(const Tensor& self, const Scalar& other, const Scalar& alpha = 1);

/// Other names for `maximum` and `minimum`.
WICK_API Tensor max(const Tensor& self, const Tensor& other);
WICK_API Tensor min(const Tensor& self, const Tensor& other);
WICK_API Tensor& max_out(Tensor& out, const Tensor& self, const Tensor& other);
WICK_API Tensor& min_out(Tensor& out, const Tensor& self, const Tensor& other);

/// The dtype that arithmetic on the two gives. Numbers and 0-dim tensors count only if they are of a higher kind.
WICK_API ScalarType result_type(const Tensor& a, const Tensor& b);
WICK_API ScalarType result_type(const Tensor& a, const Scalar& b);
WICK_API ScalarType result_type(const Scalar& a, const Tensor& b);
WICK_API ScalarType result_type(const Scalar& a, const Scalar& b);

}  // namespace wick
