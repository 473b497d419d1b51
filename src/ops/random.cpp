#include <wick/ops/random.h>

#include <wick/dispatch/op.h>
#include <wick/ops/complex.h>
#include <wick/ops/copy.h>

#include "src/ops/factory.h"
#include "src/ops/forms.h"

#include <cmath>
#include <numbers>

namespace wick {
namespace ops {
namespace {

TensorSpec real_spec(IntArrayRef sizes, ScalarType dtype) {
  require(isFloatingType(dtype), "the numbers are real, but the dtype is {}; use a floating one, or randint", dtype);
  return TensorSpec::dense(sizes, dtype);
}

TensorSpec uniform_rule(IntArrayRef sizes, ScalarType dtype, Device /*device*/, double from, double to,
                        const Generator& /*generator*/) {
  TensorSpec spec = real_spec(sizes, dtype);
  require(from <= to, "the interval from {} to {} is empty; put the lower end first", from, to);
  require(
      std::isfinite(to - from) && Scalar(from).fits(dtype) && Scalar(to).fits(dtype) && Scalar(to - from).fits(dtype),
      "the interval from {} to {} does not fit in {}; narrow it", from, to, dtype);
  return spec;
}

TensorSpec normal_rule(IntArrayRef sizes, ScalarType dtype, Device /*device*/, double /*mean*/, double deviation,
                       const Generator& /*generator*/) {
  require(deviation >= 0, "the standard deviation is {}; use 0 or more", deviation);
  return real_spec(sizes, dtype);
}

TensorSpec randint_rule(IntArrayRef sizes, ScalarType dtype, Device /*device*/, int64_t low, int64_t high,
                        const Generator& /*generator*/) {
  require(low < high, "there is no integer in [{}, {}); make high greater than low", low, high);
  const bool unsigned_type = dtype == kByte || dtype == kBool;
  require(Scalar(low).fits(dtype) && Scalar(high - 1).fits(dtype) && (!unsigned_type || low >= 0) &&
              (dtype != kBool || high <= 2),
          "[{}, {}) does not fit in {}; use a wider dtype", low, high, dtype);
  return TensorSpec::dense(sizes, dtype);
}

TensorSpec bernoulli_rule(IntArrayRef sizes, Device /*device*/, double p, const Generator& /*generator*/) {
  require(p >= 0 && p <= 1, "the probability is {}; use 0 to 1", p);
  return TensorSpec::dense(sizes, kBool);
}

TensorSpec masked_scale_rule(const Tensor& self, const Tensor& mask, const Tensor& scale) {
  require(self.is_floating_point(), "the tensor is {}; convert it to a floating dtype with .to()", self.scalar_type());
  return pointwise_spec({&self, &mask, &scale}, self.scalar_type());
}

}  // namespace

constinit RandomRealOp uniform{"uniform(sizes, dtype, device, from, to, generator)", uniform_rule, Tags::Random,
                               kNotDifferentiable};
constinit RandomRealOp normal{"normal(sizes, dtype, device, mean, std, generator)", normal_rule, Tags::Random,
                              kNotDifferentiable};
constinit decltype(randint) randint{"randint(sizes, dtype, device, low, high, generator)", randint_rule, Tags::Random,
                                    kNotDifferentiable};
constinit decltype(bernoulli) bernoulli{"bernoulli(sizes, device, p, generator)", bernoulli_rule, Tags::Random,
                                        kNotDifferentiable};

constinit TernaryOp masked_scale{
    "masked_scale(self, mask, scale)", masked_scale_rule, Tags::Pointwise,
    gradient("self", "grad, mask, scale", [](const Tensor& grad, const Tensor& mask, const Tensor& scale) {
      return masked_scale(grad, mask, scale);
    })};

}  // namespace ops

namespace {

const Generator& or_default(const optional<Generator>& generator) {
  return generator ? *generator : default_generator();
}

/// Draws from `uniform` on [0, 1), or from `normal` with mean 0 and deviation 1.
Tensor draw(const ops::RandomRealOp& op, const TensorSpec& spec, const TensorOptions& options,
            const optional<Generator>& generator) {
  if (isComplexType(spec.dtype)) {
    const Tensor numbers = ops::empty(spec, device_for(options));
    return finish(&op == &ops::normal ? numbers.normal_(0, 1, generator) : numbers.uniform_(0, 1, generator), options);
  }
  const Tensor drawn = op(spec.sizes, spec.dtype, device_for(options), 0, 1, or_default(generator));
  return finish(drawn.strides() == spec.strides ? drawn : ops::copy(drawn, spec), options);
}

Tensor& draw_out(const ops::RandomRealOp& op, Tensor& out, IntArrayRef sizes, const optional<Generator>& generator) {
  if (out.is_complex()) {
    return forms::copy_to_out(out, forms::Overlap::Any, {},
                              [&] { return draw(op, spec_for(sizes, out.options()), out.options(), generator); });
  }
  op.out(out, sizes, out.scalar_type(), out.device(), 0, 1, or_default(generator));
  return out;
}

bool drops_any(const Tensor& self, double p, bool train) {
  require(self.defined(), "self is an undefined tensor; assign it a value first");
  require(p >= 0 && p <= 1, "the probability is {}; use 0 to 1", p);
  return train && p > 0;
}

constexpr auto dropout_body = [](const auto& to, const Tensor& self, double p) -> decltype(auto) {
  const Tensor kept = ops::bernoulli(self.sizes(), self.device(), 1 - p, default_generator());
  return to(ops::masked_scale, self, kept, p < 1 ? 1 / (1 - p) : 0);
};

}  // namespace

Tensor rand(IntArrayRef sizes, TensorOptions options) { return rand(sizes, nullopt, options); }
WICK_COMPOSITE(rand, (IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options) -> Tensor) {
  return draw(ops::uniform, spec_for(sizes, options), options, generator);
}
Tensor rand_like(const Tensor& self, TensorOptions options, optional<MemoryFormat> format) {
  return rand_like(self, nullopt, options, format);
}
WICK_COMPOSITE(rand_like, (const Tensor& self, const optional<Generator>& generator, TensorOptions options,
                           optional<MemoryFormat> format) -> Tensor) {
  return draw(ops::uniform, spec_like(self, options, format), self.options().merge_in(options), generator);
}
Tensor& rand_out(Tensor& out, IntArrayRef sizes) { return rand_out(out, sizes, nullopt); }
WICK_COMPOSITE(rand_out, (Tensor& out, IntArrayRef sizes, const optional<Generator>& generator) -> Tensor&) {
  return draw_out(ops::uniform, out, sizes, generator);
}

Tensor randn(IntArrayRef sizes, TensorOptions options) { return randn(sizes, nullopt, options); }
WICK_COMPOSITE(randn, (IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options) -> Tensor) {
  return draw(ops::normal, spec_for(sizes, options), options, generator);
}
Tensor randn_like(const Tensor& self, TensorOptions options, optional<MemoryFormat> format) {
  return randn_like(self, nullopt, options, format);
}
WICK_COMPOSITE(randn_like, (const Tensor& self, const optional<Generator>& generator, TensorOptions options,
                            optional<MemoryFormat> format) -> Tensor) {
  return draw(ops::normal, spec_like(self, options, format), self.options().merge_in(options), generator);
}
Tensor& randn_out(Tensor& out, IntArrayRef sizes) { return randn_out(out, sizes, nullopt); }
WICK_COMPOSITE(randn_out, (Tensor& out, IntArrayRef sizes, const optional<Generator>& generator) -> Tensor&) {
  return draw_out(ops::normal, out, sizes, generator);
}

Tensor randint(int64_t high, IntArrayRef sizes, TensorOptions options) {
  return randint(0, high, sizes, nullopt, options);
}
Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, TensorOptions options) {
  return randint(low, high, sizes, nullopt, options);
}
Tensor randint(int64_t high, IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options) {
  return randint(0, high, sizes, generator, options);
}
Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, const optional<Generator>& generator,
               TensorOptions options) {
  return finish(
      ops::randint(sizes, options.dtype_opt().value_or(kLong), device_for(options), low, high, or_default(generator)),
      options);
}

Tensor& Tensor::uniform_(double from, double to, const optional<Generator>& generator) const {
  if (is_complex()) {
    view_as_real(*this).uniform_(from, to, generator);
    return const_cast<Tensor&>(*this);
  }
  return ops::uniform.in_place(*this, sizes(), scalar_type(), device(), from, to, or_default(generator));
}

Tensor& Tensor::normal_(double mean, double std, const optional<Generator>& generator) const {
  if (is_complex()) {
    // Each part has half of the variance.
    view_as_real(*this).normal_(mean, std / std::numbers::sqrt2, generator);
    return const_cast<Tensor&>(*this);
  }
  return ops::normal.in_place(*this, sizes(), scalar_type(), device(), mean, std, or_default(generator));
}

WICK_COMPOSITE(dropout, (const Tensor& self, double p, bool train) -> Tensor) {
  return drops_any(self, p, train) ? dropout_body(forms::Functional{}, self, p) : self;
}

WICK_COMPOSITE(dropout_, (const Tensor& self, double p, bool train) -> Tensor&) {
  if (!drops_any(self, p, train)) return const_cast<Tensor&>(self);
  return dropout_body(forms::InPlace{self}, self, p);
}

}  // namespace wick
