#include <wick/optim/adam.h>

#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/optimizer.h>

#include "src/optim/step.h"

namespace wick {
namespace {

template <class Options>
constexpr bool kDecoupled = std::is_same_v<Options, optim::AdamWOptions>;

template <class Options>
constexpr const char* kName = kDecoupled<Options> ? "AdamW" : "Adam";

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
Tensor take_step(Optimizer& optimizer, const Optimizer::LossClosure& closure) {
  return step_each<Options>(kName<Options>, optimizer, closure, [&](const Tensor& parameter, const Options& options) {
    auto& state = state_of<AdamParamState>(optimizer, parameter);
    const auto [beta1, beta2] = options.betas();
    ops::adam_step(as_reals(parameter), as_reals(parameter.grad()), state_tensor(state.exp_avg(), parameter),
                   state_tensor(state.exp_avg_sq(), parameter),
                   options.amsgrad() ? state_tensor(state.max_exp_avg_sq(), parameter) : Tensor(), state.step() + 1,
                   options.lr(), beta1, beta2, options.eps(), options.weight_decay(), kDecoupled<Options>);
    ++state.step();
  });
}

}  // namespace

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

Tensor Adam::step(LossClosure closure) { return take_step<AdamOptions>(*this, closure); }

AdamWOptions::AdamWOptions() : AdamOptionsBase(/*default_weight_decay=*/0.01) {}
AdamWOptions::AdamWOptions(double rate) : AdamWOptions() { lr(rate); }

AdamW::AdamW(const std::vector<OptimizerParamGroup>& param_groups, const AdamWOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {}

AdamW::AdamW(std::vector<Tensor> params, const AdamWOptions& defaults)
    : Optimizer(std::move(params), defaults.clone()) {}

std::unique_ptr<OptimizerParamState> AdamW::new_state() const { return std::make_unique<AdamParamState>(); }

Tensor AdamW::step(LossClosure closure) { return take_step<AdamWOptions>(*this, closure); }

}  // namespace optim
}  // namespace wick
