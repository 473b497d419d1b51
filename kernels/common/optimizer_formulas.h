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

/// What a step reads and updates. The state is in the order of the primitive's arguments.
template <class V>
struct StepValues {
  V param;
  V grad;
  V state[kMostStates];
};

template <class V>
WICK_FORMULA void step(const SgdMethod& c, const SgdMethod::PerParameter& own, StepValues<V>& x) {
  V direction = with_weight_decay(x.grad, x.param, c.weight_decay);
  if (c.has_momentum) {
    V& buffer = x.state[0];
    buffer = mul_add(direction, V(own.one_minus_dampening), buffer * V(c.momentum));
    direction = c.nesterov ? mul_add(buffer, V(c.momentum), direction) : buffer;
  }
  x.param = mul_add(direction, V(-c.lr), x.param);
}

template <class V>
WICK_FORMULA void step(const AdamMethod& c, const AdamMethod::PerParameter& own, StepValues<V>& x) {
  auto& [mean, mean_square, max_mean_square] = x.state;
  const V grad = with_weight_decay(x.grad, x.param, c.weight_decay);
  mean = mul_add(grad, V(1 - c.beta1), mean * V(c.beta1));
  mean_square = mul_add(grad * V(1 - c.beta2), grad, mean_square * V(c.beta2));
  if (c.amsgrad) max_mean_square = maximum(max_mean_square, mean_square);
  const V denominator = mul_add(sqrt(c.amsgrad ? max_mean_square : mean_square), V(own.root_scale), V(c.eps));
  x.param = mul_add(mean / denominator, V(-own.step_size), x.param * V(c.shrink));
}

template <class V>
WICK_FORMULA void step(const RmspropMethod& c, const RmspropMethod::PerParameter& /*own*/, StepValues<V>& x) {
  auto& [mean_square, mean, buffer] = x.state;
  const V grad = with_weight_decay(x.grad, x.param, c.weight_decay);
  const V share = 1 - c.alpha;
  mean_square = mul_add(share * grad, grad, mean_square * V(c.alpha));
  V variance = mean_square;
  if (c.centered) {
    // As in `lerp`, this starts from the nearer end, which loses less to rounding.
    mean = c.alpha > 0.5 ? mul_add(share, grad - mean, mean) : mul_add(share - V(1), grad - mean, grad);
    variance = mul_add(-mean, mean, variance);
  }
  const V spread = sqrt(variance) + V(c.eps);
  if (c.has_momentum) {
    buffer = (buffer * V(c.momentum)) + (grad / spread);
    x.param = mul_add(buffer, V(-c.lr), x.param);
  } else {
    x.param = x.param + (V(-c.lr) * grad / spread);
  }
}

template <class V>
WICK_FORMULA void step(const AdagradMethod& c, const AdagradMethod::PerParameter& own, StepValues<V>& x) {
  V& sum = x.state[0];
  const V grad = with_weight_decay(x.grad, x.param, c.weight_decay);
  sum = mul_add(grad, grad, sum);
  x.param = x.param + (V(-own.lr) * grad / (sqrt(sum) + V(c.eps)));
}

}  // namespace wick::formulas
