#pragma once

#include <wick/core/primitive.h>
#include <wick/core/tensor_literal.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY(
    "Factories",
    "Unless `options` say otherwise, the result is a contiguous CPU tensor of the default dtype. A `_like` function "
    "takes its sizes, dtype, device and order of dimensions from `self`. An `_out` form resizes and fills `out`.");

WICK_DOC("A tensor whose elements are uninitialised.");
WICK_FUNCTION(empty, ".memory_format",
              (IntArrayRef size, TensorOptions options = {}, optional<MemoryFormat> memory_format = nullopt) -> Tensor);
WICK_FUNCTION(empty_out, ".out",
              (Tensor& out, IntArrayRef size, optional<MemoryFormat> memory_format = nullopt) -> Tensor&);

WICK_DOC("An uninitialised tensor like `self`.");
WICK_FUNCTION(empty_like, "",
              (const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> memory_format = nullopt)
                  -> Tensor);

WICK_DOC("An uninitialised tensor with the given strides.");
WICK_FUNCTION(empty_strided, "", (IntArrayRef size, IntArrayRef stride, TensorOptions options = {}) -> Tensor);

WICK_DOC("A tensor of zeros.");
WICK_FUNCTION(zeros, "", (IntArrayRef size, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(zeros_out, ".out", (Tensor& out, IntArrayRef size) -> Tensor&);

WICK_DOC("A tensor of zeros like `self`.");
WICK_FUNCTION(zeros_like, "",
              (const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> memory_format = nullopt)
                  -> Tensor);
WICK_FUNCTION(zeros_like_out, ".out",
              (Tensor& out, const Tensor& self, optional<MemoryFormat> memory_format = nullopt) -> Tensor&);

WICK_DOC("Sets every element to zero.");
WICK_FUNCTION(zero_, "", (const Tensor& self) -> Tensor&);

WICK_DOC("A tensor of ones.");
WICK_FUNCTION(ones, "", (IntArrayRef size, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(ones_out, ".out", (Tensor& out, IntArrayRef size) -> Tensor&);

WICK_DOC("A tensor of ones like `self`.");
WICK_FUNCTION(ones_like, "",
              (const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> memory_format = nullopt)
                  -> Tensor);
WICK_FUNCTION(ones_like_out, ".out",
              (Tensor& out, const Tensor& self, optional<MemoryFormat> memory_format = nullopt) -> Tensor&);

WICK_DOC("A tensor filled with `fill_value`, whose kind (bool, integer or floating) sets the default dtype.");
WICK_FUNCTION(full, "", (IntArrayRef size, const Scalar& fill_value, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(full_out, ".out", (Tensor& out, IntArrayRef size, const Scalar& fill_value) -> Tensor&);

WICK_DOC("A tensor like `self`, filled with `fill_value`.");
WICK_FUNCTION(full_like, "",
              (const Tensor& self, const Scalar& fill_value, TensorOptions options = {},
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);
WICK_FUNCTION(full_like_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& fill_value,
               optional<MemoryFormat> memory_format = nullopt) -> Tensor&);

WICK_DOC("Sets every element to a number or to the value of a 0-dim tensor.");
WICK_FUNCTION(fill, ".Scalar", (const Tensor& self, const Scalar& value) -> Tensor);
WICK_FUNCTION(fill, ".Tensor", (const Tensor& self, const Tensor& value) -> Tensor);
WICK_FUNCTION(fill_, ".Scalar", (const Tensor& self, const Scalar& value) -> Tensor&);
WICK_FUNCTION(fill_, ".Tensor", (const Tensor& self, const Tensor& value) -> Tensor&);

WICK_DOC("A 0-dim tensor.");
WICK_FUNCTION(scalar_tensor, "", (const Scalar& s, TensorOptions options = {}) -> Tensor);

WICK_DOC("A matrix with ones on its diagonal.");
WICK_FUNCTION(eye, "", (int64_t n, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(eye, ".m", (int64_t n, int64_t m, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(eye_out, ".out", (Tensor& out, int64_t n) -> Tensor&);
WICK_FUNCTION(eye_out, ".m_out", (Tensor& out, int64_t n, int64_t m) -> Tensor&);

WICK_DOC("start, start + step, ... up to but without `end`. It is int64 if all three are integers.");
WICK_FUNCTION(arange, "", (const Scalar& end, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(arange, ".start", (const Scalar& start, const Scalar& end, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(arange, ".start_step",
              (const Scalar& start, const Scalar& end, const Scalar& step WICK_DEFAULT(1), TensorOptions options = {})
                  -> Tensor);
WICK_FUNCTION(arange_out, ".out", (Tensor& out, const Scalar& end) -> Tensor&);
WICK_FUNCTION(arange_out, ".start_out",
              (Tensor& out, const Scalar& start, const Scalar& end, const Scalar& step WICK_DEFAULT(1)) -> Tensor&);

WICK_DOC("`steps` evenly spaced values from `start` to `end`, both included.");
WICK_FUNCTION(linspace, "",
              (const Scalar& start, const Scalar& end, int64_t steps, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(linspace, ".Tensor_Tensor",
              (const Tensor& start, const Tensor& end, int64_t steps, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(linspace, ".Tensor_Scalar",
              (const Tensor& start, const Scalar& end, int64_t steps, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(linspace, ".Scalar_Tensor",
              (const Scalar& start, const Tensor& end, int64_t steps, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(linspace_out, ".out", (Tensor& out, const Scalar& start, const Scalar& end, int64_t steps) -> Tensor&);

// These take C++ objects that no boxed value holds, so they have no row in the function table.

/// A copy of a number, of nested brace lists of numbers, or of a vector. Integers give int64.
WICK_API Tensor tensor(const detail::TensorLiteral& values, TensorOptions options = {});

/// Views memory that the caller owns and keeps alive, or that `deleter` frees when the last view is gone.
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {});
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, std::function<void(void*)> deleter,
                          TensorOptions options = {});
WICK_API Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, std::function<void(void*)> deleter,
                          TensorOptions options = {});

WICK_DOC("`base` to the power of each value of `linspace`.");
WICK_FUNCTION(logspace, "",
              (const Scalar& start, const Scalar& end, int64_t steps, double base = 10, TensorOptions options = {})
                  -> Tensor);
WICK_FUNCTION(logspace_out, ".out",
              (Tensor& out, const Scalar& start, const Scalar& end, int64_t steps, double base = 10) -> Tensor&);
WICK_FUNCTION(logspace, ".Tensor_Tensor",
              (const Tensor& start, const Tensor& end, int64_t steps, double base = 10, TensorOptions options = {})
                  -> Tensor);
WICK_FUNCTION(logspace_out, ".Tensor_Tensor_out",
              (Tensor& out, const Tensor& start, const Tensor& end, int64_t steps, double base = 10) -> Tensor&);
WICK_FUNCTION(logspace, ".Tensor_Scalar",
              (const Tensor& start, const Scalar& end, int64_t steps, double base = 10, TensorOptions options = {})
                  -> Tensor);
WICK_FUNCTION(logspace_out, ".Tensor_Scalar_out",
              (Tensor& out, const Tensor& start, const Scalar& end, int64_t steps, double base = 10) -> Tensor&);
WICK_FUNCTION(logspace, ".Scalar_Tensor",
              (const Scalar& start, const Tensor& end, int64_t steps, double base = 10, TensorOptions options = {})
                  -> Tensor);
WICK_FUNCTION(logspace_out, ".Scalar_Tensor_out",
              (Tensor& out, const Scalar& start, const Tensor& end, int64_t steps, double base = 10) -> Tensor&);

WICK_DOC("`arange` that includes `end`, and has the default floating dtype.");
WICK_FUNCTION(range, ".step",
              (const Scalar& start, const Scalar& end, const Scalar& step = 1, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(range_out, ".out",
              (Tensor& out, const Scalar& start, const Scalar& end, const Scalar& step WICK_DEFAULT(1)) -> Tensor&);
WICK_FUNCTION(range, "", (const Scalar& start, const Scalar& end, TensorOptions options = {}) -> Tensor);

WICK_DOC("The rows and the columns of the elements that `tril` keeps, as [2, count].");
WICK_FUNCTION(tril_indices, "",
              (int64_t row, int64_t col, int64_t offset = 0, TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(tril_indices_out, ".out", (Tensor& out, int64_t row, int64_t col, int64_t offset = 0) -> Tensor&);

WICK_DOC("The rows and the columns of the elements that `triu` keeps, as [2, count].");
WICK_FUNCTION(triu_indices, "",
              (int64_t row, int64_t col, int64_t offset = 0, TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(triu_indices_out, ".out", (Tensor& out, int64_t row, int64_t col, int64_t offset = 0) -> Tensor&);

WICK_DOC(
    "A vector of the first `size` elements of a file, which is mapped into memory. If `shared`, writes reach the file, "
    "which is created or lengthened if need be.");
WICK_FUNCTION(from_file, "",
              (std::string_view filename, optional<bool> shared = nullopt, optional<int64_t> size = 0,
               TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(from_file_out, ".out",
              (Tensor& out, std::string_view filename, optional<bool> shared = nullopt, optional<int64_t> size = 0)
                  -> Tensor&);

}  // namespace wick

namespace wick::ops {

WICK_PRIMITIVE(empty, Op<Tensor(const TensorSpec& spec, Device device)>);

WICK_PRIMITIVE(fill, Op<Tensor(const TensorSpec& spec, Device device, const Scalar& value)>);

/// Element i is start + i * step: in int64 if both are integers, and otherwise in float64.
WICK_PRIMITIVE(arange,
               Op<Tensor(int64_t count, ScalarType dtype, Device device, const Scalar& start, const Scalar& step)>);

/// Computed in float64. The first half counts up from `start` and the second down from `end`, so that both ends are
/// exact.
WICK_PRIMITIVE(linspace, Op<Tensor(int64_t count, ScalarType dtype, Device device, double start, double end)>);

}  // namespace wick::ops
