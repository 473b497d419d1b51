#pragma once

#include <wick/core/tensor_options.h>

#include "kernels/cuda/cudnn/graph.h"

#include <compare>

namespace wick::gpu {

/// The three tensors of a convolution, as positions in arrays. cuDNN knows them by these numbers too.
enum Role : int8_t { kInput, kWeight, kOutput };

/// All that decides the plan for computing one tensor of a convolution from the other two.
struct ConvolutionProblem {
  using Pair = std::array<int64_t, 2>;

  /// Adds the one operation that states the problem to an empty graph.
  void describe(OperationGraph& graph) const;

  friend auto operator<=>(const ConvolutionProblem&, const ConvolutionProblem&) = default;

  Role unknown;
  /// Whether the result is added to what its tensor holds.
  bool accumulates;
  ScalarType dtype;
  /// Each tensor is dense in this format.
  MemoryFormat format;
  std::array<std::array<int64_t, 4>, 3> sizes;
  /// In bytes.
  std::array<int64_t, 3> alignments;
  Pair stride;
  /// The same before and after the image.
  Pair padding;
  Pair dilation;
  bool allows_tf32;
  bool must_be_deterministic;
  /// Whether to time several engines.
  bool is_benchmarked;
};

}  // namespace wick::gpu
