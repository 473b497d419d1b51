#include <wick/ops/aliases.h>

#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {

WICK_ALIAS(absolute, abs, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(negative, neg, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(fix, trunc, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arccos, acos, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arcsin, asin, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arctan, atan, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arccosh, acosh, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arcsinh, asinh, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arctanh, atanh, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(arctan2, atan2, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(clip, clamp, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT),
           (const Tensor& self, const optional<Scalar>& min, const optional<Scalar>& max)->Tensor);
WICK_ALIAS(clip, clamp, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT),
           (const Tensor& self, const optional<Tensor>& min, const optional<Tensor>& max)->Tensor);

WICK_ALIAS(subtract, sub, (METHOD, IN_PLACE_METHOD, OUT),
           (const Tensor& self, const Tensor& other, const Scalar& alpha)->Tensor);
WICK_ALIAS(subtract, sub, (METHOD, IN_PLACE_METHOD),
           (const Tensor& self, const Scalar& other, const Scalar& alpha)->Tensor);
WICK_ALIAS(multiply, mul, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(multiply, mul, (METHOD, IN_PLACE_METHOD), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(divide, div, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(divide, div, (METHOD, IN_PLACE_METHOD), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(divide, div, (METHOD, IN_PLACE_METHOD, OUT),
           (const Tensor& self, const Tensor& other, optional<std::string_view> rounding_mode)->Tensor);
WICK_ALIAS(divide, div, (METHOD, IN_PLACE_METHOD),
           (const Tensor& self, const Scalar& other, optional<std::string_view> rounding_mode)->Tensor);
WICK_ALIAS(true_divide, div, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(true_divide, div, (METHOD, IN_PLACE_METHOD), (const Tensor& self, const Scalar& other)->Tensor);

WICK_ALIAS(greater, gt, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(greater, gt, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(greater_equal, ge, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(greater_equal, ge, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(less, lt, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(less, lt, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(less_equal, le, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(less_equal, le, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(not_equal, ne, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(not_equal, ne, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor);

WICK_ALIAS(concat, cat, (OUT), (TensorList tensors, int64_t dim)->Tensor);
WICK_ALIAS(concatenate, cat, (OUT), (TensorList tensors, int64_t dim)->Tensor);
WICK_ALIAS(row_stack, vstack, (OUT), (TensorList tensors)->Tensor);
WICK_ALIAS(moveaxis, movedim, (METHOD), (const Tensor& self, IntArrayRef source, IntArrayRef destination)->Tensor);
WICK_ALIAS(moveaxis, movedim, (METHOD), (const Tensor& self, int64_t source, int64_t destination)->Tensor);
WICK_ALIAS(swapaxes, transpose, (METHOD, IN_PLACE_METHOD), (const Tensor& self, int64_t axis0, int64_t axis1)->Tensor);
WICK_ALIAS(swapdims, transpose, (METHOD, IN_PLACE_METHOD), (const Tensor& self, int64_t dim0, int64_t dim1)->Tensor);
WICK_ALIAS(unsafe_chunk, chunk, (METHOD), (const Tensor& self, int64_t chunks, int64_t dim)->std::vector<Tensor>);
WICK_ALIAS(unsafe_split, split, (METHOD), (const Tensor& self, int64_t split_size, int64_t dim)->std::vector<Tensor>);
WICK_ALIAS(unsafe_split_with_sizes, split_with_sizes, (METHOD),
           (const Tensor& self, IntArrayRef split_sizes, int64_t dim)->std::vector<Tensor>);
WICK_ALIAS(ger, outer, (METHOD, OUT), (const Tensor& self, const Tensor& vec2)->Tensor);
WICK_ALIAS(linalg_matmul, matmul, (OUT), (const Tensor& self, const Tensor& other)->Tensor);

WICK_COMPOSITE_FORMS(positive, (METHOD), (const Tensor& self)->Tensor) {
  rules::numeric(self);
  return self;
}

}  // namespace wick
