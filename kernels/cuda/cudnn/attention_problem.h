#pragma once

#include "kernels/cuda/cudnn/graph.h"

#include <compare>

namespace wick::gpu {

/// All that decides the plan for one pass of attention.
struct AttentionProblem {
  enum class Pass : int8_t { Forward, Backward };

  /// The graph's tensors. cuDNN knows them by these numbers.
  enum Id : int8_t {
    kQuery,
    kKey,
    kValue,
    kResult,
    /// For each query, the logarithm of its softmax's denominator.
    kLogSumExp,
    kBias,
    kSeed,
    kOffset,
    kQueryLengths,
    kKeyLengths,
    kGradResult,
    kGradQuery,
    kGradKey,
    kGradValue,
    // The backward pass's scratch memory.
    kRowSums,
    kWideGradQuery,
    // Numbers in the host's memory.
    kScale,
    kKeepProbability,
    kDropoutScale,
    kPaddingScore,
    kFutureScore,
  };

  /// The sizes and strides of a tensor with four dimensions.
  struct Layout {
    friend auto operator<=>(const Layout&, const Layout&) = default;

    std::array<int64_t, 4> sizes;
    std::array<int64_t, 4> strides;
  };

  /// What the plan expects of a tensor in the GPU's memory. Results and gradients lie in the order of their operands.
  TensorSpec spec(Id id) const;
  /// Adds the pass's operations to an empty graph, and returns the tensors that they use.
  std::vector<Id> describe(OperationGraph& graph) const;
  /// The problem without its batch size, lengths and strides. One compiled kernel can serve a whole family.
  AttentionProblem family() const;

  friend auto operator<=>(const AttentionProblem&, const AttentionProblem&) = default;

  Pass pass;
  ScalarType dtype;
  /// Of the query, the key and the value.
  std::array<Layout, 3> operands;
  /// Undefined if there is no bias.
  ScalarType bias_dtype;
  Layout bias;
  bool causal;
  double dropout;
  /// Whether the true numbers of queries and keys are given in tensors, and the rest is padding.
  bool has_lengths;
  /// Whether the backward pass sums in a fixed order. It then keeps the gradient of all the scores in its workspace.
  bool is_deterministic;
};

}  // namespace wick::gpu
