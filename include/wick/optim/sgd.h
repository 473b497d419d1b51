#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

namespace wick::optim {

struct WICK_API SGDOptions : OptimizerCloneableOptions<SGDOptions> {
  SGDOptions(double lr);

  double get_lr() const override;
  void set_lr(double lr) override;
  wick::serialize::Fields fields() override;

  WICK_DETAIL_INHERITABLE_ARG(SGDOptions, double, lr) = 0;
  WICK_DETAIL_INHERITABLE_ARG(SGDOptions, double, momentum) = 0;
  /// After the first step, each gradient is multiplied by 1 - dampening before it is added to the momentum.
  WICK_DETAIL_INHERITABLE_ARG(SGDOptions, double, dampening) = 0;
  WICK_DETAIL_INHERITABLE_ARG(SGDOptions, double, weight_decay) = 0;
  WICK_DETAIL_INHERITABLE_ARG(SGDOptions, bool, nesterov) = false;

  void inherit_and_validate(const OptimizerOptions& defaults) override;
};

struct WICK_API SGDParamState : OptimizerCloneableParamState<SGDParamState> {
  wick::serialize::Fields fields() override;

  WICK_ARG(Tensor, momentum_buffer);
};

/// Stochastic gradient descent, with momentum if wanted.
class WICK_API SGD : public Optimizer {
 public:
  explicit SGD(const std::vector<OptimizerParamGroup>& param_groups, const SGDOptions& defaults);
  explicit SGD(std::vector<Tensor> params, const SGDOptions& defaults);

  Tensor step(LossClosure closure = nullptr) override;

 protected:
  std::unique_ptr<OptimizerParamState> new_state() const override;
};

}  // namespace wick::optim
