#include <wick/ops/statistics.h>

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/complex.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/common/centred.h"
#include "src/common/pieces.h"
#include "src/common/reduction.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

/// x^power for an x that is not negative, with a gradient of 0 where x is 0 and the true one may be infinite.
Tensor power_with_finite_gradient(const Tensor& x, double power) {
  if (!x.requires_grad()) return x.pow(power);
  const Tensor is_zero = x == 0;
  return where(is_zero, std::pow(0.0, power), where(is_zero, 1, x).pow(power));
}

/// Rounds a statistic to `dtype`, and drops its reduced dimensions unless `keepdim`.
Tensor finished(const Tensor& statistic, ScalarType dtype, IntArrayRef dims, bool keepdim) {
  Tensor rounded = statistic.to(dtype);
  if (keepdim) return rounded;
  return dims.empty() ? rounded.squeeze() : rounded.squeeze(dims);
}

TensorSpec var_rule(const Tensor& self, IntArrayRef dims, double /*freedom*/, bool /*takes_root*/) {
  require_floating("the input", self.scalar_type());
  const Dims reduced = reduced_flags(self.sizes().size(), dims);
  Dims sizes = self.sizes();
  for (size_t dim = 0; dim < sizes.size(); ++dim) sizes[dim] = reduced[dim] != 0 ? 1 : sizes[dim];
  return TensorSpec::dense(sizes, self.scalar_type());
}

TensorSpec sum_of_squares_rule(const Tensor& self, IntArrayRef dims) {
  return TensorSpec::dense(var_rule(self, dims, 0, false).sizes, widened(self.scalar_type()));
}

Tensor var_gradient(const Tensor& grad, const Tensor& self, IntArrayRef dims, double freedom, bool takes_root) {
  const Tensor distances = centred(self, dims);
  if (!takes_root) return distances * (widen(grad) * (2 / freedom));
  // Where the variance is 0, the gradient of its root is undefined. As in PyTorch, it is taken to be 0.
  const Tensor variance = ops::var(distances, dims, freedom, false);
  const Tensor is_flat = variance == 0;
  return distances * (where(is_flat, 0, grad) / (where(is_flat, 1, variance).sqrt() * freedom));
}

Tensor variance_or_std(const Tensor& self, IntArrayRef dims, const optional<Scalar>& correction, bool keepdim,
                       bool takes_root) {
  if (self.is_complex()) {
    const Tensor variance = var(real(self), dims, correction, keepdim) + var(imag(self), dims, correction, keepdim);
    return takes_root ? power_with_finite_gradient(variance, 0.5) : variance;
  }
  const double freedom = static_cast<double>(term_count(self.sizes(), dims)) - correction.value_or(1).toDouble();
  return finished(ops::var(self, dims, std::max(freedom, 0.0), takes_root), self.scalar_type(), dims, keepdim);
}

/// The norms of `self` after converting it to `dtype`. The result keeps the reduced dimensions, and is not yet rounded
/// to 16 bits.
Tensor wide_norm(const Tensor& self, ScalarType dtype, double p, IntArrayRef dims) {
  require(p >= 0 || term_count(self.sizes(), dims) > 0,
          "sizes {} leave no elements for a norm with p = {}; reduce only dimensions that are not empty", self.sizes(),
          p);
  if (std::isinf(p)) {
    const auto extreme = [&](TensorList pieces) {
      const Tensor sizes = widen(pieces[0].to(dtype)).abs();
      return p > 0 ? sizes.amax(dims, true) : sizes.amin(dims, true);
    };
    // The gradient is shared evenly among ties. They must be counted over the whole tensor, so it is not split.
    if (self.requires_grad() && GradMode::is_enabled()) return extreme(self);
    return reduce_pieces(self, dims, extreme,
                         [p](const Tensor& a, const Tensor& b) { return p > 0 ? a.maximum(b) : a.minimum(b); });
  }
  if (p == 2 && dtype == self.scalar_type()) return power_with_finite_gradient(ops::sum_of_squares(self, dims), 0.5);
  const Tensor sum = sum_pieces(self, dims, [&](TensorList pieces) {
    const Tensor x = widen(pieces[0].to(dtype));
    if (p == 2) return x.square();
    if (p == 0) return where(x.isnan(), 1, x.sign().abs());
    return p == 1 ? x.abs() : power_with_finite_gradient(x.abs(), p);
  });
  return p == 0 || p == 1 ? sum : power_with_finite_gradient(sum, 1 / p);
}

}  // namespace

constinit decltype(ops::sum_of_squares) ops::sum_of_squares{
    "sum_of_squares(self, dims)", sum_of_squares_rule, Tags::None,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return self * (2 * grad); })};

constinit decltype(ops::var) ops::var{
    "var(self, dims, freedom, takes_root)", var_rule, Tags::None,
    gradient("self", "grad, self, dims, freedom, takes_root",
             [](const Tensor& grad, const Tensor& self, IntArrayRef dims, double freedom, bool takes_root) {
               return var_gradient(grad, self, dims, freedom, takes_root);
             })};

WICK_COMPOSITE(var, (const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim)
                        -> Tensor) {
  return variance_or_std(self, dims, correction, keepdim, /*takes_root=*/false);
}

WICK_COMPOSITE(std, (const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim)
                        -> Tensor) {
  return variance_or_std(self, dims, correction, keepdim, /*takes_root=*/true);
}

WICK_COMPOSITE(var_mean, (const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction,
                          bool keepdim) -> std::tuple<Tensor, Tensor>) {
  const Tensor variance = var(self, dims, correction, keepdim);
  return std::tuple(variance, self.mean(dims, keepdim));
}

WICK_OUT_BY_COPY(var, Overlap::Identical,
                 (const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim));

WICK_OUT_BY_COPY(std, Overlap::Identical,
                 (const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim));

WICK_COMPOSITE(var_mean_out, (Tensor& variance, Tensor& mean, const Tensor& self, OptionalIntArrayRef dims,
                              const optional<Scalar>& correction, bool keepdim) -> std::tuple<Tensor&, Tensor&>) {
  const auto both = var_mean(self, dims, correction, keepdim);
  return {forms::copy_to_out(variance, forms::Overlap::Any, {}, [&] { return std::get<0>(both); }),
          forms::copy_to_out(mean, forms::Overlap::Any, {}, [&] { return std::get<1>(both); })};
}

Tensor var(const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim) {
  return var(self, dims, Scalar(unbiased), keepdim);
}

Tensor std(const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim) {
  return std(self, dims, Scalar(unbiased), keepdim);
}

std::tuple<Tensor, Tensor> var_mean(const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim) {
  return var_mean(self, dims, Scalar(unbiased), keepdim);
}

Tensor& var_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim) {
  return var_out(out, self, dims, Scalar(unbiased), keepdim);
}

Tensor& std_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim) {
  return std_out(out, self, dims, Scalar(unbiased), keepdim);
}

WICK_COMPOSITE(norm, (const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim, ScalarType dtype)
                         -> Tensor) {
  if (self.is_complex() || isComplexType(dtype))
    return norm(self.to(toComplexType(dtype)).abs(), p, dims, keepdim, toRealValueType(dtype));
  require_floating("the input", dtype);
  return finished(wide_norm(self, dtype, p.value_or(2).toDouble(), dims), dtype, dims, keepdim);
}

WICK_COMPOSITE(norm, (const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim) -> Tensor) {
  return norm(self, p, dims, keepdim,
              autocast::choose(nullopt, Tags::AutocastFloatOnGpu, self).value_or(self.scalar_type()));
}

Tensor norm(const Tensor& self, const Scalar& p) { return norm(self, p, IntArrayRef()); }
Tensor norm(const Tensor& self, const optional<Scalar>& p, ScalarType dtype) { return norm(self, p, {}, false, dtype); }

WICK_OUT_BY_COPY(norm, Overlap::Identical, (const Tensor& self, const Scalar& p));
WICK_OUT_BY_COPY(norm, Overlap::Identical, (const Tensor& self, const optional<Scalar>& p, ScalarType dtype));
WICK_OUT_BY_COPY(norm, Overlap::Identical,
                 (const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim));
WICK_OUT_BY_COPY(norm, Overlap::Identical,
                 (const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim, ScalarType dtype));

WICK_AUTOCAST_COMPOSITE(cosine_similarity, Tags::AutocastFloatOnGpu,
                        (const Tensor& x1, const Tensor& x2, int64_t dim, double eps) -> Tensor) {
  const ScalarType dtype = promoted_type({&x1, &x2});
  require_floating("the product", dtype);
  require(eps >= 0, "eps is {} but must not be negative", eps);
  const Dims sizes = broadcast_sizes(x1.sizes(), x2.sizes());
  const auto length_of = [&](const Tensor& x) {
    const Tensor length = wide_norm(x.expand(sizes), widened(dtype), 2, dim);
    // This raises the length to `eps` without changing its gradient.
    return length + (eps - length.detach()).clamp_min(0);
  };
  const Tensor cosines =
      sum_pieces({x1.expand(sizes), x2.expand(sizes), length_of(x1), length_of(x2)}, dim, [dtype](TensorList pieces) {
        return (pieces[0].to(widened(dtype)) / pieces[2]) * (pieces[1].to(widened(dtype)) / pieces[3]);
      });
  return finished(cosines, dtype, dim, /*keepdim=*/false);
}

WICK_AUTOCAST_COMPOSITE(logsumexp, Tags::AutocastFloatOnGpu,
                        (const Tensor& self, IntArrayRef dims, bool keepdim) -> Tensor) {
  const ScalarType dtype =
      isIntegralType(self.scalar_type(), true) ? ScalarType(get_default_dtype()) : self.scalar_type();
  const Tensor top = self.numel() == 0
                         ? self.new_zeros({}, widened(dtype))
                         : widen(real(self.detach()).amax(dims, true).to(toRealValueType(dtype))).nan_to_num(0, 0, 0);
  const Tensor sums = sum_pieces({self, top}, dims,
                                 [dtype](TensorList pieces) { return (widen(pieces[0].to(dtype)) - pieces[1]).exp(); });
  return finished(sums.log() + top, dtype, dims, keepdim);
}

WICK_OUT_BY_COPY(logsumexp, Overlap::Identical, (const Tensor& self, IntArrayRef dims, bool keepdim));

WICK_COMPOSITE(count_nonzero, (const Tensor& self, IntArrayRef dims) -> Tensor) {
  return finished(sum_pieces(self, dims, [](TensorList pieces) { return pieces[0].to(kBool); }), kLong, dims,
                  /*keepdim=*/false);
}

WICK_OUT_BY_COPY(count_nonzero, Overlap::Identical, (const Tensor& self, IntArrayRef dims));

Tensor detail::var(const Tensor& self, bool unbiased) { return wick::var(self, nullopt, unbiased); }
Tensor detail::std(const Tensor& self, bool unbiased) { return wick::std(self, nullopt, unbiased); }
std::tuple<Tensor, Tensor> detail::var_mean(const Tensor& self, bool unbiased) {
  return wick::var_mean(self, nullopt, unbiased);
}
Tensor detail::count_nonzero(const Tensor& self, optional<int64_t> dim) { return self.count_nonzero(dim); }
Tensor& detail::count_nonzero_out(Tensor& out, const Tensor& self, optional<int64_t> dim) {
  return wick::count_nonzero_out(out, self, IntArrayRef(OptionalIntArrayRef(dim)));
}

Tensor Tensor::var(OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim) const {
  return wick::var(*this, dims, correction, keepdim);
}
Tensor Tensor::var(OptionalIntArrayRef dims, bool unbiased, bool keepdim) const {
  return wick::var(*this, dims, unbiased, keepdim);
}
Tensor Tensor::std(OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim) const {
  return wick::std(*this, dims, correction, keepdim);
}
Tensor Tensor::std(OptionalIntArrayRef dims, bool unbiased, bool keepdim) const {
  return wick::std(*this, dims, unbiased, keepdim);
}
Tensor Tensor::norm(const Scalar& p) const { return wick::norm(*this, p); }
Tensor Tensor::norm(const optional<Scalar>& p, ScalarType dtype) const { return wick::norm(*this, p, dtype); }
Tensor Tensor::norm(const optional<Scalar>& p, IntArrayRef dims, bool keepdim) const {
  return wick::norm(*this, p, dims, keepdim);
}
Tensor Tensor::norm(const optional<Scalar>& p, IntArrayRef dims, bool keepdim, ScalarType dtype) const {
  return wick::norm(*this, p, dims, keepdim, dtype);
}
Tensor Tensor::logsumexp(IntArrayRef dims, bool keepdim) const { return wick::logsumexp(*this, dims, keepdim); }
Tensor Tensor::count_nonzero(IntArrayRef dims) const { return wick::count_nonzero(*this, dims); }

}  // namespace wick
