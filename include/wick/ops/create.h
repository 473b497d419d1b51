#pragma once

#include <wick/core/tensor_literal.h>
#include <wick/tensor.h>

// Factories. Unless `options` say otherwise, the result is a contiguous CPU tensor of the default dtype; a `_like`
// form takes its sizes, dtype, device and order of dimensions from `self`; an `_out` form resizes and fills `out`.

namespace wick {

/// Uninitialised elements.
WICK_API Tensor empty(IntArrayRef sizes, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor empty_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {});
WICK_API Tensor& empty_out(Tensor& out, IntArrayRef sizes, optional<MemoryFormat> format = nullopt);

/// All zeros.
WICK_API Tensor zeros(IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor zeros_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor& zeros_out(Tensor& out, IntArrayRef sizes);
WICK_API Tensor& zeros_like_out(Tensor& out, const Tensor& self);
WICK_API Tensor& zero_(const Tensor& self);

/// All ones.
WICK_API Tensor ones(IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor ones_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor& ones_out(Tensor& out, IntArrayRef sizes);
WICK_API Tensor& ones_like_out(Tensor& out, const Tensor& self);

/// All `value`, whose kind (bool, integer or floating) sets the dtype of `full`.
WICK_API Tensor full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {});
WICK_API Tensor full_like(const Tensor& self, const Scalar& value, TensorOptions options = {},
                          optional<MemoryFormat> format = nullopt);
WICK_API Tensor& full_out(Tensor& out, IntArrayRef sizes, const Scalar& value);
WICK_API Tensor& full_like_out(Tensor& out, const Tensor& self, const Scalar& value);
WICK_API Tensor fill(const Tensor& self, const Scalar& value);
WICK_API Tensor fill(const Tensor& self, const Tensor& value);
WICK_API Tensor& fill_(const Tensor& self, const Scalar& value);
WICK_API Tensor& fill_(const Tensor& self, const Tensor& value);

/// A 0-dim tensor.
WICK_API Tensor scalar_tensor(const Scalar& value, TensorOptions options = {});

/// A matrix with ones on its diagonal.
WICK_API Tensor eye(int64_t n, TensorOptions options = {});
WICK_API Tensor eye(int64_t rows, int64_t columns, TensorOptions options = {});
WICK_API Tensor& eye_out(Tensor& out, int64_t n);
WICK_API Tensor& eye_out(Tensor& out, int64_t rows, int64_t columns);

/// start, start + step, ... up to but without `end`. It is int64 if all three are integers.
WICK_API Tensor arange(const Scalar& end, TensorOptions options = {});
WICK_API Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options = {});
WICK_API Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options = {});
WICK_API Tensor& arange_out(Tensor& out, const Scalar& end);
WICK_API Tensor& arange_out(Tensor& out, const Scalar& start, const Scalar& end, const Scalar& step);

/// `steps` evenly spaced values from `start` to `end`, both included.
WICK_API Tensor linspace(const Scalar& start, const Scalar& end, int64_t steps, TensorOptions options = {});
WICK_API Tensor linspace(const Tensor& start, const Tensor& end, int64_t steps, TensorOptions options = {});
WICK_API Tensor linspace(const Tensor& start, const Scalar& end, int64_t steps, TensorOptions options = {});
WICK_API Tensor linspace(const Scalar& start, const Tensor& end, int64_t steps, TensorOptions options = {});
WICK_API Tensor& linspace_out(Tensor& out, const Scalar& start, const Scalar& end, int64_t steps);

/// A copy of a number, of nested brace lists of numbers, or of a vector. Integers give int64.
WICK_API Tensor tensor(const detail::TensorLiteral& values, TensorOptions options = {});

/// Views memory that the caller owns and keeps alive, or that `deleter` frees when the last view is gone.
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {});
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, std::function<void(void*)> deleter,
                          TensorOptions options = {});
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, std::function<void(void*)> deleter,
                          TensorOptions options = {});

}  // namespace wick
