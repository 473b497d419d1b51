#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

#include <limits>

// A scheduler sets the learning rates of an optimizer, which must outlive it. Call its `step` after the optimizer's.

namespace wick::optim {
class LRScheduler;
}

namespace wick::detail {

/// Whether the optimizer's learning rates are still those that the scheduler set last.
bool has_set_rates(const optim::LRScheduler& scheduler);

}  // namespace wick::detail

namespace wick::optim {

/// The base of the schedulers whose learning rates depend only on the number of steps.
class WICK_API LRScheduler {
 public:
  LRScheduler(Optimizer& optimizer);
  virtual ~LRScheduler();

  void step();
  /// The present rate of each group.
  std::vector<double> get_last_lr() const { return get_current_lrs(); }

  /// The saved state is the settings, the progress and the current rates. `load` needs the same kind of scheduler, and
  /// gives the optimizer those rates.
  virtual void save(serialize::OutputArchive& archive) const;
  virtual void load(serialize::InputArchive& archive);

 protected:
  /// The next rate of each group.
  virtual std::vector<double> get_lrs() = 0;
  std::vector<double> get_current_lrs() const;
  void set_lrs(const std::vector<double>& rates) const;
  Optimizer& optimizer() const { return *optimizer_; }
  /// The members to save besides the count of steps and the rates.
  virtual serialize::Fields fields();
  /// Throws if those members are out of range.
  virtual void validate() const;

  /// The rates before the first step, from those that the groups had before any scheduler. `SequentialLR` starts with
  /// these.
  virtual std::vector<double> first_lrs(std::vector<double> initial) { return initial; }

  /// The number of calls of `step` that have returned.
  unsigned step_count_ = 0;

 private:
  friend class SequentialLR;
  friend bool detail::has_set_rates(const LRScheduler& scheduler);

  Optimizer* optimizer_;
  mutable std::vector<double> rates_set_;
};

/// Multiplies the rates by `gamma` at every `step_size`-th step.
class WICK_API StepLR : public LRScheduler {
 public:
  StepLR(Optimizer& optimizer, unsigned step_size, double gamma = 0.1);

 private:
  std::vector<double> get_lrs() override;
  serialize::Fields fields() override;
  void validate() const override;

  unsigned step_size_;
  double gamma_;
};

/// Multiplies the rates by a factor that moves linearly from `start_factor` to `end_factor` in `total_iters` steps.
class WICK_API LinearLR : public LRScheduler {
 public:
  explicit LinearLR(Optimizer& optimizer, double start_factor = 1.0 / 3, double end_factor = 1,
                    int64_t total_iters = 5);

 private:
  std::vector<double> get_lrs() override;
  serialize::Fields fields() override;
  void validate() const override;

  std::vector<double> first_lrs(std::vector<double> initial) override;

  double start_factor_;
  double end_factor_;
  int64_t total_iters_;
};

/// Lowers the rates to `eta_min` along half a cosine of `t_max` steps, and then follows the cosine on, back
/// towards the rates that the groups had before any scheduler.
class WICK_API CosineAnnealingLR : public LRScheduler {
 public:
  CosineAnnealingLR(Optimizer& optimizer, int64_t t_max, double eta_min = 0);

 private:
  std::vector<double> get_lrs() override;
  serialize::Fields fields() override;
  void validate() const override;

  std::vector<double> initial_lrs_;
  int64_t t_max_;
  double eta_min_;
};

/// Multiplies the rates by `gamma` at each of the `milestones`, which count steps.
class WICK_API MultiStepLR : public LRScheduler {
 public:
  MultiStepLR(Optimizer& optimizer, IntArrayRef milestones, double gamma = 0.1);

 private:
  std::vector<double> get_lrs() override;
  std::vector<double> first_lrs(std::vector<double> initial) override;
  serialize::Fields fields() override;
  double factor_at(double step) const;

  std::vector<double> milestones_;
  double gamma_;
};

/// Multiplies the rates by `gamma` at every step.
class WICK_API ExponentialLR : public StepLR {
 public:
  ExponentialLR(Optimizer& optimizer, double gamma) : StepLR(optimizer, 1, gamma) {}
};

/// Sets the rates to their initial values times a function of the number of steps: one for all groups, or one each. The
/// functions are not saved.
class WICK_API LambdaLR : public LRScheduler {
 public:
  using Factor = std::function<double(int64_t)>;

  LambdaLR(Optimizer& optimizer, Factor factor) : LambdaLR(optimizer, std::vector{std::move(factor)}) {}
  LambdaLR(Optimizer& optimizer, std::vector<Factor> factors);

 private:
  std::vector<double> get_lrs() override { return rates_at(step_count_ + 1); }
  std::vector<double> first_lrs(std::vector<double> /*initial*/) override { return rates_at(0); }
  std::vector<double> rates_at(int64_t step) const;

  std::vector<Factor> factors_;
};

/// Lowers the rates from their initial values to `eta_min` along half a cosine of `t_0` steps, and starts again, each
/// time for `t_mult` times as long (Loshchilov and Hutter, 2017).
class WICK_API CosineAnnealingWarmRestarts : public LRScheduler {
 public:
  CosineAnnealingWarmRestarts(Optimizer& optimizer, int64_t t_0, int64_t t_mult = 1, double eta_min = 0);

 private:
  std::vector<double> get_lrs() override;
  serialize::Fields fields() override;
  void validate() const override;

  int64_t t_0_;
  int64_t t_mult_;
  double eta_min_;
};

/// Runs schedulers of one optimizer in turn. At each of the rising `milestones` the next starts, from the initial
/// rates.
class WICK_API SequentialLR : public LRScheduler {
 public:
  SequentialLR(Optimizer& optimizer, std::vector<std::shared_ptr<LRScheduler>> schedulers,
               std::vector<int64_t> milestones);

  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  std::vector<double> get_lrs() override;
  std::vector<double> first_lrs(std::vector<double> initial) override { return start(0, std::move(initial)); }
  std::vector<double> start(size_t phase, std::vector<double> initial) const;

  std::vector<std::shared_ptr<LRScheduler>> schedulers_;
  std::vector<int64_t> milestones_;
};

struct OneCycleLROptions {
  /// The share of the steps in which the rate rises.
  WICK_ARG(double, pct_start) = 0.3;
  /// "cos" or "linear".
  WICK_ARG(std::string, anneal_strategy) = "cos";
  /// Whether the momentum, or Adam's first beta, falls from `max_momentum` to `base_momentum` as the rate rises.
  WICK_ARG(bool, cycle_momentum) = true;
  WICK_ARG(double, base_momentum) = 0.85;
  WICK_ARG(double, max_momentum) = 0.95;
  /// The first rate is `max_lr / div_factor`, and the last is the first divided by `final_div_factor`.
  WICK_ARG(double, div_factor) = 25;
  WICK_ARG(double, final_div_factor) = 1e4;
  /// Whether a middle phase lowers the rate back to its first value, in as many steps as it rose.
  WICK_ARG(bool, three_phase) = false;
};

/// Raises the rates to `max_lr`, one for all groups or one each, and lowers them far below where they began (Smith and
/// Topin, 2017). A step past `total_steps` throws.
class WICK_API OneCycleLR : public LRScheduler {
 public:
  OneCycleLR(Optimizer& optimizer, ArrayRef<double> max_lr, int64_t total_steps, OneCycleLROptions options = {});

  void load(serialize::InputArchive& archive) override;

 private:
  std::vector<double> get_lrs() override;
  serialize::Fields fields() override;
  void validate() const override;
  std::vector<double> first_lrs(std::vector<double> /*initial*/) override { return apply_step(0); }
  /// Sets the momentum for a step, and returns its rates.
  std::vector<double> apply_step(int64_t step) const;

  std::vector<double> max_lrs_;
  int64_t total_steps_;
  OneCycleLROptions options_;
};

/// Multiplies the rates by `factor` when a metric has not improved for more than `patience` steps.
class WICK_API ReduceLROnPlateauScheduler {
 public:
  // NOLINTBEGIN(readability-identifier-naming): LibTorch's names
  /// Whether a lower metric is better or a higher one.
  enum SchedulerMode : uint8_t { min, max };
  /// Whether `threshold`, the least change that counts, is relative to the best metric or absolute.
  enum ThresholdMode : uint8_t { rel, abs };
  // NOLINTEND(readability-identifier-naming)

  /// After a change, `cooldown` steps do not count. `min_lr` is empty, or has one lower bound for all groups, or one
  /// for each. A change of less than `eps` is not made.
  ReduceLROnPlateauScheduler(Optimizer& optimizer, SchedulerMode mode = min, double factor = 0.1, int patience = 10,
                             double threshold = 1e-4, ThresholdMode threshold_mode = rel, int cooldown = 0,
                             const std::vector<float>& min_lr = {}, double eps = 1e-8, bool verbose = false);
  virtual ~ReduceLROnPlateauScheduler();

  void step(double metric);
  SchedulerMode mode() const { return sign_ > 0 ? min : max; }

  /// As for `LRScheduler`.
  virtual void save(serialize::OutputArchive& archive) const;
  virtual void load(serialize::InputArchive& archive);

 private:
  serialize::Fields fields();
  void validate() const;
  void lower_rates() const;

  Optimizer* optimizer_;
  /// 1 or -1. The metric times this is a cost, for which lower is better.
  double sign_;
  double factor_;
  int patience_;
  double threshold_;
  bool is_threshold_relative_;
  int cooldown_;
  std::vector<double> min_lrs_;
  double eps_;
  bool verbose_;

  double least_cost_ = std::numeric_limits<double>::infinity();
  int steps_without_gain_ = 0;
  int cooldown_left_ = 0;
};

}  // namespace wick::optim
