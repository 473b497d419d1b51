#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

std::array<TensorSpec, 2> running_extreme_rule(const Tensor& self, int64_t dim, bool /*largest*/) {
  wrap_dim(dim, self.dim());
  return {TensorSpec::dense(self.sizes(), self.scalar_type()), TensorSpec::dense(self.sizes(), kLong)};
}

TensorSpec logcumsumexp_rule(const Tensor& self, int64_t dim) {
  wrap_dim(dim, self.dim());
  require_floating("the input", self.scalar_type());
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

/// The sum of grad[j] * exp(x[i] - y[j]) over j from i on. It is summed as logarithms, which no range of x can
/// overflow. Those need positive terms, so each sign is summed by itself.
Tensor logcumsumexp_gradient(const Tensor& grad, const Tensor& x, const Tensor& y, int64_t dim) {
  const auto sum_of = [&](const Tensor& terms) {
    const Tensor counts = (terms > 0) & y.isfinite();
    const Tensor logs = where(counts, where(counts, terms, 1).log() - y, std::numeric_limits<double>::lowest() / 2);
    return (logs.flip(dim).logcumsumexp(dim).flip(dim) + x).exp();
  };
  const Tensor wide = grad.to(kDouble);
  return sum_of(wide) - sum_of(-wide);
}

}  // namespace

constinit decltype(ops::running_extreme) ops::running_extreme{
    "running_extreme(self, dim, largest) -> values, indices", running_extreme_rule, Tags::None,
    gradient("self", "grad, indices, dim", [](const Tensor& grad, const Tensor& indices, int64_t dim) {
      return grad.new_zeros(grad.sizes()).scatter_add_(dim, indices, grad);
    })};

constinit decltype(ops::logcumsumexp) ops::logcumsumexp{
    "logcumsumexp(self, dim)", logcumsumexp_rule, Tags::None,
    gradient("self", "grad, self, result, dim", [](const Tensor& grad, const Tensor& x, const Tensor& y, int64_t dim) {
      return logcumsumexp_gradient(grad, x, y, dim);
    })};

WICK_COMPOSITE_FORMS(cummax, (METHOD, OUT_2), (const Tensor& self, int64_t dim)->std::tuple<Tensor, Tensor>) {
  return ops::running_extreme(self, dim, /*largest=*/true);
}

WICK_COMPOSITE_FORMS(cummin, (METHOD, OUT_2), (const Tensor& self, int64_t dim)->std::tuple<Tensor, Tensor>) {
  return ops::running_extreme(self, dim, /*largest=*/false);
}

WICK_COMPOSITE_FORMS(logcumsumexp, (METHOD, OUT), (const Tensor& self, int64_t dim)->Tensor) {
  return ops::logcumsumexp(self, dim);
}

}  // namespace wick
