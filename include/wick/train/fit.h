#pragma once

#include <wick/train/any_batches.h>
#include <wick/train/any_model.h>
#include <wick/train/callbacks.h>
#include <wick/train/metrics.h>

// A model is a module from a tensor to a tensor, its holder, or what `compile` made of it. Batches come from a data
// loader, or any range of `data::Example<>`, and are moved to the model's device. Each function leaves the modules in
// the modes in which it found them.

namespace wick {

struct FitOptions {
  FitOptions(int64_t epochs = 1) : epochs_(epochs) {}

  /// The total number of epochs, including those that a resumed checkpoint has done.
  WICK_ARG(int64_t, epochs);
  /// Batches to evaluate after each epoch.
  WICK_ARG(detail::AnyBatches, validation);
  WICK_ARG(std::vector<Metric>, metrics);
  WICK_ARG(std::vector<std::shared_ptr<Callback>>, callbacks);
  /// The gradients are clipped to this norm before each step.
  WICK_ARG(optional<double>, max_grad_norm);
  /// Whether rank 0 reports its progress, and where, if not to `std::cout`.
  WICK_ARG(bool, verbose) = true;
  WICK_ARG(std::add_pointer_t<std::ostream>, output) = nullptr;
};

/// What `fit` throws when the loss or a weight is no longer finite. That state is never saved in a checkpoint.
class WICK_API TrainingDiverged : public Error {
 public:
  TrainingDiverged(std::string message, History history);

  /// The epochs that were finished.
  const History& history() const { return history_; }

 private:
  History history_;
};

/// Trains a model. Under float16 autocast it scales the loss, and with a `DistributedOptimizer` all ranks train
/// together. Throws if the optimizer has none of the model's parameters.
WICK_API History fit(const detail::AnyModel& model, const Criterion& loss, optim::Optimizer& optimizer,
                     const detail::AnyBatches& batches, const FitOptions& options = {});

/// The loss and the metrics over all batches, in evaluation mode.
WICK_API Scores evaluate(const detail::AnyModel& model, const Criterion& loss, const detail::AnyBatches& batches,
                         const std::vector<Metric>& metrics = {});

/// The outputs for all batches in evaluation mode, joined along the first dimension, on the device that the inputs are
/// on.
WICK_API Tensor predict(const detail::AnyModel& model, const detail::AnyBatches& batches);
WICK_API Tensor predict(const detail::AnyModel& model, const Tensor& inputs, int64_t batch_size = 256);

}  // namespace wick
