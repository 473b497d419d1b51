#pragma once

#include <wick/core/list.h>
#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Indexing",
            "An index tensor is int64 or int32, and an index out of range throws. Only `index` and `index_put` count a "
            "negative index from the end.");

WICK_DOC(
    "Python's `self[a, b, ...]` for index tensors and masks, with `nullopt` for a dimension that is kept whole. "
    "`Tensor::index` also takes integers and slices.");
WICK_FUNCTION(index, ".Tensor", (const Tensor& self, const List<optional<Tensor>>& indices) -> Tensor);
WICK_FUNCTION(index_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const List<optional<Tensor>>& indices) -> Tensor&);

WICK_DOC("Writes `values`, which are broadcast, to the elements that `index` would read, or adds them.");
WICK_FUNCTION(index_put, "",
              (const Tensor& self, const List<optional<Tensor>>& indices, const Tensor& values, bool accumulate = false)
                  -> Tensor);
WICK_FUNCTION(index_put_, "",
              (const Tensor& self, const List<optional<Tensor>>& indices, const Tensor& values, bool accumulate = false)
                  -> Tensor&);
WICK_FUNCTION(index_put_out, ".out",
              (Tensor& out, const Tensor& self, const List<optional<Tensor>>& indices, const Tensor& values,
               bool accumulate = false) -> Tensor&);

WICK_DOC("The slices at the positions of one dimension that the vector `index` lists.");
WICK_FUNCTION(index_select, "", (const Tensor& self, int64_t dim, const Tensor& index) -> Tensor);
WICK_FUNCTION(index_select_out, ".out", (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index) -> Tensor&);

WICK_DOC("`self`, with alpha * source added at the positions of one dimension that the vector `index` lists.");
WICK_FUNCTION(index_add, "",
              (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha = 1)
                  -> Tensor);
WICK_FUNCTION(index_add_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
               const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("`self`, with `source` at the positions of one dimension that the vector `index` lists.");
WICK_FUNCTION(index_copy, "", (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) -> Tensor);
WICK_FUNCTION(index_copy_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) -> Tensor&);

WICK_DOC("The rows of `weight` that `indices` name. Row `padding_idx` gets no gradient. The gradient is always dense.");
WICK_FUNCTION(embedding, "",
              (const Tensor& weight, const Tensor& indices, int64_t padding_idx = -1, bool scale_grad_by_freq = false,
               bool sparse = false) -> Tensor);
WICK_FUNCTION(embedding_out, ".out",
              (Tensor& out, const Tensor& weight, const Tensor& indices, int64_t padding_idx = -1,
               bool scale_grad_by_freq = false, bool sparse = false) -> Tensor&);

WICK_DOC("For a `dim` of 1, result[i][j][k] = self[i][index[i][j][k]][k]. The gradient is always dense.");
WICK_FUNCTION(gather, "", (const Tensor& self, int64_t dim, const Tensor& index, bool sparse_grad = false) -> Tensor);
WICK_FUNCTION(gather_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, bool sparse_grad = false) -> Tensor&);

WICK_DOC(
    "`self`, with the source written to the elements that `gather` would read. `reduce` may be \"add\" or "
    "\"multiply\".");
WICK_FUNCTION(scatter, ".src", (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) -> Tensor);
WICK_FUNCTION(scatter, ".reduce",
              (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce)
                  -> Tensor);
WICK_FUNCTION(scatter, ".value", (const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) -> Tensor);
WICK_FUNCTION(scatter, ".value_reduce",
              (const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value, std::string_view reduce)
                  -> Tensor);
WICK_FUNCTION(scatter_out, ".src_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) -> Tensor&);
WICK_FUNCTION(scatter_out, ".reduce_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
               std::string_view reduce) -> Tensor&);
WICK_FUNCTION(scatter_out, ".value_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) -> Tensor&);
WICK_FUNCTION(scatter_out, ".value_reduce_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
               std::string_view reduce) -> Tensor&);

WICK_DOC("`scatter` with \"add\".");
WICK_FUNCTION(scatter_add, "", (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) -> Tensor);
WICK_FUNCTION(scatter_add_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) -> Tensor&);

WICK_DOC(
    "For each class in `self`, a row of zeros with a one at that class. By default the largest class is the last.");
WICK_FUNCTION(one_hot, "", (const Tensor& self, int64_t num_classes = -1) -> Tensor);

WICK_DOC("How often each of 0, 1, 2, ... occurs in a vector, or the sum of its weights.");
WICK_FUNCTION(bincount, "",
              (const Tensor& self, const optional<Tensor>& weights = nullopt, int64_t minlength = 0) -> Tensor);
WICK_FUNCTION(bincount_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Tensor>& weights = nullopt, int64_t minlength = 0)
                  -> Tensor&);

WICK_DOC("`self`, with a number or a 0-dim tensor where the bool `mask` holds.");
WICK_FUNCTION(masked_fill, ".Scalar", (const Tensor& self, const Tensor& mask, const Scalar& value) -> Tensor);
WICK_FUNCTION(masked_fill, ".Tensor", (const Tensor& self, const Tensor& mask, const Tensor& value) -> Tensor);
WICK_FUNCTION(masked_fill_out, ".Scalar_out",
              (Tensor& out, const Tensor& self, const Tensor& mask, const Scalar& value) -> Tensor&);
WICK_FUNCTION(masked_fill_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& value) -> Tensor&);

WICK_DOC("A vector of the elements where the bool `mask` holds.");
WICK_FUNCTION(masked_select, "", (const Tensor& self, const Tensor& mask) -> Tensor);
WICK_FUNCTION(masked_select_out, ".out", (Tensor& out, const Tensor& self, const Tensor& mask) -> Tensor&);

WICK_DOC("The indices of the non-zero elements, one to a row.");
WICK_FUNCTION(nonzero, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(nonzero_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("With one argument, the indices of the non-zero elements, as one vector for each dimension.");
WICK_FUNCTION(where, "", (const Tensor& condition) -> std::vector<Tensor>);

}  // namespace wick

namespace wick::ops {

// Indices are int64 or int32, and `dim` is not negative. A kernel throws if an index is out of range, before it writes.
// Values have the dtype of `self`. An update in place touches no element but those that it names, so that threads may
// update different parts of one tensor.

/// How a value is combined with the element that it goes to. If several are assigned to one element, any of them may
/// win.
enum class Put : int8_t { Assign, Add, Multiply };

/// `index` has the rank of `self`, and is no larger outside `dim`.
WICK_PRIMITIVE(gather, Op<Tensor(const Tensor& self, int64_t dim, const Tensor& index)>);

/// A copy of `self` with `values`, which have the sizes of `index`, put at the positions that `gather` would read.
WICK_PRIMITIVE(scatter,
               Op<Tensor(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values, Put put)>);

/// Advanced indexing. The `indices` are broadcast together and index consecutive dimensions from `dim` on, which their
/// common sizes replace in the result. If `wraps` is true, a negative index counts from the end.
WICK_PRIMITIVE(index, Op<Tensor(const Tensor& self, int64_t dim, TensorList indices, bool wraps)>);

/// A copy of `self` with `values`, which are broadcast, put at the positions that `index` would read.
WICK_PRIMITIVE(
    index_put,
    Op<Tensor(const Tensor& self, int64_t dim, TensorList indices, bool wraps, const Tensor& values, Put put)>);

/// A copy of `self` with the 0-dim `value` wherever the bool `mask`, which is broadcast, is true.
WICK_PRIMITIVE(masked_fill, Op<Tensor(const Tensor& self, const Tensor& mask, const Tensor& value)>);

/// Indexes the rows of a matrix. The last two arguments affect only the gradient.
WICK_PRIMITIVE(embedding,
               Op<Tensor(const Tensor& weight, const Tensor& indices, int64_t padding_idx, bool scale_grad_by_freq)>);

/// The row-major positions of the first `count` true elements of a bool tensor. If it has fewer, the rest are -1.
WICK_PRIMITIVE(true_positions, Op<Tensor(const Tensor& mask, int64_t count)>);

}  // namespace wick::ops
