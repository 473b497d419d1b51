#include <wick/ops/reduce.h>

#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/common/reduction.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

// Rules.

Dims reduced_sizes(IntArrayRef sizes, IntArrayRef dims, bool keepdim) {
  const Dims reduced = reduced_flags(sizes.size(), dims);
  Dims result;
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    if (reduced[dim] == 0) {
      result.push_back(sizes[dim]);
    } else if (keepdim) {
      result.push_back(1);
    }
  }
  return result;
}

TensorSpec sum_rule(const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype) {
  return TensorSpec::dense(reduced_sizes(self.sizes(), dims, keepdim), dtype);
}

TensorSpec mean_rule(const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype) {
  require(!isIntegralType(dtype, /*include_bool=*/true),
          "a mean cannot be {}; pass a floating dtype, or convert with .to()", dtype);
  return sum_rule(self, dims, keepdim, dtype);
}

TensorSpec truth_rule(const Tensor& self, IntArrayRef dims, bool keepdim) {
  return sum_rule(self, dims, keepdim, self.scalar_type() == kByte ? kByte : kBool);
}

TensorSpec extreme_rule(const Tensor& self, IntArrayRef dims, bool keepdim) {
  require_as(dims.empty() ? Error::Kind::Runtime : Error::Kind::Index,
             self.numel() > 0 || term_count(self.sizes(), dims) > 0,
             "sizes {} leave no elements to choose from; reduce only dimensions that are not empty", self.sizes());
  return sum_rule(self, dims, keepdim, self.scalar_type());
}

std::array<TensorSpec, 2> select_rule(const Tensor& self, int64_t dim, bool keepdim) {
  const TensorSpec values = extreme_rule(self, dim, keepdim);
  return {values, TensorSpec{values.sizes, values.strides, kLong}};
}

TensorSpec locate_rule(const Tensor& self, int64_t dim, bool keepdim) {
  require(self.scalar_type() != kBool, "bool is not supported; convert the tensor with .to(kByte)");
  return select_rule(self, dim, keepdim)[1];
}

// Derivatives.

/// Puts the reduced dimensions back into a reduction's result, so that it broadcasts to the input's `sizes`.
Tensor with_kept_dims(const Tensor& result, IntArrayRef sizes, IntArrayRef dims) {
  if (result.dim() == 0 || result.sizes().size() == sizes.size()) return result;
  return result.view(reduced_sizes(sizes, dims, true));
}

constexpr auto kSumGradient =
    gradient("self", "grad, self, dims", [](const Tensor& grad, const TensorSpec& self, IntArrayRef dims) {
      return with_kept_dims(grad.to(self.dtype), self.sizes, dims).expand(self.sizes);
    });

TensorSpec nansum_rule(const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype) {
  require_floating("the result", dtype);
  return sum_rule(self, dims, keepdim, dtype);
}

constexpr auto kNansumGradient =
    gradient("self", "grad, self, dims", [](const Tensor& grad, const Tensor& self, IntArrayRef dims) {
      return where(self.isnan(), 0, with_kept_dims(grad.to(self.scalar_type()), self.sizes(), dims));
    });

constexpr auto kMeanGradient =
    gradient("self", "grad, self, dims", [](const Tensor& grad, const TensorSpec& self, IntArrayRef dims) {
      const Tensor share = grad.to(self.dtype) / term_count(self.sizes, dims);
      return with_kept_dims(share, self.sizes, dims).expand(self.sizes);
    });

Tensor shared_among_ties(const Tensor& grad, const Tensor& self, const Tensor& result, IntArrayRef dims) {
  const Tensor chosen = (self == with_kept_dims(result, self.sizes(), dims)) | self.isnan();
  return where(chosen, with_kept_dims(grad, self.sizes(), dims) / chosen.sum(dims, true), 0);
}

Tensor placed_at_indices(const Tensor& grad, IntArrayRef sizes, const Tensor& indices, int64_t dim) {
  if (sizes.empty()) return grad;
  const int64_t axis = wrap_dim(dim, static_cast<int64_t>(sizes.size()));
  Dims along_axis(sizes.size(), 1);
  along_axis[axis] = sizes[axis];
  const Tensor positions = arange(sizes[axis], indices.options()).view(along_axis);
  return where(positions == with_kept_dims(indices, sizes, dim), with_kept_dims(grad, sizes, dim), 0);
}

constexpr auto kExtremeGradient =
    gradient("self", "grad, self, result, dims",
             [](const Tensor& grad, const Tensor& self, const Tensor& result, IntArrayRef dims) {
               return shared_among_ties(grad, self, result, dims);
             });

constexpr auto kSelectGradient =
    gradient("self", "grad, self, indices, dim",
             [](const Tensor& grad, const TensorSpec& self, const Tensor& indices, int64_t dim) {
               return placed_at_indices(grad, self.sizes, indices, dim);
             });

// Arguments.

/// The dtype of a tensor that may be undefined. The dispatcher reports an undefined one later.
ScalarType dtype_of(const Tensor& tensor) { return tensor.defined() ? tensor.scalar_type() : ScalarType::Undefined; }

ScalarType sum_dtype(const Tensor& self) {
  return isIntegralType(dtype_of(self), /*include_bool=*/true) ? kLong : dtype_of(self);
}

/// What to search for an index: `self` if there is a `dim`, and otherwise its elements along one last dimension.
Tensor searched(const Tensor& self, optional<int64_t> dim, bool keepdim) {
  if (dim || !self.defined() || self.dim() == 0) return self;
  Dims line(keepdim ? self.sizes().size() : 1, 1);
  line.back() = self.numel();
  return self.detach().reshape(line);
}

void require_holds_indices(const Tensor& indices) {
  require(!indices.defined() || indices.scalar_type() == kLong, "indices cannot be written to {}; pass an int64 tensor",
          dtype_of(indices));
}

Tensor& locate_out(const ops::LocatingOp& op, Tensor& out, const Tensor& self, optional<int64_t> dim, bool keepdim) {
  require_holds_indices(out);
  op.out(out, searched(self, dim, keepdim), dim.value_or(-1), keepdim);
  return out;
}

std::tuple<Tensor&, Tensor&> select_out(const ops::SelectingOp& op, Tensor& values, Tensor& indices, const Tensor& self,
                                        int64_t dim, bool keepdim) {
  require_holds_indices(indices);
  op.out(values, indices, self, dim, keepdim);
  return {values, indices};
}

/// `all` and `any` reduce nothing for an empty list of dimensions, where the primitive would reduce everything.
Tensor truth_over(const ops::ReducingOp& op, const Tensor& self, OptionalIntArrayRef dims, bool keepdim) {
  return dims.has_value() && dims.empty() ? op(self.unsqueeze(0), 0, false) : op(self, dims, keepdim);
}

template <class AnyOp, class... Args>
Tensor& write(const AnyOp& op, Tensor& out, const Tensor& self, IntArrayRef dims, const Args&... arguments) {
  op.out(out, self, dims, arguments...);
  return out;
}

}  // namespace

namespace ops {

constinit AccumulatingOp sum{"sum(self, dims, keepdim, dtype)", sum_rule, Tags::Holomorphic, kSumGradient};
constinit AccumulatingOp nansum{"nansum(self, dims, keepdim, dtype)", nansum_rule, Tags::None, kNansumGradient};
constinit AccumulatingOp mean{"mean(self, dims, keepdim, dtype)", mean_rule, Tags::Holomorphic, kMeanGradient};
constinit ReducingOp amax{"amax(self, dims, keepdim)", extreme_rule, Tags::None, kExtremeGradient};
constinit ReducingOp amin{"amin(self, dims, keepdim)", extreme_rule, Tags::None, kExtremeGradient};
constinit ReducingOp all{"all(self, dims, keepdim)", truth_rule, Tags::Holomorphic, kNotDifferentiable};
constinit ReducingOp any{"any(self, dims, keepdim)", truth_rule, Tags::Holomorphic, kNotDifferentiable};
constinit SelectingOp max_dim{"max_dim(self, dim, keepdim) -> values, indices", select_rule, Tags::None,
                              kSelectGradient};
constinit SelectingOp min_dim{"min_dim(self, dim, keepdim) -> values, indices", select_rule, Tags::None,
                              kSelectGradient};
constinit LocatingOp argmax{"argmax(self, dim, keepdim)", locate_rule, Tags::None, kNotDifferentiable};
constinit LocatingOp argmin{"argmin(self, dim, keepdim)", locate_rule, Tags::None, kNotDifferentiable};
constinit decltype(check_range) check_range{"check_range(self, range)", [](const Tensor& /*self*/, Range /*range*/) {},
                                            Tags::ChecksElements, kNotDifferentiable};

}  // namespace ops

Tensor sum(const Tensor& self, optional<ScalarType> dtype) { return sum(self, nullopt, false, dtype); }
Tensor sum(const Tensor& self, OptionalIntArrayRef dims, bool keepdim, optional<ScalarType> dtype) {
  return ops::sum(self, dims, keepdim,
                  autocast::choose(dtype, Tags::AutocastFloatOnGpu, self).value_or(sum_dtype(self)));
}
Tensor& sum_out(Tensor& out, const Tensor& self, optional<ScalarType> dtype) {
  return sum_out(out, self, nullopt, false, dtype);
}
Tensor& sum_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, bool keepdim, optional<ScalarType> dtype) {
  return write(ops::sum, out, self, dims, keepdim, dtype.value_or(dtype_of(out)));
}

Tensor mean(const Tensor& self, optional<ScalarType> dtype) { return mean(self, nullopt, false, dtype); }
Tensor mean(const Tensor& self, OptionalIntArrayRef dims, bool keepdim, optional<ScalarType> dtype) {
  return ops::mean(self, dims, keepdim, dtype.value_or(dtype_of(self)));
}
Tensor& mean_out(Tensor& out, const Tensor& self, optional<ScalarType> dtype) {
  return mean_out(out, self, nullopt, false, dtype);
}
Tensor& mean_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, bool keepdim, optional<ScalarType> dtype) {
  return write(ops::mean, out, self, dims, keepdim, dtype.value_or(dtype_of(out)));
}

Tensor amax(const Tensor& self, IntArrayRef dims, bool keepdim) { return ops::amax(self, dims, keepdim); }
Tensor amin(const Tensor& self, IntArrayRef dims, bool keepdim) { return ops::amin(self, dims, keepdim); }
Tensor& amax_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim) {
  return write(ops::amax, out, self, dims, keepdim);
}
Tensor& amin_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim) {
  return write(ops::amin, out, self, dims, keepdim);
}

WICK_COMPOSITE(max, (const Tensor& self) -> Tensor) { return amax(self); }
WICK_COMPOSITE(min, (const Tensor& self) -> Tensor) { return amin(self); }
WICK_COMPOSITE(max_out, (Tensor& out, const Tensor& self) -> Tensor&) { return amax_out(out, self); }
WICK_COMPOSITE(min_out, (Tensor& out, const Tensor& self) -> Tensor&) { return amin_out(out, self); }

WICK_COMPOSITE(max, (const Tensor& self, int64_t dim, bool keepdim) -> std::tuple<Tensor, Tensor>) {
  return ops::max_dim(self, dim, keepdim);
}
WICK_COMPOSITE(min, (const Tensor& self, int64_t dim, bool keepdim) -> std::tuple<Tensor, Tensor>) {
  return ops::min_dim(self, dim, keepdim);
}
WICK_COMPOSITE(max_out, (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim, bool keepdim)
                            -> std::tuple<Tensor&, Tensor&>) {
  return select_out(ops::max_dim, values, indices, self, dim, keepdim);
}
WICK_COMPOSITE(min_out, (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim, bool keepdim)
                            -> std::tuple<Tensor&, Tensor&>) {
  return select_out(ops::min_dim, values, indices, self, dim, keepdim);
}

Tensor argmax(const Tensor& self, optional<int64_t> dim, bool keepdim) {
  return ops::argmax(searched(self, dim, keepdim), dim.value_or(-1), keepdim);
}
Tensor argmin(const Tensor& self, optional<int64_t> dim, bool keepdim) {
  return ops::argmin(searched(self, dim, keepdim), dim.value_or(-1), keepdim);
}
WICK_COMPOSITE(argmax_out, (Tensor& out, const Tensor& self, optional<int64_t> dim, bool keepdim) -> Tensor&) {
  return locate_out(ops::argmax, out, self, dim, keepdim);
}
WICK_COMPOSITE(argmin_out, (Tensor& out, const Tensor& self, optional<int64_t> dim, bool keepdim) -> Tensor&) {
  return locate_out(ops::argmin, out, self, dim, keepdim);
}

Tensor all(const Tensor& self) { return ops::all(self, {}, false); }
Tensor all(const Tensor& self, int64_t dim, bool keepdim) { return ops::all(self, dim, keepdim); }
Tensor any(const Tensor& self) { return ops::any(self, {}, false); }
Tensor any(const Tensor& self, int64_t dim, bool keepdim) { return ops::any(self, dim, keepdim); }
Tensor& all_out(Tensor& out, const Tensor& self) { return write(ops::all, out, self, {}, false); }
Tensor& all_out(Tensor& out, const Tensor& self, int64_t dim, bool keepdim) {
  return write(ops::all, out, self, dim, keepdim);
}
Tensor& any_out(Tensor& out, const Tensor& self) { return write(ops::any, out, self, {}, false); }
Tensor& any_out(Tensor& out, const Tensor& self, int64_t dim, bool keepdim) {
  return write(ops::any, out, self, dim, keepdim);
}

WICK_COMPOSITE(all, (const Tensor& self, OptionalIntArrayRef dims, bool keepdim) -> Tensor) {
  return truth_over(ops::all, self, dims, keepdim);
}
WICK_COMPOSITE(any, (const Tensor& self, OptionalIntArrayRef dims, bool keepdim) -> Tensor) {
  return truth_over(ops::any, self, dims, keepdim);
}

WICK_OUT_BY_COPY(all, Overlap::Identical, (const Tensor& self, OptionalIntArrayRef dims, bool keepdim));

WICK_OUT_BY_COPY(any, Overlap::Identical, (const Tensor& self, OptionalIntArrayRef dims, bool keepdim));

WICK_COMPOSITE_METHOD(sum_to_size, (const Tensor& self, IntArrayRef sizes) -> Tensor) {
  const IntArrayRef own = self.sizes();
  if (own == sizes) return self;
  const int64_t added = self.dim() - static_cast<int64_t>(sizes.size());
  bool broadcasts = added >= 0;
  Dims dims;
  for (int64_t axis = 0; broadcasts && axis < self.dim(); ++axis) {
    if (axis >= added && sizes[axis - added] == own[axis]) continue;
    broadcasts = axis < added || sizes[axis - added] == 1;
    dims.push_back(axis);
  }
  require(broadcasts, "sizes {} do not broadcast to the tensor's {}; pass sizes that do", sizes, own);
  const bool only_added = static_cast<int64_t>(dims.size()) == added;
  const Tensor summed = self.sum(dims, !only_added);
  return summed.sizes() == sizes ? summed : summed.view(sizes);
}

Tensor Tensor::sum(optional<ScalarType> dtype) const { return wick::sum(*this, dtype); }
Tensor Tensor::sum(OptionalIntArrayRef dims, bool keepdim, optional<ScalarType> dtype) const {
  return wick::sum(*this, dims, keepdim, dtype);
}
Tensor Tensor::mean(optional<ScalarType> dtype) const { return wick::mean(*this, dtype); }
Tensor Tensor::mean(OptionalIntArrayRef dims, bool keepdim, optional<ScalarType> dtype) const {
  return wick::mean(*this, dims, keepdim, dtype);
}
Tensor Tensor::amax(IntArrayRef dims, bool keepdim) const { return wick::amax(*this, dims, keepdim); }
Tensor Tensor::amin(IntArrayRef dims, bool keepdim) const { return wick::amin(*this, dims, keepdim); }
Tensor Tensor::max() const { return wick::max(*this); }
Tensor Tensor::min() const { return wick::min(*this); }
std::tuple<Tensor, Tensor> Tensor::max(int64_t dim, bool keepdim) const { return wick::max(*this, dim, keepdim); }
std::tuple<Tensor, Tensor> Tensor::min(int64_t dim, bool keepdim) const { return wick::min(*this, dim, keepdim); }
Tensor Tensor::argmax(optional<int64_t> dim, bool keepdim) const { return wick::argmax(*this, dim, keepdim); }
Tensor Tensor::argmin(optional<int64_t> dim, bool keepdim) const { return wick::argmin(*this, dim, keepdim); }
Tensor Tensor::all() const { return wick::all(*this); }
Tensor Tensor::all(int64_t dim, bool keepdim) const { return wick::all(*this, dim, keepdim); }
Tensor Tensor::any() const { return wick::any(*this); }
Tensor Tensor::any(int64_t dim, bool keepdim) const { return wick::any(*this, dim, keepdim); }

Tensor Tensor::all(OptionalIntArrayRef dims, bool keepdim) const { return wick::all(*this, dims, keepdim); }
Tensor Tensor::any(OptionalIntArrayRef dims, bool keepdim) const { return wick::any(*this, dims, keepdim); }

}  // namespace wick
