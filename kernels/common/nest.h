#pragma once

#include "src/dispatch/fusion.h"

namespace wick {

/// The sizes that a fused task iterates over, with the strides of its last value.
const TensorSpec& iteration_space(const fusion::Task& task);

bool is_reduction(const fusion::Task& task);

/// For each dimension of a reduction's space, 1 if it is reduced and otherwise 0.
Dims reduced_flags(const fusion::Task& task);

/// The dimensions from the innermost in memory to the outermost.
Dims memory_order(const TensorSpec& spec);

/// One dimension of an iteration space, as a loop over the tensors that broadcast to it.
struct NestedLoop {
  size_t dim;
  int64_t size;
  /// One for each tensor, in elements.
  std::vector<int64_t> strides;
  /// Whether this loop could be merged with the previous one, because every tensor is contiguous across the two.
  bool continues;
};

/// A loop for each of `dims`, the innermost first, whose size is not 1.
std::vector<NestedLoop> nest_loops(IntArrayRef sizes, IntArrayRef dims, ArrayRef<TensorSpec> tensors);

}  // namespace wick
