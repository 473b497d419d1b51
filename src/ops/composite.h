#pragma once

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/complex.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/operators.h>

#include "src/common/widen.h"

#include <algorithm>
#include <array>
#include <limits>

// What operators that are composed of others share.

namespace wick {

/// A backward function's flags for its input, weight and bias. A macro would split this type at its comma.
using WantedGradients = std::array<bool, 3>;

/// A view of a complex tensor as pairs of reals, or a real tensor itself.
inline Tensor as_reals(const Tensor& tensor) { return tensor.is_complex() ? view_as_real(tensor) : tensor; }

/// `result`, or a copy of it, with its dimensions in the same order in memory as those of `model`. Both have one shape.
inline Tensor laid_out_like(const Tensor& result, const Tensor& model) {
  const TensorSpec spec = model.spec().dense_like(result.scalar_type());
  return result.spec().same_layout(spec) ? result : ops::copy(result, spec);
}

/// `input`, or a copy if it shares the storage of `written`. Given an alias, the dispatcher would copy all of `written`
/// to be safe, which costs more.
inline Tensor apart_from(const Tensor& written, const Tensor& input) {
  return input.is_alias_of(written) ? input.clone() : input;
}

/// The tensor, or an undefined one.
inline Tensor or_undefined(const optional<Tensor>& tensor) { return tensor.value_or(Tensor()); }

/// A 0-dim tensor counts as a vector of one element.
inline Tensor with_a_dim(const Tensor& tensor) { return tensor.dim() == 0 ? tensor.unsqueeze(0) : tensor; }

/// Whether autograd would record an operator on these tensors.
inline bool records_gradient(ArrayRef<TensorList> operands) {
  return GradMode::is_enabled() && std::ranges::any_of(operands, [](TensorList tensors) {
           return std::ranges::any_of(tensors, &Tensor::requires_grad);
         });
}

/// The tensor, converted to the default floating dtype if it holds integers or bools.
inline Tensor as_inexact(const Tensor& tensor) {
  return isIntegralType(tensor.scalar_type(), /*include_bool=*/true) ? tensor.to(get_default_dtype()) : tensor;
}

/// float64, or complex128 for a complex dtype.
constexpr ScalarType widest_like(ScalarType dtype) { return isComplexType(dtype) ? kComplexDouble : kDouble; }

/// Extends `product`, which is linear in each of two real tensors, to complex ones.
template <class Product>
Tensor complex_product(const Tensor& a, const Tensor& b, const Product& product) {
  require(a.scalar_type() == b.scalar_type(), "the operands are {} and {}; convert one with .to()", a.scalar_type(),
          b.scalar_type());
  return complex(product(real(a), real(b)) - product(imag(a), imag(b)),
                 product(real(a), imag(b)) + product(imag(a), real(b)));
}

/// The distance from 1 to the next number of a floating or complex dtype.
inline double machine_epsilon(ScalarType dtype) {
  return visit_floating(toRealValueType(dtype),
                        []<class T> { return static_cast<double>(std::numeric_limits<T>::epsilon()); });
}

/// The product of some sizes.
inline int64_t count_of(IntArrayRef sizes) { return TensorSpec::dense(sizes, kByte).numel(); }

/// The first `count` sizes, or all but the last `-count`, followed by `others`.
inline Dims leading_sizes(const Tensor& tensor, int64_t count, IntArrayRef others = {}) {
  Dims sizes = tensor.sizes().slice(0, count < 0 ? tensor.dim() + count : count);
  sizes.append(others);
  return sizes;
}

/// The tensor's sizes, with another for one dimension.
inline Dims sizes_with(const Tensor& tensor, int64_t dim, int64_t size) {
  Dims sizes = tensor.sizes();
  sizes[dim < 0 ? dim + tensor.dim() : dim] = size;
  return sizes;
}

/// 0, 1, 2 and so on, as int64 on the device of `model`.
inline Tensor positions_for(const Tensor& model, int64_t count) { return arange(count, model.options().dtype(kLong)); }

/// A vector as a view of `rank` dimensions that runs along `dim`.
inline Tensor along(const Tensor& vector, int64_t dim, int64_t rank) {
  Dims sizes(rank, 1);
  sizes[dim] = vector.numel();
  return vector.view(sizes);
}

}  // namespace wick
