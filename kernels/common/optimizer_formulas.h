#pragma once

// The optimizers' arithmetic on one element, or on one vector of elements. The file that includes this one must first
// include kernels/common/optimizer.h, and define WICK_FORMULA and the vocabulary of kernels/common/formulas.h.

namespace wick::formulas {

/// If a gradient stays at zero, as a dead unit's does, its running mean decays into the subnormal numbers. Rounding
/// would keep it there forever, and x86 arithmetic on subnormals is many times slower, so it is set to zero.
template <class V>
WICK_FORMULA V flush_subnormal(V x, V smallest_normal) {
  return select(abs(x) < smallest_normal, V(0), x);
}

/// A weight decay of 0 leaves the gradient unchanged, even where the parameter is infinite.
template <class V>
WICK_FORMULA V with_weight_decay(V grad, V param, double weight_decay) {
  return weight_decay == 0 ? grad : mul_add(param, V(weight_decay), grad);
}

template <class V>
WICK_FORMULA V sgd_momentum(V buffer, V grad, const SgdCoefficients& c) {
  return mul_add(grad, V(c.one_minus_dampening), buffer * V(c.momentum));
}

template <class V>
WICK_FORMULA V sgd_direction(V buffer, V grad, const SgdCoefficients& c) {
  return c.nesterov ? mul_add(buffer, V(c.momentum), grad) : buffer;
}

template <class V>
WICK_FORMULA V sgd_param(V param, V direction, const SgdCoefficients& c) {
  return mul_add(direction, V(-c.lr), param);
}

template <class V>
WICK_FORMULA V adam_mean(V mean, V grad, const AdamCoefficients& c) {
  return mul_add(grad, V(1 - c.beta1), mean * V(c.beta1));
}

template <class V>
WICK_FORMULA V adam_mean_square(V mean_square, V grad, const AdamCoefficients& c) {
  return mul_add(grad * V(1 - c.beta2), grad, mean_square * V(c.beta2));
}

template <class V>
WICK_FORMULA V adam_param(V param, V mean, V mean_square, const AdamCoefficients& c) {
  const V denominator = mul_add(sqrt(mean_square), V(c.root_scale), V(c.eps));
  return mul_add(mean / denominator, V(-c.step_size), param * V(c.shrink));
}

}  // namespace wick::formulas
