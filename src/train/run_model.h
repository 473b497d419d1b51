#pragma once

#include <wick/nn/module.h>
#include <wick/train/any_batches.h>

// The parts of running a model that `fit`, `evaluate`, `predict` and `summary` share.

namespace wick::train {

/// The device of the model's first parameter or buffer, if it has one.
optional<Device> device_of(const nn::Module& model);

/// The number of examples in a batch, which is the size of its first input's first dimension.
double examples_in(const char* op, const detail::Batch& batch);

/// The batch, moved to `device` if one is given. The host does not wait for a copy to a GPU. The inputs after the first
/// may be undefined, as an absent mask is.
detail::Batch moved_to(const char* op, optional<Device> device, detail::Batch batch);

/// A GPU reads pinned memory only when it gets to the copy, and by then a loader may have refilled it.
bool has_pinned_memory(const detail::Batch& batch);
/// The batch, with a private pinned copy in the place of each pinned tensor.
detail::Batch with_own_pinned_memory(detail::Batch batch);

/// Switches a model to training or evaluation for a scope. If the model is in training mode already, any submodules in
/// evaluation mode, such as frozen batch norms, stay so.
class ModeGuard {
 public:
  ModeGuard(nn::Module& model, bool training);
  ModeGuard(const ModeGuard&) = delete;
  ModeGuard& operator=(const ModeGuard&) = delete;
  ~ModeGuard();

 private:
  nn::Module& model_;
  bool was_training_;
  /// Parents before their children.
  std::vector<std::pair<std::shared_ptr<nn::Module>, bool>> descendants_;
};

}  // namespace wick::train
