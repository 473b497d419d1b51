#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

namespace wick::optim {

struct WICK_API AdagradOptions : OptimizerCloneableOptions<AdagradOptions> {
  AdagradOptions();
  AdagradOptions(double lr);

  double get_lr() const override;
  void set_lr(double lr) override;
  wick::serialize::Fields fields() override;

  WICK_DETAIL_INHERITABLE_ARG(AdagradOptions, double, lr) = 1e-2;
  /// After n steps, the rate is lr / (1 + n * lr_decay).
  WICK_DETAIL_INHERITABLE_ARG(AdagradOptions, double, lr_decay) = 0;
  WICK_DETAIL_INHERITABLE_ARG(AdagradOptions, double, weight_decay) = 0;
  WICK_DETAIL_INHERITABLE_ARG(AdagradOptions, double, initial_accumulator_value) = 0;
  WICK_DETAIL_INHERITABLE_ARG(AdagradOptions, double, eps) = 1e-10;

  void inherit_and_validate(const OptimizerOptions& defaults) override;
};

struct WICK_API AdagradParamState : OptimizerCloneableParamState<AdagradParamState> {
  wick::serialize::Fields fields() override;

  WICK_ARG(int64_t, step) = 0;
  WICK_ARG(Tensor, sum);
};

/// Divides each gradient by the root of the sum of its squares so far (Duchi, Hazan and Singer, 2011).
class WICK_API Adagrad : public Optimizer {
 public:
  explicit Adagrad(const std::vector<OptimizerParamGroup>& param_groups, const AdagradOptions& defaults = {});
  explicit Adagrad(std::vector<Tensor> params, const AdagradOptions& defaults = {});

  Tensor step(LossClosure closure = nullptr) override;

 protected:
  std::unique_ptr<OptimizerParamState> new_state() const override;
};

}  // namespace wick::optim
