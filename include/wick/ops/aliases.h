#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Other names", "Most are NumPy's.");

WICK_DOC("Another name for `abs`.");
WICK_FUNCTION(absolute, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(absolute_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `neg`.");
WICK_FUNCTION(negative, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(negative_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(negative_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `trunc`.");
WICK_FUNCTION(fix, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(fix_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(fix_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `acos`.");
WICK_FUNCTION(arccos, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(arccos_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(arccos_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `asin`.");
WICK_FUNCTION(arcsin, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(arcsin_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(arcsin_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `atan`.");
WICK_FUNCTION(arctan, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(arctan_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(arctan_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `acosh`.");
WICK_FUNCTION(arccosh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(arccosh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(arccosh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `asinh`.");
WICK_FUNCTION(arcsinh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(arcsinh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(arcsinh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `atanh`.");
WICK_FUNCTION(arctanh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(arctanh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(arctanh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `atan2`.");
WICK_FUNCTION(arctan2, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(arctan2_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `clamp`.");
WICK_FUNCTION(clip, "",
              (const Tensor& self, const optional<Scalar>& min WICK_DEFAULT(nullopt),
               const optional<Scalar>& max = nullopt) -> Tensor);
WICK_FUNCTION(clip_, "",
              (const Tensor& self, const optional<Scalar>& min WICK_DEFAULT(nullopt),
               const optional<Scalar>& max = nullopt) -> Tensor&);
WICK_FUNCTION(clip_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& min WICK_DEFAULT(nullopt),
               const optional<Scalar>& max = nullopt) -> Tensor&);
WICK_FUNCTION(clip, ".Tensor",
              (const Tensor& self, const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt)
                  -> Tensor);
WICK_FUNCTION(clip_, ".Tensor",
              (const Tensor& self, const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt)
                  -> Tensor&);
WICK_FUNCTION(clip_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const optional<Tensor>& min = nullopt,
               const optional<Tensor>& max = nullopt) -> Tensor&);

WICK_DOC("Another name for `sub`.");
WICK_FUNCTION(subtract, ".Tensor", (const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(subtract_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor&);
WICK_FUNCTION(subtract, ".Scalar", (const Tensor& self, const Scalar& other, const Scalar& alpha = 1) -> Tensor);

WICK_DOC("Another name for `mul`.");
WICK_FUNCTION(multiply, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(multiply_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(multiply, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);

WICK_DOC("Another name for `div`.");
WICK_FUNCTION(divide, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(divide_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(divide, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(divide, ".Tensor_mode",
              (const Tensor& self, const Tensor& other, optional<std::string_view> rounding_mode) -> Tensor);
WICK_FUNCTION(divide_out, ".out_mode",
              (Tensor& out, const Tensor& self, const Tensor& other, optional<std::string_view> rounding_mode)
                  -> Tensor&);
WICK_FUNCTION(divide, ".Scalar_mode",
              (const Tensor& self, const Scalar& other, optional<std::string_view> rounding_mode) -> Tensor);

WICK_DOC("Another name for `div`.");
WICK_FUNCTION(true_divide, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(true_divide_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(true_divide, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);

WICK_DOC("Another name for `gt`.");
WICK_FUNCTION(greater, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(greater_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(greater, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(greater_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `ge`.");
WICK_FUNCTION(greater_equal, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(greater_equal_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(greater_equal, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(greater_equal_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `lt`.");
WICK_FUNCTION(less, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(less_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(less, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(less_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `le`.");
WICK_FUNCTION(less_equal, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(less_equal_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(less_equal, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(less_equal_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `ne`.");
WICK_FUNCTION(not_equal, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(not_equal_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(not_equal, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(not_equal_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `cat`.");
WICK_FUNCTION(concat, "", (TensorList tensors, int64_t dim = 0) -> Tensor);
WICK_FUNCTION(concat_out, ".out", (Tensor& out, TensorList tensors, int64_t dim = 0) -> Tensor&);

WICK_DOC("Another name for `cat`.");
WICK_FUNCTION(concatenate, "", (TensorList tensors, int64_t dim = 0) -> Tensor);
WICK_FUNCTION(concatenate_out, ".out", (Tensor& out, TensorList tensors, int64_t dim = 0) -> Tensor&);

WICK_DOC("Another name for `vstack`.");
WICK_FUNCTION(row_stack, "", (TensorList tensors) -> Tensor);
WICK_FUNCTION(row_stack_out, ".out", (Tensor& out, TensorList tensors) -> Tensor&);

WICK_DOC("Another name for `movedim`.");
WICK_FUNCTION(moveaxis, ".intlist", (const Tensor& self, IntArrayRef source, IntArrayRef destination) -> Tensor);
WICK_FUNCTION(moveaxis, ".int", (const Tensor& self, int64_t source, int64_t destination) -> Tensor);

WICK_DOC("Another name for `transpose`.");
WICK_FUNCTION(swapaxes, "", (const Tensor& self, int64_t axis0, int64_t axis1) -> Tensor);

WICK_DOC("Another name for `transpose`.");
WICK_FUNCTION(swapdims, "", (const Tensor& self, int64_t dim0, int64_t dim1) -> Tensor);

WICK_DOC("Another name for `chunk`.");
WICK_FUNCTION(unsafe_chunk, "", (const Tensor& self, int64_t chunks, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("Another name for `split`.");
WICK_FUNCTION(unsafe_split, ".Tensor",
              (const Tensor& self, int64_t split_size, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("Another name for `split_with_sizes`.");
WICK_FUNCTION(unsafe_split_with_sizes, "",
              (const Tensor& self, IntArrayRef split_sizes, int64_t dim = 0) -> std::vector<Tensor>);

WICK_DOC("Another name for `outer`.");
WICK_FUNCTION(ger, "", (const Tensor& self, const Tensor& vec2) -> Tensor);
WICK_FUNCTION(ger_out, ".out", (Tensor& out, const Tensor& self, const Tensor& vec2) -> Tensor&);

WICK_DOC("Another name for `matmul`.");
WICK_FUNCTION(linalg_matmul, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(linalg_matmul_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The tensor itself, which must not be bool.");
WICK_FUNCTION(positive, "", (const Tensor& self) -> Tensor);

}  // namespace wick
