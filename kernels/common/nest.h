#pragma once

#include "src/dispatch/fusion.h"

namespace wick {

/// The sizes that a task's program runs over, laid out as its last value is.
const TensorSpec& space_of(const fusion::Task& task);

bool is_reduction(const fusion::Task& task);

/// For each dimension of a reduction's space, 1 if it is reduced and otherwise 0.
Dims reduced_flags(const fusion::Task& task);

/// The dimensions from the innermost in memory to the outermost.
Dims memory_order(const TensorSpec& spec);

/// One dimension of a space, as a loop over tensors that broadcast to it.
struct NestedLoop {
  size_t dim;
  int64_t size;
  /// One for each tensor, in elements.
  std::vector<int64_t> strides;
  /// Whether every tensor goes on here where the loop before left off, so that the two could be one.
  bool continues;
};

/// A loop for each of `dims`, the innermost first, whose size is not 1.
std::vector<NestedLoop> nest_loops(IntArrayRef sizes, IntArrayRef dims, ArrayRef<TensorSpec> tensors);

}  // namespace wick
