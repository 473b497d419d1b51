#pragma once

#include "tests/cuda_sim/cudnn_records.h"

namespace wick::sim {

/// The work of a graph of products, reductions, pointwise operations and random draws on four dimensions, such as
/// attention. It evaluates one operation after another, knowing nothing of what they add up to, and rounds each result
/// to its tensor's dtype.
Work fused_work(const Record& graph, const Record& pointers);

}  // namespace wick::sim
