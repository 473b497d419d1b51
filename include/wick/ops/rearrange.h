#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Rearranging", "These copy a tensor's elements to other places.");

WICK_DOC("Tiles the tensor as often along each dimension as `repeats` says, which may add leading dimensions.");
WICK_FUNCTION(repeat_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef repeats) -> Tensor&);

WICK_DOC(
    "Repeats each position of a dimension, or of the flattened tensor, as often as `repeats` says. Without `self` it "
    "repeats 0, 1, 2 and so on. `output_size`, if given, must be the resulting length.");
WICK_FUNCTION(repeat_interleave, ".self_int",
              (const Tensor& self, int64_t repeats, optional<int64_t> dim = nullopt,
               optional<int64_t> output_size = nullopt) -> Tensor);
WICK_FUNCTION(repeat_interleave, ".self_Tensor",
              (const Tensor& self, const Tensor& repeats, optional<int64_t> dim = nullopt,
               optional<int64_t> output_size = nullopt) -> Tensor);
WICK_FUNCTION(repeat_interleave, ".Tensor", (const Tensor& repeats, optional<int64_t> output_size = nullopt) -> Tensor);

WICK_DOC("Reverses the order of the elements along the given dimensions.");
WICK_FUNCTION(flip, "", (const Tensor& self, IntArrayRef dims) -> Tensor);
WICK_FUNCTION(flip_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef dims) -> Tensor&);

WICK_DOC(
    "Moves the elements along dimensions, or along the flattened tensor. Those that leave one end enter the other.");
WICK_FUNCTION(roll, "", (const Tensor& self, IntArrayRef shifts, IntArrayRef dims = {}) -> Tensor);
WICK_FUNCTION(roll_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef shifts, IntArrayRef dims = {}) -> Tensor&);

WICK_DOC("Zeroes what lies above a diagonal of each matrix. A positive `diagonal` lies above the main one.");
WICK_FUNCTION(tril, "", (const Tensor& self, int64_t diagonal = 0) -> Tensor);
WICK_FUNCTION(tril_out, ".out", (Tensor& out, const Tensor& self, int64_t diagonal = 0) -> Tensor&);

WICK_DOC("Zeroes what lies below a diagonal of each matrix. A positive `diagonal` lies above the main one.");
WICK_FUNCTION(triu, "", (const Tensor& self, int64_t diagonal = 0) -> Tensor);
WICK_FUNCTION(triu_out, ".out", (Tensor& out, const Tensor& self, int64_t diagonal = 0) -> Tensor&);

WICK_DOC("A matrix with a vector on one diagonal, or that diagonal of a matrix.");
WICK_FUNCTION(diag, "", (const Tensor& self, int64_t diagonal = 0) -> Tensor);
WICK_FUNCTION(diag_out, ".out", (Tensor& out, const Tensor& self, int64_t diagonal = 0) -> Tensor&);

WICK_DOC(
    "Puts each vector along the last dimension on a diagonal of a square matrix of zeros. The rows and columns are "
    "`dim1` and `dim2` of the result, and a positive `offset` lies above the main diagonal.");
WICK_FUNCTION(diag_embed, "", (const Tensor& self, int64_t offset = 0, int64_t dim1 = -2, int64_t dim2 = -1) -> Tensor);
WICK_FUNCTION(diag_embed_out, ".out",
              (Tensor& out, const Tensor& self, int64_t offset = 0, int64_t dim1 = -2, int64_t dim2 = -1) -> Tensor&);

WICK_DOC(
    "Extends dimensions with `value`. `pad` is {before, after} for the last one, then for the one before, and so on. A "
    "negative amount cuts.");
WICK_FUNCTION(constant_pad_nd, "", (const Tensor& self, IntArrayRef pad, const Scalar& value = 0) -> Tensor);
WICK_FUNCTION(constant_pad_nd_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef pad, const Scalar& value = 0) -> Tensor&);

WICK_DOC(
    "Extends dimensions as `constant_pad_nd` does, in the `mode` \"constant\", \"reflect\", \"replicate\" or "
    "\"circular\".");
WICK_FUNCTION(pad, "",
              (const Tensor& self, IntArrayRef pad, std::string_view mode = "constant",
               optional<double> value = nullopt) -> Tensor);

WICK_DOC(
    "Each vector as a view of the grid that all of them span. `indexing` \"xy\" swaps the grid's first two "
    "dimensions.");
WICK_FUNCTION(meshgrid, "", (TensorList tensors) -> std::vector<Tensor>);
WICK_FUNCTION(meshgrid, ".indexing", (TensorList tensors, std::string_view indexing) -> std::vector<Tensor>);

WICK_DOC("A contiguous copy of `narrow`.");
WICK_FUNCTION(narrow_copy, "", (const Tensor& self, int64_t dim, int64_t start, int64_t length) -> Tensor);
WICK_FUNCTION(narrow_copy_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, int64_t start, int64_t length) -> Tensor&);

WICK_DOC("`repeat`, with 1 for each leading dimension that `dims` leaves out.");
WICK_FUNCTION(tile, "", (const Tensor& self, IntArrayRef dims) -> Tensor);

WICK_DOC("`flip` along the second dimension.");
WICK_FUNCTION(fliplr, "", (const Tensor& self) -> Tensor);

WICK_DOC("`flip` along the first dimension.");
WICK_FUNCTION(flipud, "", (const Tensor& self) -> Tensor);

WICK_DOC("Turns by `k` right angles, from the first of two dimensions toward the second.");
WICK_FUNCTION(rot90, "", (const Tensor& self, int64_t k = 1, IntArrayRef dims = {0, 1}) -> Tensor);
WICK_FUNCTION(rot90_out, ".out",
              (Tensor& out, const Tensor& self, int64_t k = 1, IntArrayRef dims = {0, 1}) -> Tensor&);

WICK_DOC("`diag` of the flattened tensor.");
WICK_FUNCTION(diagflat, "", (const Tensor& self, int64_t offset = 0) -> Tensor);

WICK_DOC("Every choice of one element from each vector, one to a row.");
WICK_FUNCTION(cartesian_prod, "", (TensorList tensors) -> Tensor);

WICK_DOC("Every choice of `r` elements of a vector, in their order, one to a row.");
WICK_FUNCTION(combinations, "", (const Tensor& self, int64_t r = 2, bool with_replacement = false) -> Tensor);

WICK_DOC("The powers 0 to `N` - 1 of each element, along a new last dimension.");
WICK_FUNCTION(linalg_vander, "", (const Tensor& x, optional<int64_t> N = nullopt) -> Tensor);

WICK_DOC("The powers of each element of a vector, one row each, from `N` - 1 down to 0 unless `increasing`.");
WICK_FUNCTION(vander, "", (const Tensor& x, optional<int64_t> N = nullopt, bool increasing = false) -> Tensor);

}  // namespace wick

namespace wick::ops {

/// `self` with the distinct `dims`, which are not negative, reversed. The result's dimensions lie in memory in the
/// order that those of `self` do.
WICK_PRIMITIVE(flip, Op<Tensor(const Tensor& self, IntArrayRef dims)>);

/// The matrices in `self`, with zeros except where column - row is from `lowest` to `highest`. Both of those are from
/// -rows to columns.
WICK_PRIMITIVE(band, Op<Tensor(const Tensor& self, int64_t lowest, int64_t highest)>);

/// The padding modes: reflect (without repeating the last element), replicate, circular, and zeros.
enum class PadMode : int8_t { Reflect, Replicate, Circular, Zeros };

/// Pads each dimension by its amounts in `before` and `after`. A negative amount removes elements, after the other end
/// has been padded. Unless the mode is `Replicate` or `Zeros`, no amount needs more than one reflection or repetition
/// of the dimension.
WICK_PRIMITIVE(
    pad, Op<Tensor(const Tensor& self, IntArrayRef before, IntArrayRef after, PadMode pad_mode, MemoryFormat format)>);

}  // namespace wick::ops
