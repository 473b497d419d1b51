#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

namespace wick::detail {

/// The options that Adam and AdamW share.
template <class Options>
struct WICK_API AdamOptionsBase : optim::OptimizerCloneableOptions<Options> {
  using betas_t = std::tuple<double, double>;

  explicit AdamOptionsBase(double default_weight_decay) : weight_decay_(default_weight_decay) {}

  double get_lr() const override { return lr(); }
  void set_lr(double rate) override { lr(rate); }
  wick::serialize::Fields fields() override;

  WICK_DETAIL_INHERITABLE_ARG(Options, double, lr) = 1e-3;
  /// The decay rates of the running means of the gradient and of its square.
  WICK_DETAIL_INHERITABLE_ARG(Options, betas_t, betas) = betas_t(0.9, 0.999);
  WICK_DETAIL_INHERITABLE_ARG(Options, double, eps) = 1e-8;
  WICK_DETAIL_INHERITABLE_ARG(Options, double, weight_decay);
  /// Whether to divide by the largest mean square so far, in place of the latest.
  WICK_DETAIL_INHERITABLE_ARG(Options, bool, amsgrad) = false;

  void inherit_and_validate(const optim::OptimizerOptions& defaults) override;
};

}  // namespace wick::detail

namespace wick::optim {

struct WICK_API AdamOptions : detail::AdamOptionsBase<AdamOptions> {
  AdamOptions();
  AdamOptions(double rate);
};

struct WICK_API AdamParamState : OptimizerCloneableParamState<AdamParamState> {
  wick::serialize::Fields fields() override;

  WICK_ARG(int64_t, step) = 0;
  WICK_ARG(Tensor, exp_avg);
  WICK_ARG(Tensor, exp_avg_sq);
  WICK_ARG(Tensor, max_exp_avg_sq);
};

/// Adam (Kingma and Ba, 2015). Weight decay, 0 by default, is added to the gradient.
class WICK_API Adam : public Optimizer {
 public:
  explicit Adam(const std::vector<OptimizerParamGroup>& param_groups, const AdamOptions& defaults = {});
  explicit Adam(std::vector<Tensor> params, const AdamOptions& defaults = {});

  Tensor step(LossClosure closure = nullptr) override;

 protected:
  std::unique_ptr<OptimizerParamState> new_state() const override;
};

struct WICK_API AdamWOptions : detail::AdamOptionsBase<AdamWOptions> {
  AdamWOptions();
  AdamWOptions(double rate);
};
using AdamWParamState = AdamParamState;

/// Adam whose weight decay, 0.01 by default, shrinks the parameters directly (Loshchilov and Hutter, 2019).
class WICK_API AdamW : public Optimizer {
 public:
  explicit AdamW(const std::vector<OptimizerParamGroup>& param_groups, const AdamWOptions& defaults = {});
  explicit AdamW(std::vector<Tensor> params, const AdamWOptions& defaults = {});

  Tensor step(LossClosure closure = nullptr) override;

 protected:
  std::unique_ptr<OptimizerParamState> new_state() const override;
};

}  // namespace wick::optim
