#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Views", "A view shares its elements with `self`. A negative dimension or index counts from the end.");

WICK_DOC("The same elements in the same order with other sizes, one of which may be -1. It copies if no view will do.");
WICK_FUNCTION(reshape, "", (const Tensor& self, IntArrayRef shape) -> Tensor);

WICK_DOC("Merges the dimensions from `start_dim` to `end_dim`, as `reshape` would.");
WICK_FUNCTION(flatten, ".using_ints", (const Tensor& self, int64_t start_dim = 0, int64_t end_dim = -1) -> Tensor);

WICK_DOC("Splits a dimension into several, one of which may be -1.");
WICK_FUNCTION(unflatten, ".int", (const Tensor& self, int64_t dim, IntArrayRef sizes) -> Tensor);

WICK_DOC("Removes the dimensions of size 1, or those of them that are named.");
WICK_FUNCTION(squeeze, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(squeeze, ".dim", (const Tensor& self, int64_t dim) -> Tensor);
WICK_FUNCTION(squeeze, ".dims", (const Tensor& self, IntArrayRef dim) -> Tensor);

WICK_DOC("Inserts a dimension of size 1.");
WICK_FUNCTION(unsqueeze, "", (const Tensor& self, int64_t dim) -> Tensor);

WICK_DOC("Reorders the dimensions: the i-th of the result is `dims[i]` of `self`.");
WICK_FUNCTION(permute, "", (const Tensor& self, IntArrayRef dims) -> Tensor);

WICK_DOC("Swaps two dimensions.");
WICK_FUNCTION(transpose, ".int", (const Tensor& self, int64_t dim0, int64_t dim1) -> Tensor);

WICK_DOC("Transposes a matrix, and leaves a vector or a number as it is.");
WICK_FUNCTION(t, "", (const Tensor& self) -> Tensor);

WICK_DOC("Moves dimensions to new positions. The others keep their order.");
WICK_FUNCTION(movedim, ".int", (const Tensor& self, int64_t source, int64_t destination) -> Tensor);
WICK_FUNCTION(movedim, ".intlist", (const Tensor& self, IntArrayRef source, IntArrayRef destination) -> Tensor);

WICK_DOC("Another name for `expand`.");
WICK_FUNCTION(broadcast_to, "", (const Tensor& self, IntArrayRef size) -> Tensor);

WICK_DOC("`length` positions of a dimension, from `start` on.");
WICK_FUNCTION(narrow, "", (const Tensor& self, int64_t dim, int64_t start, int64_t length) -> Tensor);
WICK_FUNCTION(narrow, ".Tensor", (const Tensor& self, int64_t dim, const Tensor& start, int64_t length) -> Tensor);

WICK_DOC("Every `step`-th position of a dimension in [start, end). Bounds beyond the dimension are clamped.");
WICK_FUNCTION(slice, ".Tensor",
              (const Tensor& self, int64_t dim = 0, optional<int64_t> start = nullopt, optional<int64_t> end = nullopt,
               int64_t step = 1) -> Tensor);

WICK_DOC("One position of a dimension, which the result lacks.");
WICK_FUNCTION(select, ".int", (const Tensor& self, int64_t dim, int64_t index) -> Tensor);

WICK_DOC("Cuts a dimension into pieces of one size (the last may be shorter), or of the given sizes.");
WICK_FUNCTION(split, ".Tensor", (const Tensor& self, int64_t split_size, int64_t dim = 0) -> std::vector<Tensor>);
WICK_FUNCTION(split, ".sizes", (const Tensor& self, IntArrayRef split_size, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("Cuts a dimension into pieces of the given sizes.");
WICK_FUNCTION(split_with_sizes, "",
              (const Tensor& self, IntArrayRef split_sizes, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("Cuts a dimension into at most `chunks` pieces, all but the last of one size.");
WICK_FUNCTION(chunk, "", (const Tensor& self, int64_t chunks, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("`select` at every position of a dimension.");
WICK_FUNCTION(unbind, ".int", (const Tensor& self, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC(
    "Replaces two dimensions by their diagonal, which comes last. A positive `offset` lies above the main diagonal.");
WICK_FUNCTION(diagonal, "", (const Tensor& self, int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1) -> Tensor);

WICK_DOC(
    "Any view of the storage of `self`. The offset counts from the start of the storage, and defaults to that of "
    "`self`.");
WICK_FUNCTION(as_strided, "",
              (const Tensor& self, IntArrayRef size, IntArrayRef stride, optional<int64_t> storage_offset = nullopt)
                  -> Tensor);

WICK_DOC("The same elements, outside the autograd graph. `detach_` cuts `self` itself off from the graph.");
WICK_FUNCTION(detach, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(detach_, "", (const Tensor& self) -> Tensor&);

WICK_DOC("The number of elements.");
WICK_FUNCTION(numel, "", (const Tensor& self) -> int64_t);

WICK_DOC("The size of one dimension, or of all.");
WICK_FUNCTION(size, ".int", (const Tensor& self, int64_t dim) -> int64_t);

WICK_DOC("The distance in elements between neighbours along one dimension, or along each.");
WICK_FUNCTION(stride, ".int", (const Tensor& self, int64_t dim) -> int64_t);

WICK_DOC("The index of the tensor's device, which is -1 on the CPU.");
WICK_FUNCTION(get_device, "", (const Tensor& self) -> int64_t);

WICK_DOC("Whether the dtype is a floating one.");
WICK_FUNCTION(is_floating_point, "", (const Tensor& self) -> bool);

// C++ programs call these overloads as the methods `view`, `sizes` and `strides`.
namespace detail {

WICK_FUNCTION(view, ".dtype", (const Tensor& self, ScalarType dtype) -> Tensor);
WICK_FUNCTION(size, "", (const Tensor& self) -> IntArrayRef);
WICK_FUNCTION(stride, "", (const Tensor& self) -> IntArrayRef);

}  // namespace detail

WICK_DOC("A view of the whole tensor.");
WICK_FUNCTION(alias, "", (const Tensor& self) -> Tensor);

WICK_DOC("The elements as a contiguous vector, which is a view if they already lie so.");
WICK_FUNCTION(ravel, "", (const Tensor& self) -> Tensor);

WICK_DOC("`mH`.");
WICK_FUNCTION(adjoint, "", (const Tensor& self) -> Tensor);

WICK_DOC("Whether the dtype is a complex one.");
WICK_FUNCTION(is_complex, "", (const Tensor& self) -> bool);

WICK_DOC("Whether the dtype has negative values.");
WICK_FUNCTION(is_signed, "", (const Tensor& self) -> bool);

WICK_DOC("Whether the tensor's memory was allocated under `InferenceMode`.");
WICK_FUNCTION(is_inference, "", (const Tensor& self) -> bool);

WICK_DOC("Whether the only element is not zero.");
WICK_FUNCTION(is_nonzero, "", (const Tensor& self) -> bool);

WICK_DOC("`diagonal`, by default of the last two dimensions.");
WICK_FUNCTION(linalg_diagonal, "",
              (const Tensor& A, int64_t offset = 0, int64_t dim1 = -2, int64_t dim2 = -1) -> Tensor);

}  // namespace wick

namespace wick::ops {

// Views have no kernels. Their arguments are those of the public functions, negative dimensions included.

WICK_PRIMITIVE(view, Op<Tensor(const Tensor& self, IntArrayRef sizes)>);
WICK_PRIMITIVE(expand, Op<Tensor(const Tensor& self, IntArrayRef sizes)>);
WICK_PRIMITIVE(permute, Op<Tensor(const Tensor& self, IntArrayRef dims)>);
WICK_PRIMITIVE(squeeze, Op<Tensor(const Tensor& self, IntArrayRef dims)>);
WICK_PRIMITIVE(unsqueeze, Op<Tensor(const Tensor& self, int64_t dim)>);
WICK_PRIMITIVE(transpose, Op<Tensor(const Tensor& self, int64_t dim0, int64_t dim1)>);
WICK_PRIMITIVE(slice, Op<Tensor(const Tensor& self, int64_t dim, int64_t start, int64_t end, int64_t step)>);
WICK_PRIMITIVE(select, Op<Tensor(const Tensor& self, int64_t dim, int64_t index)>);
WICK_PRIMITIVE(diagonal, Op<Tensor(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2)>);
WICK_PRIMITIVE(unfold, Op<Tensor(const Tensor& self, int64_t dim, int64_t size, int64_t step)>);
WICK_PRIMITIVE(as_strided, Op<Tensor(const Tensor& self, IntArrayRef sizes, IntArrayRef strides, int64_t offset)>);
WICK_PRIMITIVE(detach, Op<Tensor(const Tensor& self)>);
WICK_PRIMITIVE(view_dtype, Op<Tensor(const Tensor& self, ScalarType dtype)>);

}  // namespace wick::ops
