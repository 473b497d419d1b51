// Distributions beyond the uniform and the normal.

#include <wick/ops.h>

#include "src/ops/forms.h"

#include <cmath>
#include <numbers>

namespace wick {
namespace {

TensorSpec random_counts_rule(const Tensor& trials, const Tensor& rate, const Generator& /*generator*/) {
  require_floating("the input", rate.scalar_type());
  if (trials.defined()) {
    require_sizes("count", trials, rate.sizes());
    require_dtype("count", trials, rate.scalar_type());
  }
  return TensorSpec::dense(rate.sizes(), rate.scalar_type());
}

/// Numbers from (0, 1) with the sizes of `self`, in the dtype that it is computed in.
Tensor open_unit_draws(const Tensor& self, const optional<Generator>& generator) {
  const ScalarType dtype = self.is_floating_point() ? widened(self.scalar_type()) : kDouble;
  // The draws are multiples of half an epsilon, from 0 on.
  return rand(self.sizes(), generator, self.options().dtype(dtype)).clamp_min_(machine_epsilon(dtype) / 4);
}

/// The integer up to which a dtype holds them all.
int64_t last_exact_integer(ScalarType dtype) {
  return visit_dtype(dtype, []<class T> {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<int64_t>(std::numeric_limits<T>::max());
    } else {
      return int64_t{1} << std::numeric_limits<T>::digits;
    }
  });
}

}  // namespace

constinit decltype(ops::random_counts) ops::random_counts{"random_counts(trials?, rate, generator)", random_counts_rule,
                                                          Tags::Random, kNotDifferentiable};

WICK_COMPOSITE_METHOD(random_, (const Tensor& self, int64_t from, optional<int64_t> to,
                                const optional<Generator>& generator) -> Tensor&) {
  const int64_t last = last_exact_integer(self.scalar_type());
  return self.copy_(
      randint(from, to.value_or(last == INT64_MAX ? last : last + 1), self.sizes(), generator, self.options()));
}

WICK_COMPOSITE_METHOD(random_, (const Tensor& self, int64_t to, const optional<Generator>& generator) -> Tensor&) {
  return self.random_(0, to, generator);
}

WICK_COMPOSITE_METHOD(random_, (const Tensor& self, const optional<Generator>& generator) -> Tensor&) {
  return self.random_(0, nullopt, generator);
}

WICK_COMPOSITE_METHOD(exponential_,
                      (const Tensor& self, double lambd, const optional<Generator>& generator) -> Tensor&) {
  require_floating("self", self.scalar_type());
  require(lambd > 0, "lambd is {}; use more than 0", lambd);
  return self.copy_(open_unit_draws(self, generator).log_().div_(-lambd));
}

WICK_COMPOSITE_METHOD(cauchy_, (const Tensor& self, double median, double sigma, const optional<Generator>& generator)
                                   -> Tensor&) {
  require_floating("self", self.scalar_type());
  require(sigma > 0, "sigma is {}; use more than 0", sigma);
  return self.copy_(open_unit_draws(self, generator).sub_(0.5).mul_(std::numbers::pi).tan_().mul_(sigma).add_(median));
}

WICK_COMPOSITE_METHOD(log_normal_,
                      (const Tensor& self, double mean, double std, const optional<Generator>& generator) -> Tensor&) {
  require_floating("self", self.scalar_type());
  require(std > 0, "std is {}; use more than 0", std);
  return self.copy_(self.new_empty(self.sizes(), widened(self.scalar_type())).normal_(mean, std, generator).exp_());
}

WICK_COMPOSITE_METHOD(geometric_, (const Tensor& self, double p, const optional<Generator>& generator) -> Tensor&) {
  require(p > 0 && p < 1, "p is {}; use more than 0 and less than 1", p);
  return self.copy_(open_unit_draws(self, generator).log_().div_(std::log1p(-p)).ceil_());
}

WICK_COMPOSITE_FORMS(poisson, (OUT), (const Tensor& self, const optional<Generator>& generator)->Tensor) {
  require_floating("the rate", self.scalar_type());
  ops::check_range(self, ops::Range::NotNegative);
  return ops::random_counts(Tensor(), self, generator ? *generator : default_generator());
}

WICK_COMPOSITE_FORMS(binomial, (OUT),
                     (const Tensor& count, const Tensor& prob, const optional<Generator>& generator)->Tensor) {
  const std::vector<Tensor> both = broadcast_tensors({count, prob});
  return ops::random_counts(both[0], both[1], generator ? *generator : default_generator());
}

}  // namespace wick
