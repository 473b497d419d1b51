#pragma once

#include <torch/torch.h>

#include <functional>
#include <string>
#include <vector>

namespace bench::gpu {

/// What is timed.
struct Work {
  /// Its result must be finite.
  std::function<torch::Tensor()> call;
  /// What a call must read and write, if that is what limits it.
  size_t bytes = 0;
};

enum class Target : uint8_t { None, Bandwidth, Product, WholeStep, LaunchBound };

struct Case {
  /// SUBJECT/PRECISION, followed by /compiled or /graphs unless it runs eagerly. peer.py takes the same names.
  std::string name;
  Target target;
  /// Whether the bundle's quick mode has it.
  bool is_quick;
  std::function<Work()> prepare;
};

/// The most telling come first. If `is_small`, the tensors shrink to what the simulation can run.
std::vector<Case> all_cases(bool is_small);

}  // namespace bench::gpu
