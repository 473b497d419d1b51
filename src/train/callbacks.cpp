#include <wick/train/callbacks.h>

#include <wick/serialize.h>

#include "src/core/check.h"

#include <cmath>
#include <filesystem>

namespace wick {

Training::~Training() = default;
Callback::~Callback() = default;

double Monitor::cost(const Scores& scores) const {
  const double value = scores[name];
  return std::isnan(value) ? INFINITY : higher_is_better ? -value : value;
}

namespace callbacks {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

/// Tracks the best value of a score.
class BestScore {
 public:
  BestScore() = default;
  BestScore(const Training& training, const std::string& name) : monitor_(training.monitor(name)) {}

  /// If the epoch that has just ended improves on the best by more than `margin`, records its score and returns true.
  bool update(const Training& training, double margin = 0) {
    const double cost = monitor_.cost(training.scores());
    if (cost >= least_cost_ - margin) return false;
    least_cost_ = cost;
    return true;
  }

  bool is_set() const { return least_cost_ != INFINITY; }

  void save(OutputArchive& archive) const {
    archive.write("monitor", IValue(monitor_.name));
    archive.write("least_cost", least_cost_);
  }

  /// Returns false, and changes nothing, if what was saved is of another score.
  bool load(const InputArchive& archive) {
    std::string name;
    archive.read({{"monitor", &name}});
    if (name == monitor_.name) archive.read({{"least_cost", &least_cost_}});
    return name == monitor_.name;
  }

 private:
  Monitor monitor_;
  double least_cost_ = INFINITY;
};

class EarlyStopping final : public Callback {
 public:
  explicit EarlyStopping(EarlyStoppingOptions options) : options_(std::move(options)) {
    check(options_.patience() > 0, "early_stopping", "patience is {}; it must be at least 1", options_.patience());
    check(options_.min_delta() >= 0, "early_stopping", "min_delta is {}; it must be 0 or more", options_.min_delta());
  }

  void on_fit_begin(Training& training) override {
    best_score_ = BestScore(training, options_.monitor());
    epochs_without_gain_ = 0;
    best_weights_.clear();
  }

  /// A run that had stopped stops again when it is resumed.
  void on_epoch_begin(Training& training) override {
    if (epochs_without_gain_ >= options_.patience()) training.stop();
  }

  void on_epoch_end(Training& training) override {
    epochs_without_gain_ = best_score_.update(training, options_.min_delta()) ? 0 : epochs_without_gain_ + 1;
    if (epochs_without_gain_ == 0) {
      best_weights_ = options_.restore_best() ? training.model().state_dict() : StateDict();
      for (auto& weight : best_weights_) *weight = weight->to(kCPU, /*non_blocking=*/false, /*copy=*/true);
    }
    on_epoch_begin(training);
  }

  void on_fit_end(Training& training) override {
    if (options_.restore_best() && !best_weights_.is_empty() && training.history().ending != Ending::Interrupted) {
      training.model().load_state_dict(best_weights_);
    }
  }

  std::string name() const override { return "early_stopping"; }

  void save(OutputArchive& archive) const override {
    best_score_.save(archive);
    archive.write("epochs_without_gain", epochs_without_gain_);
    OutputArchive weights;
    archive.write("best", weights << best_weights_);
  }

  void load(InputArchive& archive) override {
    if (!best_score_.load(archive)) return;
    archive.read({{"epochs_without_gain", &epochs_without_gain_}});
    InputArchive weights;
    archive.read("best", weights);
    weights >> best_weights_;
    check(!options_.restore_best() || !best_score_.is_set() || !best_weights_.is_empty(), "early_stopping",
          "restore_best was off, so the best weights so far were not kept; leave it off, and load best.safetensors");
  }
  void load_without_best_scores(InputArchive& /*archive*/) override {}

 private:
  EarlyStoppingOptions options_;
  BestScore best_score_;
  int64_t epochs_without_gain_ = 0;
  StateDict best_weights_;
};

class Checkpoints final : public Callback {
 public:
  Checkpoints(const std::string& folder, CheckpointOptions options) : folder_(folder), options_(std::move(options)) {
    check(!folder.empty(), "checkpoints", "the folder's name is empty; pass \".\" for the present one");
    check(options_.every_steps() >= 0, "checkpoints", "every_steps is {}; it must be 0 or more",
          options_.every_steps());
  }

  void on_fit_begin(Training& training) override {
    best_score_ = BestScore(training, options_.monitor());
    std::error_code error;
    if (training.rank() == 0) std::filesystem::create_directories(folder_, error);
    check(!error, "checkpoints", "cannot make the folder {}: {}; choose another", folder_.string(), error.message());
    // An optimizer that cannot be saved should say so now, and not after an epoch.
    OutputArchive trial;
    training.optimizer().save(trial);
    if (options_.resume()) training.resume_from(latest());
  }

  void on_step_end(Training& training) override {
    if (options_.every_steps() > 0 && training.steps() % options_.every_steps() == 0)
      training.save_checkpoint(latest());
  }

  void on_epoch_end(Training& training) override {
    const bool owns_best = best_score_.is_set();
    if (best_score_.update(training) && training.rank() == 0) {
      if (!owns_best) rename_earlier_best(training);
      wick::save(training.model(), best());
    }
    training.save_checkpoint(latest());
  }

  void on_interrupt(Training& training) override { training.save_checkpoint(latest()); }

  std::string name() const override { return "checkpoints"; }
  void save(OutputArchive& archive) const override { best_score_.save(archive); }
  void load(InputArchive& archive) override { best_score_.load(archive); }
  void load_without_best_scores(InputArchive& /*archive*/) override {}

 private:
  std::string latest() const { return folder_ / "latest.safetensors"; }
  std::string best() const { return folder_ / "best.safetensors"; }

  /// Keeps an existing best.safetensors that came from another run or another score, since nothing has beaten it.
  void rename_earlier_best(Training& training) const {
    std::error_code error;
    if (!std::filesystem::exists(best(), error)) return;
    const auto numbered = [this](int number) { return folder_ / fmt::format("best.{}.safetensors", number); };
    int number = 1;
    while (std::filesystem::exists(numbered(number), error)) ++number;
    const std::string kept = numbered(number);
    std::filesystem::rename(best(), kept, error);
    check(!error, "checkpoints", "cannot rename the earlier {} to {}: {}; move it away, or choose another folder",
          best(), kept, error.message());
    training.announce(fmt::format("The earlier best weights are now in {}.", kept));
  }

  std::filesystem::path folder_;
  CheckpointOptions options_;
  BestScore best_score_;
};

enum class Period : uint8_t { Step, Epoch };

/// Calls a function after each step or each epoch.
class Periodic final : public Callback {
 public:
  Periodic(Period period, std::function<void(Training&)> function) : period_(period), function_(std::move(function)) {
    check(function_ != nullptr, "callbacks", "the function is empty; pass one");
  }

  void on_step_end(Training& training) override {
    if (period_ == Period::Step) function_(training);
  }
  void on_epoch_end(Training& training) override {
    if (period_ == Period::Epoch) function_(training);
  }
  std::string name() const override { return "function"; }

 private:
  Period period_;
  std::function<void(Training&)> function_;
};

}  // namespace

std::shared_ptr<Callback> early_stopping(const EarlyStoppingOptions& options) {
  return std::make_shared<EarlyStopping>(options);
}

std::shared_ptr<Callback> checkpoints(const std::string& folder, const CheckpointOptions& options) {
  return std::make_shared<Checkpoints>(folder, options);
}

std::shared_ptr<Callback> after_each_step(std::function<void(Training&)> function) {
  return std::make_shared<Periodic>(Period::Step, std::move(function));
}

std::shared_ptr<Callback> after_each_epoch(std::function<void(Training&)> function) {
  return std::make_shared<Periodic>(Period::Epoch, std::move(function));
}

}  // namespace callbacks
}  // namespace wick
