#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

#include <deque>

namespace wick::optim {

struct WICK_API LBFGSOptions : OptimizerCloneableOptions<LBFGSOptions> {
  LBFGSOptions(double lr = 1);

  double get_lr() const override { return lr_; }
  void set_lr(double rate) override { lr_ = rate; }
  wick::serialize::Fields fields() override;
  void serialize(wick::serialize::OutputArchive& archive) const override;
  void serialize(wick::serialize::InputArchive& archive) override;

  friend bool operator==(const LBFGSOptions& a, const LBFGSOptions& b) {
    return static_cast<const OptimizerOptions&>(a) == b && a.max_eval() == b.max_eval() &&
           a.line_search_fn() == b.line_search_fn();
  }

  WICK_ARG(double, lr);
  /// The most iterations in one step, and the most calls of the closure, which by default are a quarter more.
  WICK_ARG(int64_t, max_iter) = 20;
  WICK_ARG(optional<int64_t>, max_eval);
  /// A step ends once no gradient exceeds the first, or once the loss or the parameters change by less than the second.
  WICK_ARG(double, tolerance_grad) = 1e-7;
  WICK_ARG(double, tolerance_change) = 1e-9;
  WICK_ARG(int64_t, history_size) = 100;
  /// "strong_wolfe", or nothing for steps of the length `lr`.
  WICK_ARG(optional<std::string>, line_search_fn);

  void inherit_and_validate(const OptimizerOptions& defaults) override;
};

/// The state of the whole optimizer, which is kept with its first parameter. Its vectors span all the parameters.
struct WICK_API LBFGSParamState : OptimizerCloneableParamState<LBFGSParamState> {
  wick::serialize::Fields fields() override;
  void serialize(wick::serialize::OutputArchive& archive) const override;
  void serialize(wick::serialize::InputArchive& archive) override;

  WICK_ARG(int64_t, func_evals) = 0;
  WICK_ARG(int64_t, n_iter) = 0;
  /// The last step was `t` times the direction `d`.
  WICK_ARG(double, t) = 0;
  WICK_ARG(Tensor, d);
  WICK_ARG(double, prev_loss) = 0;
  WICK_ARG(Tensor, prev_flat_grad);
  /// The scale of the first guess at the inverse Hessian.
  WICK_ARG(Tensor, H_diag);
  /// The latest changes of the gradient and of the parameters, and the reciprocals of their dot products.
  WICK_ARG(std::deque<Tensor>, old_dirs);
  WICK_ARG(std::deque<Tensor>, old_stps);
  WICK_ARG(std::deque<Tensor>, ro);
};

/// Limited-memory BFGS (Liu and Nocedal, 1989). It takes one group of parameters, on one device.
class WICK_API LBFGS : public Optimizer {
 public:
  explicit LBFGS(const std::vector<OptimizerParamGroup>& param_groups, const LBFGSOptions& defaults = {});
  explicit LBFGS(std::vector<Tensor> params, const LBFGSOptions& defaults = {});

  /// It needs the closure, which it calls many times, and returns the first loss.
  Tensor step(LossClosure closure) override;

 protected:
  std::unique_ptr<OptimizerParamState> new_state() const override;
};

}  // namespace wick::optim
