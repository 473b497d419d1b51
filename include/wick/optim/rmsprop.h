#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

namespace wick::optim {

struct WICK_API RMSpropOptions : OptimizerCloneableOptions<RMSpropOptions> {
  RMSpropOptions();
  RMSpropOptions(double lr);

  double get_lr() const override;
  void set_lr(double lr) override;
  wick::serialize::Fields fields() override;

  WICK_DETAIL_INHERITABLE_ARG(RMSpropOptions, double, lr) = 1e-2;
  /// The decay rate of the running means.
  WICK_DETAIL_INHERITABLE_ARG(RMSpropOptions, double, alpha) = 0.99;
  WICK_DETAIL_INHERITABLE_ARG(RMSpropOptions, double, eps) = 1e-8;
  WICK_DETAIL_INHERITABLE_ARG(RMSpropOptions, double, weight_decay) = 0;
  WICK_DETAIL_INHERITABLE_ARG(RMSpropOptions, double, momentum) = 0;
  /// Whether to divide by the running standard deviation instead.
  WICK_DETAIL_INHERITABLE_ARG(RMSpropOptions, bool, centered) = false;

  void inherit_and_validate(const OptimizerOptions& defaults) override;
};

struct WICK_API RMSpropParamState : OptimizerCloneableParamState<RMSpropParamState> {
  wick::serialize::Fields fields() override;

  WICK_ARG(int64_t, step) = 0;
  WICK_ARG(Tensor, square_avg);
  WICK_ARG(Tensor, momentum_buffer);
  WICK_ARG(Tensor, grad_avg);
};

/// Divides each gradient by its running root mean square (Tieleman and Hinton, 2012).
class WICK_API RMSprop : public Optimizer {
 public:
  explicit RMSprop(const std::vector<OptimizerParamGroup>& param_groups, const RMSpropOptions& defaults = {});
  explicit RMSprop(std::vector<Tensor> params, const RMSpropOptions& defaults = {});

  Tensor step(LossClosure closure = nullptr) override;

 protected:
  std::unique_ptr<OptimizerParamState> new_state() const override;
};

}  // namespace wick::optim
