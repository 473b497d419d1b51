// The random operators that are made of the plain draws in random.cpp.

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/operators.h>
#include <wick/ops/random.h>
#include <wick/ops/reduce.h>
#include <wick/ops/sort.h>

#include "src/core/visit_dtype.h"
#include "src/ops/factory.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// A bool tensor of `sizes` in which each element is true with its probability in `p`.
Tensor trials(IntArrayRef sizes, const Tensor& p, Device device, const optional<Generator>& generator) {
  require_floating("the probability", p.scalar_type());
  require(broadcast_sizes(p.sizes(), sizes) == sizes, "the probabilities {} do not broadcast to {}; reshape them",
          p.sizes(), sizes);
  ops::check_range(p, ops::Range::Probability);
  return rand(sizes, generator, dtype(widened(p.scalar_type())).device(device)) < p;
}

/// `mean` and `deviation` are tensors or wrapped numbers.
Tensor shifted_normal(const Tensor& mean, const Tensor& deviation, const optional<Generator>& generator) {
  const Tensor& model = mean.impl().wrapped_number ? deviation : mean;
  require_floating("the result", model.scalar_type());
  ops::check_range(deviation, ops::Range::NotNegative);
  const Tensor draws = randn(broadcast_sizes(mean.sizes(), deviation.sizes()), generator,
                             model.options().dtype(widened(model.scalar_type())));
  return draws.mul_(deviation.detach()).add_(mean.detach()).to(model.scalar_type());
}

}  // namespace

Tensor randint_like(const Tensor& self, int64_t high, TensorOptions options, optional<MemoryFormat> format) {
  return randint_like(self, 0, high, options, format);
}

WICK_COMPOSITE(randint_like, (const Tensor& self, int64_t low, int64_t high, TensorOptions options,
                              optional<MemoryFormat> format) -> Tensor) {
  const TensorOptions plain = self.options().merge_in(options).requires_grad(false);
  return finish(ops::copy(randint(low, high, self.sizes(), plain), spec_like(self, options, format)), options);
}

Tensor& randint_out(Tensor& out, int64_t high, IntArrayRef sizes) { return randint_out(out, 0, high, sizes, nullopt); }

Tensor& randint_out(Tensor& out, int64_t low, int64_t high, IntArrayRef sizes) {
  return randint_out(out, low, high, sizes, nullopt);
}

Tensor& randint_out(Tensor& out, int64_t high, IntArrayRef sizes, const optional<Generator>& generator) {
  return randint_out(out, 0, high, sizes, generator);
}

WICK_COMPOSITE(randint_out, (Tensor& out, int64_t low, int64_t high, IntArrayRef sizes,
                             const optional<Generator>& generator) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Any, {},
                            [&] { return randint(low, high, sizes, generator, out.options()); });
}

Tensor randperm(int64_t n, TensorOptions options) { return randperm(n, nullopt, options); }

WICK_COMPOSITE(randperm, (int64_t n, const optional<Generator>& generator, TensorOptions options) -> Tensor) {
  const ScalarType dtype = options.dtype_opt().value_or(kLong);
  require(n >= 0, "n is {} but must not be negative", n);
  const Tensor last = arange(2, kCPU) + (std::max<int64_t>(n, 2) - 2);
  require(last.to(dtype).to(kLong).equal(last), "{} cannot count to {}; use a wider dtype", dtype, n - 1);
  // Among keys of 63 bits, ties are too rare to favour any order.
  return finish(argsort(randint(INT64_MAX, n, generator, device_for(options))).to(dtype), options);
}

Tensor& randperm_out(Tensor& out, int64_t n) { return randperm_out(out, n, nullopt); }

WICK_COMPOSITE(randperm_out, (Tensor& out, int64_t n, const optional<Generator>& generator) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Any, {}, [&] { return randperm(n, generator, out.options()); });
}

WICK_COMPOSITE(normal, (double mean, double std, IntArrayRef sizes, const optional<Generator>& generator,
                        TensorOptions options) -> Tensor) {
  return finish(empty(sizes, options.requires_grad(false)).normal_(mean, std, generator), options);
}

WICK_COMPOSITE(normal, (const Tensor& mean, double std, const optional<Generator>& generator) -> Tensor) {
  return shifted_normal(mean, wrap_number(std), generator);
}
WICK_COMPOSITE(normal, (double mean, const Tensor& std, const optional<Generator>& generator) -> Tensor) {
  return shifted_normal(wrap_number(mean), std, generator);
}
WICK_COMPOSITE(normal, (const Tensor& mean, const Tensor& std, const optional<Generator>& generator) -> Tensor) {
  return shifted_normal(mean, std, generator);
}

WICK_COMPOSITE(normal_out, (Tensor& out, double mean, double std, IntArrayRef sizes,
                            const optional<Generator>& generator) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Any, {},
                            [&] { return normal(mean, std, sizes, generator, out.options()); });
}

WICK_OUT_BY_COPY(normal, Overlap::Identical, (const Tensor& mean, double std, const optional<Generator>& generator));

WICK_OUT_BY_COPY(normal, Overlap::Identical, (double mean, const Tensor& std, const optional<Generator>& generator));

WICK_OUT_BY_COPY(normal, Overlap::Identical,
                 (const Tensor& mean, const Tensor& std, const optional<Generator>& generator));

WICK_COMPOSITE_METHOD(bernoulli_,
                      (const Tensor& self, const Tensor& p, const optional<Generator>& generator) -> Tensor&) {
  return self.copy_(trials(self.sizes(), p, self.device(), generator));
}

Tensor& Tensor::bernoulli_(double p, const optional<Generator>& generator) const {
  return bernoulli_(wrap_number(p), generator);
}

WICK_COMPOSITE(bernoulli, (const Tensor& self, const Tensor& p, const optional<Generator>& generator) -> Tensor) {
  return trials(self.sizes(), p, self.device(), generator).to(self.scalar_type());
}

Tensor bernoulli(const Tensor& self, const optional<Generator>& generator) { return bernoulli(self, self, generator); }
Tensor bernoulli(const Tensor& self, double p, const optional<Generator>& generator) {
  return bernoulli(self, wrap_number(p), generator);
}

WICK_COMPOSITE(bernoulli_out, (Tensor& out, const Tensor& self, const optional<Generator>& generator) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Identical, {self},
                            [&] { return trials(self.sizes(), self, self.device(), generator); });
}

WICK_COMPOSITE(multinomial, (const Tensor& self, int64_t num_samples, bool replacement,
                             const optional<Generator>& generator) -> Tensor) {
  require(self.dim() == 1 || self.dim() == 2, "the weights have sizes {} but must be a vector or a matrix",
          self.sizes());
  require_floating("the weight", self.scalar_type());
  require(
      num_samples > 0 && (replacement || num_samples <= self.size(-1)),
      "{} samples cannot be drawn from {} classes; draw at least one, and more than there are only with replacement",
      num_samples, self.size(-1));
  const Tensor weights = self.detach().to(kDouble);
  ops::check_range(weights, ops::Range::NotNegative);
  ops::check_range(weights.sum(-1), ops::Range::TotalWeight);
  if (!replacement) {
    // Each class draws an exponential waiting time whose rate is its weight. The earliest ones are a weighted sample.
    const Tensor times = rand(self.sizes(), generator, weights.options()).log().neg() / weights;
    return std::get<1>(times.topk(num_samples, -1, /*largest=*/false));
  }
  Dims sizes = self.sizes();
  sizes.back() = num_samples;
  const Tensor totals = weights.cumsum(-1);
  return searchsorted(totals / totals.narrow(-1, -1, 1), rand(sizes, generator, weights.options()), false,
                      /*right=*/true);
}

WICK_OUT_BY_COPY(multinomial, Overlap::Any,
                 (const Tensor& self, int64_t num_samples, bool replacement, const optional<Generator>& generator));

Tensor Tensor::bernoulli(const optional<Generator>& generator) const { return wick::bernoulli(*this, generator); }
Tensor Tensor::bernoulli(double p, const optional<Generator>& generator) const {
  return wick::bernoulli(*this, p, generator);
}
Tensor Tensor::multinomial(int64_t num_samples, bool replacement, const optional<Generator>& generator) const {
  return wick::multinomial(*this, num_samples, replacement, generator);
}

}  // namespace wick
