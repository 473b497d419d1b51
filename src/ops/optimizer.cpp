#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/core/check.h"
#include "src/core/visit_dtype.h"

namespace wick::ops {
namespace {

void require_like_parameter(const Tensor& param, const Tensor& other, const char* name) {
  if (!other.defined()) return;
  const ScalarType dtype = other.scalar_type();
  require(other.sizes() == param.sizes() && (dtype == param.scalar_type() || dtype == widened(param.scalar_type())),
          "the parameter is {} {} but its {} is {} {}; after changing a parameter, make a new optimizer",
          param.scalar_type(), param.sizes(), name, other.scalar_type(), other.sizes());
}

void require_trainable(const Tensor& param, const Tensor& grad) {
  require(param.is_floating_point(), "the parameter is {}; convert it to a floating dtype", param.scalar_type());
  require_like_parameter(param, grad, "grad");
}

void sgd_rule(const Tensor& param, const Tensor& grad, const Tensor& momentum_buffer, double /*lr*/,
              double /*momentum*/, double /*dampening*/, double /*weight_decay*/, bool /*nesterov*/) {
  require_trainable(param, grad);
  require_like_parameter(param, momentum_buffer, "momentum_buffer");
}

void adam_rule(const Tensor& param, const Tensor& grad, const Tensor& exp_avg, const Tensor& exp_avg_sq,
               const Tensor& max_exp_avg_sq, int64_t step, double /*lr*/, double /*beta1*/, double /*beta2*/,
               double /*eps*/, double /*weight_decay*/, bool /*decoupled*/) {
  require_trainable(param, grad);
  require_like_parameter(param, exp_avg, "exp_avg");
  require_like_parameter(param, exp_avg_sq, "exp_avg_sq");
  require_like_parameter(param, max_exp_avg_sq, "max_exp_avg_sq");
  require(step >= 1, "step is {}; count steps from 1", step);
}

}  // namespace

constinit decltype(sgd_step) sgd_step{
    "sgd_step(param!, grad, momentum_buffer?!, lr, momentum, dampening, weight_decay, nesterov)", sgd_rule, Tags::None,
    kNotDifferentiable};

constinit decltype(adam_step) adam_step{
    "adam_step(param!, grad, exp_avg!, exp_avg_sq!, max_exp_avg_sq?!, step, lr, beta1, beta2, eps, weight_decay, "
    "decoupled)",
    adam_rule, Tags::None, kNotDifferentiable};

}  // namespace wick::ops
