#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>
#include <wick/optim/schedulers.h>
#include <wick/train/history.h>

namespace wick {
namespace train {
class FrozenWeights;
}

/// A score to watch.
struct Monitor {
  /// The score as a cost, for which lower is better. NaN gives infinity.
  WICK_API double cost(const Scores& scores) const;

  std::string name;
  bool higher_is_better = false;
};

/// A call of `fit` that is in progress, as callbacks see it. Its scores are over all ranks.
class WICK_API Training {
 public:
  virtual ~Training();

  virtual nn::Module& model() = 0;
  virtual optim::Optimizer& optimizer() = 0;
  /// The finished epochs.
  virtual const History& history() const = 0;
  /// After a step, the means over the epoch so far. After an epoch, that epoch's entry in the history.
  virtual const Scores& scores() const = 0;
  /// The number of the optimizer's steps in all epochs so far.
  virtual int64_t steps() const = 0;
  /// 0 unless the optimizer is distributed.
  virtual int rank() const = 0;
  /// Throws unless epochs will have this score. An empty name means "val_loss", or "loss" if there is no validation.
  virtual Monitor monitor(const std::string& name) const = 0;

  /// Prints a message from rank 0, with the progress output. If that is turned off, the message becomes a warning.
  virtual void announce(const std::string& text) = 0;
  /// Ends training before the next step. One rank's call is enough.
  virtual void stop() = 0;
  /// These take effect once all callbacks have handled the event. Every rank must call them, and only rank 0 uses the
  /// file. `resume_from` is for `on_fit_begin`, and does nothing if there is no such file.
  virtual void save_checkpoint(const std::string& path) = 0;
  virtual void resume_from(const std::string& path) = 0;
  /// For the library's own use: the checkpoint has fingerprints in place of those weights.
  virtual void save_checkpoint_without(train::FrozenWeights& frozen, const std::string& path) = 0;
};

/// The base of what `fit` calls as it goes, on every rank and in the order given.
class WICK_API Callback {
 public:
  virtual ~Callback();

  virtual void on_fit_begin(Training& /*training*/) {}
  virtual void on_epoch_begin(Training& /*training*/) {}
  /// Called when the gradients of a step are complete, before they are unscaled or clipped. On a GPU the loss has not
  /// been read yet, so the step may still turn out to have diverged, or to have no target that counts.
  virtual void on_before_optimizer_step(Training& /*training*/) {}
  virtual void on_step_end(Training& /*training*/) {}
  virtual void on_epoch_end(Training& /*training*/) {}
  /// Called when a signal or `stop` ends training within an epoch.
  virtual void on_interrupt(Training& /*training*/) {}
  /// It is not called if `fit` throws.
  virtual void on_fit_end(Training& /*training*/) {}

  /// A checkpoint keeps what `save` writes. On resuming, `load` is called on the callback that has the same name, and
  /// the same position among the callbacks of that name.
  virtual std::string name() const { return "callback"; }
  virtual void save(serialize::OutputArchive& /*archive*/) const {}
  virtual void load(serialize::InputArchive& /*archive*/) {}
  /// Called in place of `load` if the loss or the validation data has changed since the checkpoint, so that its scores
  /// cannot be compared with new ones. A callback that keeps a best score overrides this to leave that out.
  virtual void load_without_best_scores(serialize::InputArchive& archive) { load(archive); }
};

namespace callbacks {

struct EarlyStoppingOptions {
  EarlyStoppingOptions(int64_t patience = 3) : patience_(patience) {}

  /// It stops after this many epochs in a row that are no better than the best.
  WICK_ARG(int64_t, patience);
  WICK_ARG(std::string, monitor);
  /// An improvement must be larger than this to count.
  WICK_ARG(double, min_delta) = 0;
  /// Whether `fit` leaves the model with the weights of the best epoch, unless it is interrupted. At most 256 MiB of
  /// frozen weights are copied for that.
  WICK_ARG(bool, restore_best) = false;
};

WICK_API std::shared_ptr<Callback> early_stopping(const EarlyStoppingOptions& options = {});

struct CheckpointOptions {
  /// The score that decides which epoch is the best.
  WICK_ARG(std::string, monitor);
  /// If not 0, latest.safetensors is also saved at this interval of steps.
  WICK_ARG(int64_t, every_steps) = 0;
  /// Whether training resumes from latest.safetensors, if that exists.
  WICK_ARG(bool, resume) = true;
  /// Whether both files leave out each parameter and buffer that does not require grad, and that is as it was when
  /// `fit` began. Resuming throws unless the model has the same values in those.
  WICK_ARG(bool, trainable_only) = false;
};

/// Keeps two files in a folder. best.safetensors is the model after its best epoch. latest.safetensors is all that
/// training needs to go on, after each epoch and at an interruption. The best weights of an earlier run are renamed to
/// best.1.safetensors, or the next free number.
WICK_API std::shared_ptr<Callback> checkpoints(const std::string& folder, const CheckpointOptions& options = {});

/// These step a scheduler, which must outlive them, and keep it in checkpoints.
WICK_API std::shared_ptr<Callback> schedule_each_step(optim::LRScheduler& scheduler);
WICK_API std::shared_ptr<Callback> schedule_each_epoch(optim::LRScheduler& scheduler);
WICK_API std::shared_ptr<Callback> schedule_each_epoch(optim::ReduceLROnPlateauScheduler& scheduler,
                                                       const std::string& monitor = {});

WICK_API std::shared_ptr<Callback> after_each_step(std::function<void(Training&)> function);
WICK_API std::shared_ptr<Callback> after_each_epoch(std::function<void(Training&)> function);

}  // namespace callbacks
}  // namespace wick
