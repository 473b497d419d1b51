#pragma once

#include <wick/nn/module.h>

#include <unordered_map>

namespace wick::nn {

/// Clones a container's modules. One that it holds twice gets one clone.
class Clones {
 public:
  explicit Clones(optional<Device> device) : device_(device) {}

  const std::shared_ptr<Module>& of(const Module& module) {
    std::shared_ptr<Module>& clone = made_[&module];
    if (clone == nullptr) clone = module.clone(device_);
    return clone;
  }

 private:
  optional<Device> device_;
  std::unordered_map<const Module*, std::shared_ptr<Module>> made_;
};

}  // namespace wick::nn
