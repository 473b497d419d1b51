#include <wick/train/callbacks.h>

#include <wick/serialize.h>

#include "src/core/check.h"
#include "src/io/errors.h"
#include "src/train/frozen_weights.h"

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
    model_ = &training.model();
    find_frozen_weights();
  }

  /// A layer that is unfrozen after the best epoch still has the weights of that epoch, until this step.
  void on_before_optimizer_step(Training& /*training*/) override {
    const std::vector<std::string> unfrozen = frozen_.remove_trainable();
    if (unfrozen.empty() || !best_score_.is_set()) return;
    add_copies(add_spares(unfrozen, best_weights_), best_weights_);
  }

  /// A run that had stopped stops again when it is resumed.
  void on_epoch_begin(Training& training) override {
    if (epochs_without_gain_ >= options_.patience()) training.stop();
  }

  void on_epoch_end(Training& training) override {
    epochs_without_gain_ = best_score_.update(training, options_.min_delta()) ? 0 : epochs_without_gain_ + 1;
    if (epochs_without_gain_ == 0 && options_.restore_best()) {
      frozen_.remove_changed(*model_);
      best_weights_.clear();
      for (const auto& weight : model_->state_dict()) {
        if (frozen_.contains(weight.key())) continue;
        if (spares_.contains(weight.key())) spares_.erase(weight.key());
        best_weights_.insert(weight.key(), copy_of(*weight));
      }
    }
    on_epoch_begin(training);
  }

  void on_fit_end(Training& training) override {
    if (!has_best_weights() || training.history().ending == Ending::Interrupted) return;
    const std::vector<std::string> changed = add_spares(frozen_.remove_changed(*model_), best_weights_);
    model_->load_state_dict(best_weights_, /*strict=*/false);
    if (changed.empty()) return;
    training.announce(fmt::format(
        "These frozen weights were first changed after the best epoch, and restore_best has no copy of them, as the "
        "frozen weights are too large; it has left them as they are: {}.",
        io::sample_of(changed)));
  }

  std::string name() const override { return "early_stopping"; }

  void save(OutputArchive& archive) const override {
    best_score_.save(archive);
    archive.write("epochs_without_gain", epochs_without_gain_);
    // A resumed run could not tell that a frozen weight has changed since the best epoch.
    StateDict best = best_weights_;
    if (has_best_weights()) add_spares(train::FrozenWeights(frozen_).remove_changed(*model_), best);
    OutputArchive weights;
    archive.write("best", weights << best);
  }

  void load(InputArchive& archive) override {
    if (!best_score_.load(archive)) return load_without_best_scores(archive);
    archive.read({{"epochs_without_gain", &epochs_without_gain_}});
    InputArchive weights;
    archive.read("best", weights);
    weights >> best_weights_;
    check(!options_.restore_best() || !best_score_.is_set() || !best_weights_.is_empty(), "early_stopping",
          "restore_best was off, so the best weights so far were not kept; leave it off, and load best.safetensors");
    if (!options_.restore_best()) best_weights_.clear();
    find_frozen_weights();
    if (!has_best_weights()) return;
    // The checkpoint has no best copy of a layer that was frozen then, and that the program may have unfrozen since.
    std::vector<std::string> unfrozen = model_->state_dict().keys();
    std::erase_if(unfrozen, [this](const auto& key) { return frozen_.contains(key) || best_weights_.contains(key); });
    add_copies(unfrozen, best_weights_);
  }
  void load_without_best_scores(InputArchive& /*archive*/) override { find_frozen_weights(); }

 private:
  bool has_best_weights() const { return options_.restore_best() && best_score_.is_set(); }

  static Tensor copy_of(const Tensor& weight) { return weight.to(kCPU, /*non_blocking=*/false, /*copy=*/true); }

  /// Adds the weights of those keys as the model has them now.
  void add_copies(const std::vector<std::string>& keys, StateDict& copies) const {
    const StateDict weights = model_->state_dict();
    for (const std::string& key : keys) {
      if (const Tensor* weight = weights.find(key)) copies.insert(key, copy_of(*weight));
    }
  }

  /// Adds the weights of those keys as they were while frozen. Returns the keys that have no spare.
  std::vector<std::string> add_spares(const std::vector<std::string>& keys, StateDict& copies) const {
    std::vector<std::string> lacking;
    for (const std::string& key : keys) {
      if (const Tensor* spare = spares_.find(key)) {
        copies.insert(key, *spare);
      } else {
        lacking.push_back(key);
      }
    }
    return lacking;
  }

  /// A callback may write to a frozen weight without notice, as it does to average the trained ones.
  void copy_spares() {
    // This covers a frozen ResNet-152, and is little beside the base of a language model, which must not be doubled.
    size_t room = size_t{256} << 20;
    spares_.clear();
    for (const auto& weight : model_->state_dict()) {
      if (!frozen_.contains(weight.key()) || weight->nbytes() > room) continue;
      room -= weight->nbytes();
      spares_.insert(weight.key(), copy_of(*weight));
    }
  }

  void find_frozen_weights() {
    if (!options_.restore_best()) return;
    // A frozen batch norm may be put back in training mode at any time, so buffers as small as its statistics are
    // always copied.
    constexpr size_t kLargestStatistics = size_t{32} << 10;
    const StateDict buffers = model_->named_buffers();
    frozen_ = train::FrozenWeights(*model_);
    frozen_.remove_if([&](const std::string& key, const Tensor& tensor) {
      const bool may_be_statistics = tensor.dim() <= 1 && tensor.nbytes() <= kLargestStatistics;
      return best_weights_.contains(key) || (buffers.contains(key) && may_be_statistics);
    });
    copy_spares();
  }

  EarlyStoppingOptions options_;
  BestScore best_score_;
  int64_t epochs_without_gain_ = 0;
  nn::Module* model_ = nullptr;
  /// The weights of the best epoch are these copies, and the model's own tensors for those that are frozen.
  StateDict best_weights_;
  train::FrozenWeights frozen_;
  /// Copies of the frozen weights that there is room for. A checkpoint holds one only after that weight has changed.
  StateDict spares_;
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
    if (options_.trainable_only() && training.rank() == 0) frozen_ = train::FrozenWeights(training.model());
    if (options_.resume()) training.resume_from(latest());
  }

  void on_step_end(Training& training) override {
    if (options_.every_steps() > 0 && training.steps() % options_.every_steps() == 0)
      training.save_checkpoint_without(frozen_, latest());
  }

  void on_epoch_end(Training& training) override {
    const bool owns_best = best_score_.is_set();
    if (best_score_.update(training) && training.rank() == 0) {
      if (!owns_best) rename_earlier_best(training);
      train::archive_without(frozen_.current_fingerprints(training.model()), training.model()).save_to(best());
    }
    training.save_checkpoint_without(frozen_, latest());
  }

  void on_interrupt(Training& training) override { training.save_checkpoint_without(frozen_, latest()); }

  std::string name() const override { return "checkpoints"; }

  void save(OutputArchive& archive) const override {
    best_score_.save(archive);
    OutputArchive keys;
    if (options_.trainable_only()) archive.write("frozen", keys << frozen_);
  }

  void load(InputArchive& archive) override {
    best_score_.load(archive);
    load_without_best_scores(archive);
  }

  void load_without_best_scores(InputArchive& archive) override {
    InputArchive keys;
    if (archive.try_read("frozen", keys)) frozen_.load(keys);
  }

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
  /// Empty unless `trainable_only`.
  train::FrozenWeights frozen_;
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
