#pragma once

#include <wick/core/arg.h>
#include <wick/optim/optimizer.h>

namespace wick {
namespace train {
class WeightUpdate;
}

struct GradScalerOptions {
  WICK_ARG(double, init_scale) = 65536;
  /// The scale grows by `growth_factor` after `growth_interval` updates with no overflow, and shrinks at each overflow.
  WICK_ARG(double, growth_factor) = 2;
  WICK_ARG(double, backoff_factor) = 0.5;
  WICK_ARG(int64_t, growth_interval) = 2000;
  /// If false, the scaler scales nothing and takes every step.
  WICK_ARG(bool, enabled) = true;
};

/// Multiplies the loss so that small float16 gradients do not vanish, and skips the steps in which some overflow.
/// An iteration is `scale(loss).backward()`, then `step` for each optimizer, and then `update`.
class WICK_API GradScaler {
 public:
  explicit GradScaler(const GradScalerOptions& options = {});

  /// The loss times the scale, in at least float32.
  Tensor scale(const Tensor& loss) const;
  /// Divides the optimizer's gradients by the scale. Call it if you clip them before `step`; otherwise `step` calls it.
  void unscale_(optim::Optimizer& optimizer);
  /// Takes the optimizer's step unless a gradient is infinite or NaN. Returns whether it did, and so waits for a GPU.
  bool step(optim::Optimizer& optimizer);
  /// Ends the iteration, and adjusts the scale or takes the given one.
  void update(optional<double> new_scale = nullopt);

  double get_scale() const { return is_enabled() ? scale_ : 1; }
  bool is_enabled() const { return options_.enabled(); }

  /// The keys are those of Python's `scaler.state_dict()`.
  void save(serialize::OutputArchive& archive) const;
  void load(serialize::InputArchive& archive);

 private:
  friend train::WeightUpdate;

  /// The state of one optimizer whose gradients have been unscaled in this iteration.
  struct PerOptimizerState {
    /// A 0-dim bool. It stays on the gradients' device until the host has read it.
    Tensor found_inf;
    bool has_stepped = false;
  };

  serialize::Fields fields();
  void validate() const;

  GradScalerOptions options_;
  double scale_;
  int64_t updates_without_overflow_ = 0;
  std::unordered_map<const optim::Optimizer*, PerOptimizerState> per_optimizer_;
};

}  // namespace wick
