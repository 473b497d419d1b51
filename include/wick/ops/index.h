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

WICK_DOC("The elements at positions in the flattened tensor. A negative position counts from the end.");
WICK_FUNCTION(take, "", (const Tensor& self, const Tensor& index) -> Tensor);
WICK_FUNCTION(take_out, ".out", (Tensor& out, const Tensor& self, const Tensor& index) -> Tensor&);

WICK_DOC("`self`, with `source` written or added to the elements that `take` would read.");
WICK_FUNCTION(put, "",
              (const Tensor& self, const Tensor& index, const Tensor& source, bool accumulate = false) -> Tensor);
WICK_FUNCTION(put_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& index, const Tensor& source, bool accumulate = false)
                  -> Tensor&);

WICK_DOC(
    "`gather` with operands that are broadcast in the other dimensions, or without `dim` flattened. A negative index "
    "counts from the end.");
WICK_FUNCTION(take_along_dim, "",
              (const Tensor& self, const Tensor& indices, optional<int64_t> dim = nullopt) -> Tensor);
WICK_FUNCTION(take_along_dim_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& indices, optional<int64_t> dim = nullopt) -> Tensor&);

WICK_DOC("`self`, with a number or a 0-dim tensor at the positions of one dimension that the vector `index` lists.");
WICK_FUNCTION(index_fill, ".int_Scalar",
              (const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) -> Tensor);
WICK_FUNCTION(index_fill_out, ".int_Scalar_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) -> Tensor&);
WICK_FUNCTION(index_fill, ".int_Tensor",
              (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) -> Tensor);
WICK_FUNCTION(index_fill_out, ".int_Tensor_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) -> Tensor&);

WICK_DOC("`self`, with the first elements of `source`, in order, where the bool `mask` holds.");
WICK_FUNCTION(masked_scatter, "", (const Tensor& self, const Tensor& mask, const Tensor& source) -> Tensor);
WICK_FUNCTION(masked_scatter_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& source) -> Tensor&);

WICK_DOC("`self`, with `src` in the part that `select` would view.");
WICK_FUNCTION(select_scatter, "", (const Tensor& self, const Tensor& src, int64_t dim, int64_t index) -> Tensor);
WICK_FUNCTION(select_scatter_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& src, int64_t dim, int64_t index) -> Tensor&);

WICK_DOC("`self`, with `src` in the part that `slice` would view.");
WICK_FUNCTION(slice_scatter, "",
              (const Tensor& self, const Tensor& src, int64_t dim = 0, optional<int64_t> start = nullopt,
               optional<int64_t> end = nullopt, int64_t step = 1) -> Tensor);
WICK_FUNCTION(slice_scatter_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& src, int64_t dim = 0, optional<int64_t> start = nullopt,
               optional<int64_t> end = nullopt, int64_t step = 1) -> Tensor&);

WICK_DOC("`self`, with `src` in the part that `diagonal` would view.");
WICK_FUNCTION(diagonal_scatter, "",
              (const Tensor& self, const Tensor& src, int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1)
                  -> Tensor);
WICK_FUNCTION(diagonal_scatter_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& src, int64_t offset = 0, int64_t dim1 = 0,
               int64_t dim2 = 1) -> Tensor&);

WICK_DOC("`self`, with `src` in the part that `as_strided` would view.");
WICK_FUNCTION(as_strided_scatter, "",
              (const Tensor& self, const Tensor& src, IntArrayRef size, IntArrayRef stride,
               optional<int64_t> storage_offset = nullopt) -> Tensor);
WICK_FUNCTION(as_strided_scatter_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& src, IntArrayRef size, IntArrayRef stride,
               optional<int64_t> storage_offset = nullopt) -> Tensor&);

WICK_DOC("Another name for `nonzero`.");
WICK_FUNCTION(argwhere, "", (const Tensor& self) -> Tensor);

WICK_DOC("`where` with one argument.");
WICK_FUNCTION(nonzero_numpy, "", (const Tensor& self) -> std::vector<Tensor>);

WICK_DOC("The first `size` rows of `nonzero`, and rows of `fill_value` if there are too few.");
WICK_FUNCTION(nonzero_static, "", (const Tensor& self, int64_t size, int64_t fill_value = -1) -> Tensor);
WICK_FUNCTION(nonzero_static_out, ".out",
              (Tensor& out, const Tensor& self, int64_t size, int64_t fill_value = -1) -> Tensor&);

WICK_DOC(
    "`scatter`, in which the values that meet are combined by \"sum\", \"prod\", \"mean\", \"amax\" or \"amin\". "
    "Without `include_self`, an element that receives values forgets its own.");
WICK_FUNCTION(scatter_reduce, ".two",
              (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce,
               bool include_self = true) -> Tensor);
WICK_FUNCTION(scatter_reduce_out, ".two_out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
               std::string_view reduce, bool include_self = true) -> Tensor&);

WICK_DOC("`index_add`, in which the slices that meet are combined as by `scatter_reduce`.");
WICK_FUNCTION(index_reduce, "",
              (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, std::string_view reduce,
               bool include_self = true) -> Tensor);
WICK_FUNCTION(index_reduce_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
               std::string_view reduce, bool include_self = true) -> Tensor&);

WICK_DOC(
    "The \"sum\", \"prod\", \"mean\", \"max\" or \"min\" of consecutive segments along `axis`, starting from "
    "`initial`. Their `lengths`, or the `offsets` of their edges, have the dimensions of `data` up to `axis`.");
WICK_FUNCTION(segment_reduce, "",
              (const Tensor& data, std::string_view reduce, const optional<Tensor>& lengths = nullopt,
               const optional<Tensor>& indices = nullopt, const optional<Tensor>& offsets = nullopt, int64_t axis = 0,
               bool unsafe = false, const optional<Scalar>& initial = nullopt) -> Tensor);
WICK_FUNCTION(segment_reduce_out, ".out",
              (Tensor& out, const Tensor& data, std::string_view reduce, const optional<Tensor>& lengths = nullopt,
               const optional<Tensor>& indices = nullopt, const optional<Tensor>& offsets = nullopt, int64_t axis = 0,
               bool unsafe = false, const optional<Scalar>& initial = nullopt) -> Tensor&);

}  // namespace wick

namespace wick::ops {

// Indices are int64 or int32, and `dim` is not negative. A kernel throws if an index is out of range, before it writes.
// Values have the dtype of `self`. An update in place touches no element but those that it names, so that threads may
// update different parts of one tensor.

/// How a value is combined with the element that it goes to. If several are assigned to one element, any of them may
/// win.
enum class Put : int8_t { Assign, Add, Multiply, Max, Min };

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

/// `scatter` with `Multiply`, `Max` or `Min`, which also has a derivative. Without `include_self`, an element that
/// receives values forgets its own.
WICK_PRIMITIVE(
    scatter_reduce,
    Op<Tensor(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values, Put put, bool include_self)>);

}  // namespace wick::ops
