#include <wick/optim/rmsprop.h>

#include <wick/ops/create.h>

#include "src/optim/step.h"

namespace wick::optim {

RMSpropOptions::RMSpropOptions() = default;
RMSpropOptions::RMSpropOptions(double lr) { lr_.set(lr); }
double RMSpropOptions::get_lr() const { return lr(); }
void RMSpropOptions::set_lr(double lr) { lr_.set(lr); }

void RMSpropOptions::inherit_and_validate(const OptimizerOptions& defaults) {
  const auto& from = static_cast<const RMSpropOptions&>(defaults);
  lr_.inherit(from.lr_);
  alpha_.inherit(from.alpha_);
  eps_.inherit(from.eps_);
  weight_decay_.inherit(from.weight_decay_);
  momentum_.inherit(from.momentum_);
  centered_.inherit(from.centered_);

  check_not_negative("RMSprop", "lr", lr());
  check_not_negative("RMSprop", "alpha", alpha());
  check_not_negative("RMSprop", "eps", eps());
  check_not_negative("RMSprop", "weight_decay", weight_decay());
  check_not_negative("RMSprop", "momentum", momentum());
}

serialize::Fields RMSpropOptions::fields() {
  return {{"lr", &lr()},
          {"alpha", &alpha()},
          {"eps", &eps()},
          {"weight_decay", &weight_decay()},
          {"momentum", &momentum()},
          {"centered", &centered()}};
}

serialize::Fields RMSpropParamState::fields() {
  return {{"step", &step()},
          {"square_avg", &square_avg()},
          {"momentum_buffer", &momentum_buffer()},
          {"grad_avg", &grad_avg()}};
}

RMSprop::RMSprop(const std::vector<OptimizerParamGroup>& param_groups, const RMSpropOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {}

RMSprop::RMSprop(std::vector<Tensor> params, const RMSpropOptions& defaults)
    : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> RMSprop::new_state() const { return std::make_unique<RMSpropParamState>(); }

Tensor RMSprop::step(LossClosure closure) {
  return step_each<RMSpropOptions>(
      "RMSprop", *this, closure, [this](const Tensor& parameter, const RMSpropOptions& options) {
        auto& state = state_of<RMSpropParamState>(*this, parameter);
        const Tensor grad = decayed_gradient(parameter, options.weight_decay());
        const double share = 1 - options.alpha();
        Tensor variance = state_tensor(state.square_avg(), parameter).mul_(options.alpha()).addcmul_(grad, grad, share);
        if (options.centered()) {
          const Tensor mean = state_tensor(state.grad_avg(), parameter).lerp_(grad, share);
          variance = variance.addcmul(mean, mean, -1);
        }
        const Tensor spread = variance.sqrt().add_(options.eps());
        if (options.momentum() > 0) {
          as_reals(parameter).add_(
              state_tensor(state.momentum_buffer(), parameter).mul_(options.momentum()).addcdiv_(grad, spread),
              -options.lr());
        } else {
          as_reals(parameter).addcdiv_(grad, spread, -options.lr());
        }
        ++state.step();
      });
}

}  // namespace wick::optim
