#pragma once

#include <wick/core/storage.h>

#include "kernels/cuda/cudnn/descriptor.h"

#include <string>

// From a graph of operations to queued work: cuDNN suggests engines, and a plan is an engine made ready for the graph.

namespace wick::gpu {

/// This thread's handle for the current device, which queues its work on the current stream.
cudnnHandle_t cudnn_handle();

/// Configurations of engines, the most promising first.
std::vector<Descriptor> suggestions(const Descriptor& graph, cudnnBackendHeurMode_t mode);

/// What cuDNN says of the engine in a configuration.
class Engine {
 public:
  explicit Engine(const Descriptor& configuration);

  bool has(cudnnBackendNumericalNote_t note) const;
  /// Whether it rounds operands or sums to fewer bits than the graph asks for.
  bool loses_precision() const;
  bool needs_compiling() const;
  std::string name() const;

 private:
  int64_t index_;
  std::vector<cudnnBackendNumericalNote_t> numerics_;
  std::vector<cudnnBackendBehaviorNote_t> behaviour_;
};

struct Plan {
  /// Empty if cuDNN refuses. The plan takes its kernel from `kernel_cache`, if there is one, or leaves it there.
  static optional<Plan> build(const Descriptor& configuration, const Descriptor* kernel_cache = nullptr);

  /// Queues the work on the tensors with those ids and addresses. False if cuDNN finds only now that it cannot.
  bool try_to_execute(IntArrayRef ids, ArrayRef<void*> addresses, const Storage& workspace) const;

  Descriptor descriptor;
  size_t workspace_bytes;
  /// For the trace.
  std::string name;
};

/// Far more plans than any one model needs, and a bound for a program whose sizes keep changing.
inline constexpr size_t kMostPlans = 4096;

}  // namespace wick::gpu
