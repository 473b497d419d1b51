#include <wick/ops/statistics.h>

#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "kernels/common/reduction.h"
#include "src/autocast/casts.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

/// x^power for an x that is not negative, with a gradient of 0 where x is 0 and the true one may be infinite.
Tensor tame_power(const Tensor& x, double power) {
  if (!x.requires_grad()) return x.pow(power);
  const Tensor is_zero = x == 0;
  return where(is_zero, std::pow(0.0, power), where(is_zero, 1, x).pow(power));
}

/// In the dtype that computes, with the reduced dimensions kept.
struct Moments {
  Tensor variance;
  Tensor mean;
};

Moments moments(const Tensor& self, IntArrayRef dims, const optional<Scalar>& correction) {
  require_floating("the input", self.scalar_type());
  const Tensor x = widen(self);
  const Tensor mean = x.mean(dims, true);
  // The mean was rounded, which matters where it dwarfs the spread. So the offsets from it are centred once more.
  const Tensor offsets = x - mean.detach();
  const Tensor squares = (offsets - offsets.mean(dims, true)).square().sum(dims, true);
  const double freedom = static_cast<double>(term_count(x.sizes(), dims)) - correction.value_or(1).toDouble();
  return {squares / std::max(freedom, 0.0), mean};
}

/// A statistic of `self` that has kept the reduced dimensions, as the caller wants it.
Tensor finished(const Tensor& statistic, const Tensor& self, IntArrayRef dims, bool keepdim) {
  Tensor rounded = statistic.to(self.scalar_type());
  if (keepdim) return rounded;
  return dims.empty() ? rounded.squeeze() : rounded.squeeze(dims);
}

Tensor wide_norm(const Tensor& x, double p, IntArrayRef dims, bool keepdim) {
  require(p >= 0 || term_count(x.sizes(), dims) > 0,
          "sizes {} leave no elements for a norm with p = {}; reduce only dimensions that are not empty", x.sizes(), p);
  if (p == 2) return tame_power(x.square().sum(dims, keepdim), 0.5);
  if (p == 0) return where(x.isnan(), 1, x.sign().abs()).sum(dims, keepdim);
  if (p == 1) return x.abs().sum(dims, keepdim);
  if (std::isinf(p)) return p > 0 ? x.abs().amax(dims, keepdim) : x.abs().amin(dims, keepdim);
  return tame_power(tame_power(x.abs(), p).sum(dims, keepdim), 1 / p);
}

}  // namespace

Tensor var(const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim) {
  return in_name_of("var", [&] { return finished(moments(self, dims, correction).variance, self, dims, keepdim); });
}

Tensor std(const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction, bool keepdim) {
  return in_name_of(
      "std", [&] { return finished(tame_power(moments(self, dims, correction).variance, 0.5), self, dims, keepdim); });
}

std::tuple<Tensor, Tensor> var_mean(const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction,
                                    bool keepdim) {
  return in_name_of("var_mean", [&] {
    const auto [variance, mean] = moments(self, dims, correction);
    return std::tuple(finished(variance, self, dims, keepdim), finished(mean, self, dims, keepdim));
  });
}

Tensor& var_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction,
                bool keepdim) {
  return forms::copied_out("var_out", out, self, [&] { return var(self, dims, correction, keepdim); });
}

Tensor& std_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, const optional<Scalar>& correction,
                bool keepdim) {
  return forms::copied_out("std_out", out, self, [&] { return std(self, dims, correction, keepdim); });
}

std::tuple<Tensor&, Tensor&> var_mean_out(Tensor& variance, Tensor& mean, const Tensor& self, OptionalIntArrayRef dims,
                                          const optional<Scalar>& correction, bool keepdim) {
  const auto both = in_name_of("var_mean_out", [&] { return var_mean(self, dims, correction, keepdim); });
  return {forms::copied_out("var_mean_out", variance, {}, [&] { return std::get<0>(both); }),
          forms::copied_out("var_mean_out", mean, {}, [&] { return std::get<1>(both); })};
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

Tensor norm(const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim, optional<ScalarType> dtype) {
  return in_name_of("norm", [&] {
    const Tensor x = self.to(autocast::choose(dtype, Tags::AutocastFloatOnGpu, self).value_or(self.scalar_type()));
    require_floating("the input", x.scalar_type());
    return wide_norm(widen(x), p.value_or(2).toDouble(), dims, keepdim).to(x.scalar_type());
  });
}

Tensor norm(const Tensor& self, const Scalar& p) { return norm(self, p, IntArrayRef()); }
Tensor norm(const Tensor& self, const optional<Scalar>& p, ScalarType dtype) { return norm(self, p, {}, false, dtype); }

Tensor& norm_out(Tensor& out, const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim,
                 optional<ScalarType> dtype) {
  return forms::copied_out("norm_out", out, self, [&] { return norm(self, p, dims, keepdim, dtype); });
}

Tensor& norm_out(Tensor& out, const Tensor& self, const Scalar& p) { return norm_out(out, self, p, IntArrayRef()); }

Tensor& norm_out(Tensor& out, const Tensor& self, const optional<Scalar>& p, ScalarType dtype) {
  return norm_out(out, self, p, {}, false, dtype);
}

Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, int64_t dim, double eps) {
  if (autocast::is_on()) return autocast::call(Tags::AutocastFloatOnGpu, cosine_similarity, x1, x2, dim, eps);
  return in_name_of("cosine_similarity", [&] {
    const ScalarType dtype = promoted_type({&x1, &x2});
    require_floating("the product", dtype);
    require(eps >= 0, "eps is {} but must not be negative", eps);
    const Dims sizes = broadcast_sizes(x1.sizes(), x2.sizes());
    const auto direction = [&](const Tensor& x) {
      const Tensor wide = x.to(widened(dtype)).expand(sizes);
      const Tensor length = wide_norm(wide, 2, dim, true);
      // The gradient does not see the bound.
      return wide / (length + (eps - length.detach()).clamp_min(0));
    };
    return (direction(x1) * direction(x2)).sum(dim).to(dtype);
  });
}

Tensor logsumexp(const Tensor& self, IntArrayRef dims, bool keepdim) {
  if (autocast::is_on()) return autocast::call(Tags::AutocastFloatOnGpu, logsumexp, self, dims, keepdim);
  return in_name_of("logsumexp", [&] {
    const Tensor real = self.is_floating_point() ? self : self.to(get_default_dtype());
    const Tensor x = widen(real);
    const Tensor top = x.numel() == 0 ? x.new_zeros({}) : x.detach().amax(dims, true).nan_to_num(0, 0, 0);
    return finished((x - top).exp().sum(dims, true).log() + top, real, dims, keepdim);
  });
}

Tensor& logsumexp_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim) {
  return forms::copied_out("logsumexp_out", out, self, [&] { return logsumexp(self, dims, keepdim); });
}

Tensor count_nonzero(const Tensor& self, OptionalIntArrayRef dims) {
  return in_name_of("count_nonzero", [&] { return self.to(kBool).sum(dims); });
}

Tensor& count_nonzero_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims) {
  return forms::copied_out("count_nonzero_out", out, self, [&] { return count_nonzero(self, dims); });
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
Tensor Tensor::norm(const optional<Scalar>& p, IntArrayRef dims, bool keepdim, optional<ScalarType> dtype) const {
  return wick::norm(*this, p, dims, keepdim, dtype);
}
Tensor Tensor::logsumexp(IntArrayRef dims, bool keepdim) const { return wick::logsumexp(*this, dims, keepdim); }
Tensor Tensor::count_nonzero(OptionalIntArrayRef dims) const { return wick::count_nonzero(*this, dims); }

}  // namespace wick
