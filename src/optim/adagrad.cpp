#include <wick/optim/adagrad.h>

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/optim/step.h"

namespace wick::optim {

AdagradOptions::AdagradOptions() = default;
AdagradOptions::AdagradOptions(double lr) { lr_.set(lr); }
double AdagradOptions::get_lr() const { return lr(); }
void AdagradOptions::set_lr(double lr) { lr_.set(lr); }

void AdagradOptions::inherit_and_validate(const OptimizerOptions& defaults) {
  const auto& from = static_cast<const AdagradOptions&>(defaults);
  lr_.inherit(from.lr_);
  lr_decay_.inherit(from.lr_decay_);
  weight_decay_.inherit(from.weight_decay_);
  initial_accumulator_value_.inherit(from.initial_accumulator_value_);
  eps_.inherit(from.eps_);

  check_not_negative("Adagrad", "lr", lr());
  check_not_negative("Adagrad", "lr_decay", lr_decay());
  check_not_negative("Adagrad", "weight_decay", weight_decay());
  check_not_negative("Adagrad", "initial_accumulator_value", initial_accumulator_value());
  check_not_negative("Adagrad", "eps", eps());
}

serialize::Fields AdagradOptions::fields() {
  return {{"lr", &lr()},
          {"lr_decay", &lr_decay()},
          {"weight_decay", &weight_decay()},
          {"initial_accumulator_value", &initial_accumulator_value()},
          {"eps", &eps()}};
}

serialize::Fields AdagradParamState::fields() { return {{"step", &step()}, {"sum", &sum()}}; }

Adagrad::Adagrad(const std::vector<OptimizerParamGroup>& param_groups, const AdagradOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {}

Adagrad::Adagrad(std::vector<Tensor> params, const AdagradOptions& defaults)
    : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> Adagrad::new_state() const { return std::make_unique<AdagradParamState>(); }

Tensor Adagrad::step(LossClosure closure) { return take_step(*this, closure, step_adagrad); }

void step_adagrad(Step& step) {
  const auto gather = [](const AdagradOptions& options, StepBatch& batch) {
    auto& state = batch.state_of_parameter<AdagradParamState>();
    batch.add_state(0, state.sum(), options.initial_accumulator_value());
    batch.add_number(batch.count_step(state.step()));
  };
  step.run<AdagradOptions>("Adagrad", gather, [](const AdagradOptions& options, const StepBatch& batch) {
    ops::adagrad_step(batch.params(), batch.grads(), batch.states(0), batch.skip(), /*steps=*/batch.numbers(),
                      options.lr(), options.lr_decay(), options.eps(), options.weight_decay());
  });
}

}  // namespace wick::optim
