#pragma once

#include <wick/nn/module.h>

#include "src/train/settings.h"

namespace wick::train {

/// A text that stands for a tensor's dtype, sizes and elements. Checkpoints store it, so it must never change.
std::string fingerprint_of(const Tensor& tensor);

/// Those tensors of a model's state dict that need no saving, because they do not require grad and are as they were
/// when this was made. Whether training changes a buffer cannot be told from its kind: it may hold the statistics of a
/// batch norm, or a quantised weight.
class FrozenWeights {
 public:
  FrozenWeights() = default;
  /// It reads all of those tensors.
  explicit FrozenWeights(const nn::Module& model);

  bool contains(const std::string& key) const { return entries_.contains(key); }
  /// Removes the tensors that are no longer frozen, and gives the fingerprints of the others.
  Settings current_fingerprints(const nn::Module& model);

  // A tensor that has been removed never comes back. These return the keys that they remove.

  std::vector<std::string> remove_if(FunctionRef<bool(const std::string& key, const Tensor& tensor)> is_removed);
  /// Removes the parameters that now require grad. It is cheap enough for every step.
  std::vector<std::string> remove_trainable();
  /// Removes the tensors that the model no longer has, or whose elements have changed.
  std::vector<std::string> remove_changed(const nn::Module& model);

  /// Saves the keys. Loading removes all others: what a checkpoint had to hold, later ones must hold too, even if this
  /// process had trained it before `fit` began.
  void save(serialize::OutputArchive& archive) const;
  void load(const serialize::InputArchive& archive);

 private:
  struct Entry {
    /// The model's own handle, which shows whether it requires grad.
    Tensor tensor;
    std::string fingerprint;
    /// The storage's stamp when the fingerprint was last found to hold.
    uint64_t stamp;
  };

  OrderedDict<std::string, Entry> entries_;
};

/// What the model saves, less the tensors under the keys of `left_out`.
serialize::OutputArchive archive_without(const Settings& left_out, const nn::Module& model);

}  // namespace wick::train
