#pragma once

#include <wick/ops/create.h>

// `at::tensor` keeps the C++ type of its elements unless `options` name a dtype, and makes a vector of a single number.
//
// These overloads hide `wick::tensor` from the qualified name. After `using namespace at` both are seen, and they win
// since they take their argument as it is.

namespace at {

template <class Container, class T = std::remove_cvref_t<decltype(*std::data(std::declval<const Container&>()))>>
  requires(wick::kScalarTypeOf<T> != wick::ScalarType::Undefined)
wick::Tensor tensor(const Container& values, wick::TensorOptions options = {}) {
  return wick::tensor(values, options.has_dtype() ? options : options.dtype(wick::kScalarTypeOf<T>));
}

template <class T>
  requires(wick::kScalarTypeOf<T> != wick::ScalarType::Undefined)
wick::Tensor tensor(std::initializer_list<T> values, wick::TensorOptions options = {}) {
  return at::tensor(wick::ArrayRef<T>(values), options);
}

template <class T>
  requires(wick::kScalarTypeOf<T> != wick::ScalarType::Undefined)
wick::Tensor tensor(T value, wick::TensorOptions options = {}) {
  return at::tensor(wick::ArrayRef<T>(value), options);
}

/// Nested or mixed lists, whose reals give float64. As a template, it yields to `wick::tensor` where both are seen.
template <class = void>
wick::Tensor tensor(const wick::detail::TensorLiteral& values, wick::TensorOptions options = {}) {
  return wick::tensor(values, options.has_dtype() ? options : options.dtype(values.type()));
}

}  // namespace at
