#pragma once

#include <wick/core/function_ref.h>

#include "kernels/common/optimizer.h"

#include <span>

namespace wick::gpu {

/// The most entries that one launch takes. Adam's table of them has 18 KiB, and on every GPU that CUDA 13 supports a
/// kernel's arguments may have 32,764 bytes.
inline constexpr size_t kMostBatchEntries = 256;

/// The tensors that have one index in a call's lists, as `FlatOperands` lays them out.
struct BatchEntry {
  size_t index;
  int64_t size;
  std::array<void*, kMostLists> data;
};

/// Whether a kernel writes to the first list.
enum class FirstList : bool { Read, Written };

/// Divides the tensors that are not empty into few batches, and calls `launch` to queue a kernel for each. A batch has
/// one dtype, and no two of its entries write to the same memory, so they may be worked on all at once.
void for_each_batch(ArrayRef<TensorList> lists, FirstList first_list,
                    FunctionRef<void(ScalarType, std::span<const BatchEntry>)> launch);

}  // namespace wick::gpu
