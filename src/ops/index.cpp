// Indexing along one dimension.

#include <wick/ops/index.h>

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/operators.h>

#include "src/common/pieces.h"
#include "src/core/arithmetic.h"
#include "src/core/deferral.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"
#include "src/ops/quantized.h"

namespace wick {
namespace {

using ops::Put;

Tensor as_vector(const Tensor& index) {
  require(index.dim() <= 1, "the index has sizes {} but must be a vector; flatten it", index.sizes());
  return with_a_dim(index);
}

/// Runs an updating primitive in any form. The primitive needs `self` to have a dimension, so a 0-dim one gets one.
template <class Destination, class Primitive, class... Arguments>
decltype(auto) update(const Destination& to, const Primitive& op, const Tensor& self, const Arguments&... arguments) {
  if (self.dim() == 0)
    return to(ops::copy, op(self.unsqueeze(0), arguments...).squeeze(0), self.spec().dense_like(self.scalar_type()));
  return to(op, to.for_contiguous_result(self), arguments...);
}

template <class Destination>
decltype(auto) put_slices(const Destination& to, const Tensor& self, int64_t dim, const Tensor& index,
                          const Tensor& source, Put put) {
  const int64_t axis = wrap_dim(dim, self.dim());
  to.require_no_overlap(index);
  const Tensor positions = apart_from(self, as_vector(index));
  Dims sizes = with_a_dim(self).sizes();
  sizes[axis] = positions.numel();
  require(sizes == with_a_dim(source).sizes(),
          "the source has sizes {} but must have {}; give one slice for each index", source.sizes(), sizes);
  return update(to, ops::index_put, self, axis, TensorList(positions), false, apart_from(self, source), put);
}

constexpr auto index_add_body = [](const auto& to, const Tensor& self, int64_t dim, const Tensor& index,
                                   const Tensor& source, const Scalar& alpha) -> decltype(auto) {
  to.require_no_overlap(source);
  const Tensor scaled = alpha.toComplexDouble() == 1.0
                            ? source
                            : source * scalar_tensor(alpha, TensorOptions(widened(source.scalar_type())).device(kCPU));
  return put_slices(to, self, dim, index, scaled.to(source.scalar_type()), Put::Add);
};

constexpr auto index_copy_body = [](const auto& to, const Tensor& self, int64_t dim, const Tensor& index,
                                    const Tensor& source) -> decltype(auto) {
  to.require_no_overlap(source);
  return put_slices(to, self, dim, index, source, Put::Assign);
};

Put put_for(optional<std::string_view> reduce) {
  if (!reduce) return Put::Assign;
  require(reduce == "add" || reduce == "multiply", R"(reduce is "{}"; use "add" or "multiply")", *reduce);
  return reduce == "add" ? Put::Add : Put::Multiply;
}

/// The values to scatter, of the sizes of `index`.
Tensor scattered(const Tensor& /*self*/, const Tensor& index, const Tensor& src) {
  Tensor corner = with_a_dim(src);
  if (index.numel() == 0) return corner.flatten().narrow(0, 0, 0).view(index.sizes());
  require(corner.dim() == index.dim() && std::ranges::equal(corner.sizes(), index.sizes(), std::greater_equal()),
          "the source {} does not cover the index {}; give it as many dimensions, and none smaller", src.sizes(),
          index.sizes());
  for (int64_t dim = 0; dim < index.dim(); ++dim) {
    if (corner.size(dim) > index.size(dim)) corner = corner.narrow(dim, 0, index.size(dim));
  }
  return corner;
}

Tensor scattered(const Tensor& self, const Tensor& index, const Scalar& value) {
  return self.new_full({}, value).expand(index.sizes());
}

constexpr auto scatter_body = []<class Source>(const auto& to, const Tensor& self, int64_t dim, const Tensor& index,
                                               const Source& source,
                                               optional<std::string_view> reduce = nullopt) -> decltype(auto) {
  if constexpr (std::is_same_v<Source, Tensor>) to.require_no_overlap(source);
  to.require_no_overlap(index);
  const Tensor positions = apart_from(self, with_a_dim(index));
  return update(to, ops::scatter, self, wrap_dim(dim, self.dim()), positions,
                apart_from(self, scattered(self, positions, source)), put_for(reduce));
};

constexpr auto scatter_add_body = [](const auto& to, const Tensor& self, int64_t dim, const Tensor& index,
                                     const Tensor& src) -> decltype(auto) {
  return scatter_body(to, self, dim, index, src, "add");
};

}  // namespace

WICK_FORMS(index_add, index_add_body,
           (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha));
WICK_FORMS(index_copy, index_copy_body, (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source));
WICK_FORMS(scatter, scatter_body, (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src));
WICK_FORMS(scatter, scatter_body,
           (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce));
WICK_FORMS(scatter, scatter_body, (const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value));
WICK_FORMS(scatter, scatter_body,
           (const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value, std::string_view reduce));
WICK_FORMS(scatter_add, scatter_add_body, (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src));

WICK_COMPOSITE(index_select, (const Tensor& self, int64_t dim, const Tensor& index) -> Tensor) {
  const Tensor slices = ops::index(with_a_dim(self), wrap_dim(dim, self.dim()), as_vector(index), false).contiguous();
  return self.dim() == 0 ? slices.view({}) : slices;
}

WICK_OUT_BY_COPY(index_select, Overlap::None, (const Tensor& self, int64_t dim, const Tensor& index));

WICK_COMPOSITE(gather, (const Tensor& self, int64_t dim, const Tensor& index, bool /*sparse_grad*/) -> Tensor) {
  const Tensor taken = ops::gather(with_a_dim(self), wrap_dim(dim, self.dim()), with_a_dim(index));
  return index.dim() == 0 ? taken.squeeze(0) : taken;
}

WICK_OUT_BY_COPY(gather, Overlap::None, (const Tensor& self, int64_t dim, const Tensor& index, bool sparse_grad));

Tensor embedding(const Tensor& weight, const Tensor& indices, int64_t padding_idx, bool scale_grad_by_freq,
                 bool /*sparse*/) {
  if (quantized::is_quantized(weight)) return quantized_embedding(weight, indices, kFloat);
  return ops::embedding(weight, indices, padding_idx, scale_grad_by_freq);
}

Tensor& embedding_out(Tensor& out, const Tensor& weight, const Tensor& indices, int64_t padding_idx,
                      bool scale_grad_by_freq, bool /*sparse*/) {
  return forms::Out{out}(ops::embedding, weight, indices, padding_idx, scale_grad_by_freq);
}

WICK_COMPOSITE(one_hot, (const Tensor& self, int64_t num_classes) -> Tensor) {
  require_dtype("self", self, kLong);
  require(num_classes > 0 || (num_classes == -1 && self.numel() > 0),
          "num_classes is {}; give a positive number, or -1 and some classes to count", num_classes);
  const deferral::ReaderName name("one_hot without num_classes");
  Dims sizes = self.sizes();
  sizes.push_back(num_classes > 0 ? num_classes : checked_add(std::max<int64_t>(self.max().item<int64_t>(), 0), 1));
  return self.new_zeros(sizes).scatter_(-1, self.unsqueeze(-1), 1);
}

WICK_COMPOSITE(bincount, (const Tensor& self, const optional<Tensor>& weights, int64_t minlength) -> Tensor) {
  require(self.dim() == 1 && isIntegralType(self.scalar_type(), false),
          "the input is {} {} but must be a vector of integers", self.scalar_type(), self.sizes());
  require(minlength >= 0, "minlength is {} but must not be negative", minlength);
  if (self.numel() == 0) return self.new_zeros(minlength, kLong);
  const deferral::ReaderName name("bincount");
  const int64_t bins = std::max({checked_add(self.max().item<int64_t>(), 1), minlength, int64_t{1}});
  Tensor terms = or_undefined(weights);
  const ScalarType dtype = !terms.defined() ? kLong : terms.scalar_type() == kFloat ? kFloat : kDouble;
  if (!terms.defined()) terms = self.new_ones({}, kLong).expand(self.sizes());
  require_sizes("weights", terms, self.sizes());
  Tensor totals = terms.new_zeros(bins, dtype);
  for_each_piece({self, terms}, {},
                 [&](TensorList pieces) { totals.index_add_(0, pieces[0].to(kLong), pieces[1].to(dtype)); });
  return totals;
}

WICK_OUT_BY_COPY(bincount, Overlap::Any, (const Tensor& self, const optional<Tensor>& weights, int64_t minlength));

Tensor Tensor::index_select(int64_t dim, const Tensor& index) const { return wick::index_select(*this, dim, index); }
Tensor Tensor::gather(int64_t dim, const Tensor& index, bool sparse_grad) const {
  return wick::gather(*this, dim, index, sparse_grad);
}
Tensor Tensor::bincount(const optional<Tensor>& weights, int64_t minlength) const {
  return wick::bincount(*this, weights, minlength);
}

}  // namespace wick
