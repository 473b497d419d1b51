#include <wick/optim/rmsprop.h>

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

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

Tensor RMSprop::step(LossClosure closure) { return take_step(*this, closure, step_rmsprop); }

void step_rmsprop(Step& step) {
  const auto gather = [](const RMSpropOptions& options, StepBatch& batch) {
    auto& state = batch.state_of_parameter<RMSpropParamState>();
    batch.add_state(0, state.square_avg());
    if (options.centered()) batch.add_state(1, state.grad_avg());
    if (options.momentum() > 0) batch.add_state(2, state.momentum_buffer());
    batch.count_step(state.step());
  };
  step.run<RMSpropOptions>("RMSprop", gather, [](const RMSpropOptions& options, const StepBatch& batch) {
    ops::rmsprop_step(batch.params(), batch.grads(), batch.states(0), batch.states(1), batch.states(2), batch.skip(),
                      options.lr(), options.alpha(), options.eps(), options.weight_decay(), options.momentum());
  });
}

}  // namespace wick::optim
