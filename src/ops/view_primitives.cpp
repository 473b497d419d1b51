#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/view.h>

#include "src/core/new_tensor.h"
#include "src/ops/pointwise_rules.h"
#include "src/ops/storage_gradient.h"
#include "src/ops/view_rules.h"

namespace wick {
namespace ops {
namespace {

template <auto kArithmetic, class... Arguments>
TensorSpec rule(const Tensor& self, Arguments... arguments) {
  return kArithmetic(self.spec(), arguments...);
}

TensorSpec as_strided_rule(const Tensor& self, IntArrayRef sizes, IntArrayRef strides, int64_t offset) {
  TensorSpec spec{sizes, strides, self.scalar_type(), offset};
  require(storage_bytes(spec) <= self.storage().nbytes(),
          "sizes {}, strides {} and offset {} reach past the storage's {} elements; make the view smaller", sizes,
          strides, offset, self.storage().nbytes() / elementSize(spec.dtype));
  return spec;
}

TensorSpec view_dtype_rule(const Tensor& self, ScalarType dtype) {
  TensorSpec spec = views::view_dtype(self.spec(), dtype);
  require(reinterpret_cast<uintptr_t>(self.storage().impl().data) % elementSize(dtype) == 0,
          "the memory that from_blob was given is not aligned for {}; clone the tensor first", dtype);
  return spec;
}

constexpr auto kReshapeBack =
    gradient("self", "grad, self", [](const Tensor& grad, const TensorSpec& self) { return grad.reshape(self.sizes); });

/// The gradient of `self`, given that of the part which `op` selects. It is zero outside that part.
template <class View, class... Arguments>
Tensor embed(const Tensor& grad, const TensorSpec& self, const View& op, Arguments... arguments) {
  Tensor whole = grad.new_zeros(self.sizes);
  op(whole, arguments...).copy_(grad);
  return whole;
}

}  // namespace

constinit decltype(view) view{"view(self, sizes)", rule<views::view>, Tags::View, kReshapeBack};
constinit decltype(squeeze) squeeze{"squeeze(self, dims)", rule<views::squeeze>, Tags::View, kReshapeBack};
constinit decltype(unsqueeze) unsqueeze{"unsqueeze(self, dim)", rule<views::unsqueeze>, Tags::View, kReshapeBack};
constinit decltype(expand) expand{"expand(self, sizes)", rule<views::expand>, Tags::View, same_gradient("self")};

constinit decltype(permute) permute{"permute(self, dims)", rule<views::permute>, Tags::View,
                                    gradient("self", "grad, dims", [](const Tensor& grad, IntArrayRef dims) {
                                      Dims inverse(dims.size(), 0);
                                      for (int64_t dim = 0; dim < grad.dim(); ++dim)
                                        inverse[wrap_dim(dims[dim], grad.dim())] = dim;
                                      return permute(grad, inverse);
                                    })};

constinit decltype(transpose) transpose{
    "transpose(self, dim0, dim1)", rule<views::transpose>, Tags::View,
    gradient("self", "grad, dim0, dim1",
             [](const Tensor& grad, int64_t dim0, int64_t dim1) { return transpose(grad, dim0, dim1); })};

constinit decltype(slice) slice{
    "slice(self, dim, start, end, step)", rule<views::slice>, Tags::View | Tags::Part,
    gradient("self", "grad, self, dim, start, end, step",
             [](const Tensor& grad, const TensorSpec& self, int64_t dim, int64_t start, int64_t end, int64_t step) {
               return embed(grad, self, slice, dim, start, end, step);
             })};

constinit decltype(select) select{"select(self, dim, index)", rule<views::select>, Tags::View | Tags::Part,
                                  gradient("self", "grad, self, dim, index",
                                           [](const Tensor& grad, const TensorSpec& self, int64_t dim, int64_t index) {
                                             return embed(grad, self, select, dim, index);
                                           })};

constinit decltype(diagonal) diagonal{
    "diagonal(self, offset, dim1, dim2)", rule<views::diagonal>, Tags::View | Tags::Part,
    gradient("self", "grad, self, offset, dim1, dim2",
             [](const Tensor& grad, const TensorSpec& self, int64_t offset, int64_t dim1, int64_t dim2) {
               return embed(grad, self, diagonal, offset, dim1, dim2);
             })};

constinit decltype(unfold) unfold{
    "unfold(self, dim, size, step)", rule<views::unfold>, Tags::View,
    gradient("self", "grad, self, dim, size, step",
             [](const Tensor& grad, const TensorSpec& self, int64_t dim, int64_t size, int64_t step) {
               const TensorSpec dense = TensorSpec::dense(self.sizes, self.dtype);
               return as_strided_backward(grad, dense, views::unfold(dense, dim, size, step));
             })};

constinit decltype(as_strided) as_strided{
    "as_strided(self, sizes, strides, offset)", as_strided_rule, Tags::View,
    gradient("self", "grad, self, result", [](const Tensor& grad, const TensorSpec& self, const TensorSpec& result) {
      return as_strided_backward(grad, self, result);
    })};

constinit decltype(detach) detach{"detach(self)", [](const Tensor& self) { return self.spec(); }, Tags::View,
                                  kNotDifferentiable};

constinit decltype(view_dtype) view_dtype{"view_dtype(self, dtype)", view_dtype_rule, Tags::View, kNotDifferentiable};

}  // namespace ops

}  // namespace wick
