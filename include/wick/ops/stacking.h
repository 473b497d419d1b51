#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Stacking and splitting", "The pieces of a split are views.");

WICK_DOC("A view with at least one dimension.");
WICK_FUNCTION(atleast_1d, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(atleast_1d, ".Sequence", (TensorList tensors) -> std::vector<Tensor>);

WICK_DOC("A view with at least two dimensions. A vector becomes a row.");
WICK_FUNCTION(atleast_2d, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(atleast_2d, ".Sequence", (TensorList tensors) -> std::vector<Tensor>);

WICK_DOC("`atleast_2d`, with a last dimension of size 1 if there are fewer than three.");
WICK_FUNCTION(atleast_3d, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(atleast_3d, ".Sequence", (TensorList tensors) -> std::vector<Tensor>);

WICK_DOC("Each tensor, expanded to the sizes that all of them broadcast to.");
WICK_FUNCTION(broadcast_tensors, "", (TensorList tensors) -> std::vector<Tensor>);

WICK_DOC("Joins along the second dimension, or vectors along their only one.");
WICK_FUNCTION(hstack, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(hstack_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC("Joins along the first dimension, with vectors as rows.");
WICK_FUNCTION(vstack, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(vstack_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC("Joins along the third dimension, after `atleast_3d`.");
WICK_FUNCTION(dstack, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(dstack_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC("Joins along the second dimension, with vectors as columns.");
WICK_FUNCTION(column_stack, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(column_stack_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC("A matrix with the given ones along its diagonal, and zeros elsewhere.");
WICK_FUNCTION(block_diag, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(block_diag_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC(
    "Stacks sequences [length, ...] as [longest, batch, ...], or with the batch first. A shorter one is padded on its "
    "\"right\" or its \"left\".");
WICK_FUNCTION(pad_sequence, "",
              (TensorList sequences, bool batch_first = false, double padding_value = 0,
               std::string_view padding_side = "right") -> Tensor);

WICK_DOC("Cuts a dimension into `sections` pieces, the longer ones first, or before each of some positions.");
WICK_FUNCTION(tensor_split, ".sections",
              (const Tensor& self, int64_t sections, int64_t dim = 0) -> std::vector<Tensor>);
WICK_FUNCTION(tensor_split, ".indices",
              (const Tensor& self, IntArrayRef indices, int64_t dim = 0) -> std::vector<Tensor>);
WICK_FUNCTION(tensor_split, ".tensor_indices_or_sections",
              (const Tensor& self, const Tensor& tensor_indices_or_sections, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("`tensor_split` along the second dimension, or a vector's only one. Sections must be equal.");
WICK_FUNCTION(hsplit, ".int", (const Tensor& self, int64_t sections) -> std::vector<Tensor>);
WICK_FUNCTION(hsplit, ".array", (const Tensor& self, IntArrayRef indices) -> std::vector<Tensor>);

WICK_DOC("`tensor_split` along the first of two or more dimensions. Sections must be equal.");
WICK_FUNCTION(vsplit, ".int", (const Tensor& self, int64_t sections) -> std::vector<Tensor>);
WICK_FUNCTION(vsplit, ".array", (const Tensor& self, IntArrayRef indices) -> std::vector<Tensor>);

WICK_DOC("`tensor_split` along the third dimension. Sections must be equal.");
WICK_FUNCTION(dsplit, ".int", (const Tensor& self, int64_t sections) -> std::vector<Tensor>);
WICK_FUNCTION(dsplit, ".array", (const Tensor& self, IntArrayRef indices) -> std::vector<Tensor>);

}  // namespace wick
