#pragma once

#include <wick/train/any_batches.h>
#include <wick/train/any_model.h>
#include <wick/train/callbacks.h>
#include <wick/train/metrics.h>

// A model is a module that returns a tensor, its holder, or what `compile` made of it. Batches come from a data loader,
// or any range of `data::Example`, and are moved to the model's device. A batch's data is a tensor, or a tuple of
// tensors that become the arguments of `forward`. Each function leaves the modules in the modes in which it found them.

namespace wick {

struct FitOptions {
  FitOptions(int64_t epochs = 1) : epochs_(epochs) {}

  /// The total number of epochs, including those that a resumed checkpoint has done.
  WICK_ARG(int64_t, epochs);
  /// Batches to evaluate after each epoch.
  WICK_ARG(detail::AnyBatches, validation);
  WICK_ARG(std::vector<Metric>, metrics);
  WICK_ARG(std::vector<std::shared_ptr<Callback>>, callbacks);
  /// Each step of the optimizer takes this many batches, and gets the gradient that they would give as one batch. The
  /// last step of an epoch takes those that are left.
  WICK_ARG(int64_t, accumulate) = 1;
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

namespace detail {

WICK_API History run_fit(const AnyModel& model, const Criterion& loss, optim::Optimizer& optimizer,
                         const AnyBatches& batches, const FitOptions& options);
WICK_API Scores run_evaluate(const AnyModel& model, const Criterion& loss, const AnyBatches& batches,
                             const std::vector<Metric>& metrics);
WICK_API Tensor run_predict(const AnyModel& model, const AnyBatches& batches, const Scalar& padding_value);
WICK_API Tensor split_and_predict(const AnyModel& model, TensorList inputs, int64_t batch_size);

}  // namespace detail

/// Trains a model. Under float16 autocast it scales the loss, and with a `DistributedOptimizer` all ranks train
/// together. Throws if the optimizer has none of the model's parameters.
template <class Model, class Batches>
History fit(Model&& model, const Criterion& loss, optim::Optimizer& optimizer, Batches&& batches,
            const FitOptions& options = {}) {
  return detail::run_fit(detail::model_taking<detail::inputs_per_batch<Batches&>()>(model), loss, optimizer, batches,
                         options);
}

/// The loss and the metrics over all batches, in evaluation mode.
template <class Model, class Batches>
Scores evaluate(Model&& model, const Criterion& loss, Batches&& batches, const std::vector<Metric>& metrics = {}) {
  return detail::run_evaluate(detail::model_taking<detail::inputs_per_batch<Batches&>()>(model), loss, batches,
                              metrics);
}

/// The outputs for all batches in evaluation mode, joined along the first dimension, on the device that the inputs are
/// on. Where their other sizes differ, each is padded at its end to the largest.
template <class Model, class Batches>
  requires(!detail::ModelInputs<std::remove_cvref_t<Batches>>)
Tensor predict(Model&& model, Batches&& batches, const Scalar& padding_value = 0) {
  return detail::run_predict(detail::model_taking<detail::inputs_per_batch<Batches&>()>(model), batches, padding_value);
}

/// The same for a tensor, or a tuple of tensors, which it splits into batches along the first dimension.
template <class Model, detail::ModelInputs Inputs>
Tensor predict(Model&& model, const Inputs& inputs, int64_t batch_size = 256) {
  return detail::split_and_predict(detail::model_taking<detail::input_count<Inputs>()>(model), detail::list_of(inputs),
                                   batch_size);
}

}  // namespace wick
