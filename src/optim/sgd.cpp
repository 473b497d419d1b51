#include <wick/optim/sgd.h>

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/optim/step.h"

namespace wick::optim {

SGDOptions::SGDOptions(double lr) { lr_.set(lr); }
double SGDOptions::get_lr() const { return lr(); }
void SGDOptions::set_lr(double lr) { lr_.set(lr); }

void SGDOptions::inherit_and_validate(const OptimizerOptions& defaults) {
  const auto& from = static_cast<const SGDOptions&>(defaults);
  momentum_.inherit(from.momentum_);
  dampening_.inherit(from.dampening_);
  weight_decay_.inherit(from.weight_decay_);
  nesterov_.inherit(from.nesterov_);

  check_not_negative("SGD", "lr", lr());
  check_not_negative("SGD", "momentum", momentum());
  check_not_negative("SGD", "weight_decay", weight_decay());
  check(!nesterov() || (momentum() > 0 && dampening() == 0), "SGD",
        "momentum is {} and dampening is {}; nesterov needs some momentum and no dampening", momentum(), dampening());
}

serialize::Fields SGDOptions::fields() {
  return {{"lr", &lr()},
          {"momentum", &momentum()},
          {"dampening", &dampening()},
          {"weight_decay", &weight_decay()},
          {"nesterov", &nesterov()}};
}

serialize::Fields SGDParamState::fields() { return {{"momentum_buffer", &momentum_buffer()}}; }

SGD::SGD(const std::vector<OptimizerParamGroup>& param_groups, const SGDOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {}

SGD::SGD(std::vector<Tensor> params, const SGDOptions& defaults) : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> SGD::new_state() const { return std::make_unique<SGDParamState>(); }

Tensor SGD::step(LossClosure closure) { return take_step(*this, closure, step_sgd); }

void step_sgd(Step& step) {
  const auto gather = [](const SGDOptions& options, StepBatch& batch) {
    if (options.momentum() == 0) return;
    Tensor& buffer = batch.state_of_parameter<SGDParamState>().momentum_buffer();
    // The momentum starts as the whole first gradient.
    batch.add_number(buffer.defined() ? 0 : 1);
    batch.add_state(0, buffer);
  };
  step.run<SGDOptions>("SGD", gather, [](const SGDOptions& options, const StepBatch& batch) {
    ops::sgd_step(batch.params(), batch.grads(), batch.states(0), batch.skip(), /*is_first=*/batch.numbers(),
                  options.lr(), options.momentum(), options.dampening(), options.weight_decay(), options.nesterov());
  });
}

}  // namespace wick::optim
