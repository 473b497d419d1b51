#pragma once

#include <wick/data/example.h>
#include <wick/nn/module.h>

// What running any model takes.

namespace wick::train {

/// That of its first parameter or buffer, if it has one.
optional<Device> device_of(const nn::Module& model);

/// They are counted along the first dimension.
double examples_in(const char* op, const data::Example<>& batch);

/// The batch on that device.
data::Example<> moved_to(const char* op, optional<Device> device, const data::Example<>& batch);

/// Switches a model's mode for a scope. One that is training already keeps any modules that are not, such as frozen
/// norms.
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
