#pragma once

#include <wick/tensor.h>

// C++ operators on tensors. `/` is `div`, `%` is `remainder`, and `&`, `|` and `^` are the bitwise functions.

namespace wick {

WICK_API Tensor operator+(const Tensor& a, const Tensor& b);
WICK_API Tensor operator+(const Tensor& a, const Scalar& b);
WICK_API Tensor operator+(const Scalar& a, const Tensor& b);

WICK_API Tensor operator-(const Tensor& a, const Tensor& b);
WICK_API Tensor operator-(const Tensor& a, const Scalar& b);
WICK_API Tensor operator-(const Scalar& a, const Tensor& b);

WICK_API Tensor operator*(const Tensor& a, const Tensor& b);
WICK_API Tensor operator*(const Tensor& a, const Scalar& b);
WICK_API Tensor operator*(const Scalar& a, const Tensor& b);

WICK_API Tensor operator/(const Tensor& a, const Tensor& b);
WICK_API Tensor operator/(const Tensor& a, const Scalar& b);
WICK_API Tensor operator/(const Scalar& a, const Tensor& b);

WICK_API Tensor operator%(const Tensor& a, const Tensor& b);
WICK_API Tensor operator%(const Tensor& a, const Scalar& b);
WICK_API Tensor operator%(const Scalar& a, const Tensor& b);

WICK_API Tensor operator&(const Tensor& a, const Tensor& b);
WICK_API Tensor operator&(const Tensor& a, const Scalar& b);
WICK_API Tensor operator&(const Scalar& a, const Tensor& b);

WICK_API Tensor operator|(const Tensor& a, const Tensor& b);
WICK_API Tensor operator|(const Tensor& a, const Scalar& b);
WICK_API Tensor operator|(const Scalar& a, const Tensor& b);

WICK_API Tensor operator^(const Tensor& a, const Tensor& b);
WICK_API Tensor operator^(const Tensor& a, const Scalar& b);
WICK_API Tensor operator^(const Scalar& a, const Tensor& b);

WICK_API Tensor operator==(const Tensor& a, const Tensor& b);
WICK_API Tensor operator==(const Tensor& a, const Scalar& b);
WICK_API Tensor operator==(const Scalar& a, const Tensor& b);

WICK_API Tensor operator!=(const Tensor& a, const Tensor& b);
WICK_API Tensor operator!=(const Tensor& a, const Scalar& b);
WICK_API Tensor operator!=(const Scalar& a, const Tensor& b);

WICK_API Tensor operator<(const Tensor& a, const Tensor& b);
WICK_API Tensor operator<(const Tensor& a, const Scalar& b);
WICK_API Tensor operator<(const Scalar& a, const Tensor& b);

WICK_API Tensor operator<=(const Tensor& a, const Tensor& b);
WICK_API Tensor operator<=(const Tensor& a, const Scalar& b);
WICK_API Tensor operator<=(const Scalar& a, const Tensor& b);

WICK_API Tensor operator>(const Tensor& a, const Tensor& b);
WICK_API Tensor operator>(const Tensor& a, const Scalar& b);
WICK_API Tensor operator>(const Scalar& a, const Tensor& b);

WICK_API Tensor operator>=(const Tensor& a, const Tensor& b);
WICK_API Tensor operator>=(const Tensor& a, const Scalar& b);
WICK_API Tensor operator>=(const Scalar& a, const Tensor& b);

}  // namespace wick
