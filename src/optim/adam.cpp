#include <wick/optim/adam.h>

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/optim/step.h"

namespace wick {
namespace {

template <class Options>
constexpr const char* kName = std::is_same_v<Options, optim::AdamWOptions> ? "AdamW" : "Adam";

}  // namespace

template <class Options>
void detail::AdamOptionsBase<Options>::inherit_and_validate(const optim::OptimizerOptions& defaults) {
  const auto& from = static_cast<const AdamOptionsBase&>(defaults);
  lr_.inherit(from.lr_);
  betas_.inherit(from.betas_);
  eps_.inherit(from.eps_);
  weight_decay_.inherit(from.weight_decay_);
  amsgrad_.inherit(from.amsgrad_);

  optim::check_not_negative(kName<Options>, "lr", lr());
  optim::check_not_negative(kName<Options>, "eps", eps());
  optim::check_not_negative(kName<Options>, "weight_decay", weight_decay());
  const auto [beta1, beta2] = betas();
  check(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1, kName<Options>,
        "betas are {} and {}; each must be at least 0 and less than 1", beta1, beta2);
}

template <class Options>
serialize::Fields detail::AdamOptionsBase<Options>::fields() {
  return {
      {"lr", &lr()}, {"betas", &betas()}, {"eps", &eps()}, {"weight_decay", &weight_decay()}, {"amsgrad", &amsgrad()}};
}

template struct detail::AdamOptionsBase<optim::AdamOptions>;
template struct detail::AdamOptionsBase<optim::AdamWOptions>;

namespace optim {
namespace {

template <class Options>
void step_with(const ops::AdamStepOp& primitive, Step& step) {
  const auto gather = [](const Options& options, StepBatch& batch) {
    auto& state = batch.state_of_parameter<AdamParamState>();
    batch.add_state(0, state.exp_avg());
    batch.add_state(1, state.exp_avg_sq());
    if (options.amsgrad()) batch.add_state(2, state.max_exp_avg_sq());
    batch.add_number(batch.count_step(state.step()));
  };
  step.run<Options>(kName<Options>, gather, [&primitive](const Options& options, const StepBatch& batch) {
    const auto [beta1, beta2] = options.betas();
    primitive(batch.params(), batch.grads(), batch.states(0), batch.states(1), batch.states(2), batch.skip(),
              /*steps=*/batch.numbers(), options.lr(), beta1, beta2, options.eps(), options.weight_decay());
  });
}

}  // namespace

void step_adam(Step& step) { step_with<AdamOptions>(ops::adam_step, step); }
void step_adamw(Step& step) { step_with<AdamWOptions>(ops::adamw_step, step); }

serialize::Fields AdamParamState::fields() {
  return {
      {"step", &step()}, {"exp_avg", &exp_avg()}, {"exp_avg_sq", &exp_avg_sq()}, {"max_exp_avg_sq", &max_exp_avg_sq()}};
}

AdamOptions::AdamOptions() : AdamOptionsBase(/*default_weight_decay=*/0) {}
AdamOptions::AdamOptions(double rate) : AdamOptions() { lr(rate); }

Adam::Adam(const std::vector<OptimizerParamGroup>& param_groups, const AdamOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {}

Adam::Adam(std::vector<Tensor> params, const AdamOptions& defaults) : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> Adam::new_state() const { return std::make_unique<AdamParamState>(); }

Tensor Adam::step(LossClosure closure) { return take_step(*this, closure, step_adam); }

AdamWOptions::AdamWOptions() : AdamOptionsBase(/*default_weight_decay=*/0.01) {}
AdamWOptions::AdamWOptions(double rate) : AdamWOptions() { lr(rate); }

AdamW::AdamW(const std::vector<OptimizerParamGroup>& param_groups, const AdamWOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {}

AdamW::AdamW(std::vector<Tensor> params, const AdamWOptions& defaults)
    : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> AdamW::new_state() const { return std::make_unique<AdamParamState>(); }

Tensor AdamW::step(LossClosure closure) { return take_step(*this, closure, step_adamw); }

}  // namespace optim
}  // namespace wick
