#pragma once

#include <wick/dispatch/op.h>

#include "kernels/common/dense_operands.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <cmath>

// Note [Shared loops]
//
// The kernels in this folder are written once for the CPU and the GPU. Each takes the device's `Loops` as a template
// argument, which has:
//
//   run(count, cost, body)   calls `body(first, last)` on ranges that cover [0, count). `cost` is the number of
//                            arithmetic steps for one index. A CPU thread gets a long range, and a GPU thread one
//                            index.
//   kBlock                   the number of indices that a body should work on side by side.
//   set_kernel<kernel>(op)   registers a kernel.
//
// Only one index writes any element, so results do not depend on how the ranges are cut. nvcc wants a body to be a
// lambda in a named function, and not within another lambda.

namespace wick {

/// Calls `visit(row, begin, end)` for the part of each row that [first, last) covers, where rows have `length` indices.
template <class Visit>
WICK_HOST_DEVICE void for_each_row(int64_t first, int64_t last, int64_t length, const Visit& visit) {
  for (int64_t row = first / length; row * length < last; ++row)
    visit(row, std::max<int64_t>(first - (row * length), 0), std::min(last - (row * length), length));
}

/// The same, in blocks of at most `kBlock` indices: `visit(row, begin, count)`.
template <int64_t kBlock, class Visit>
WICK_HOST_DEVICE void for_each_block(int64_t first, int64_t last, int64_t length, const Visit& visit) {
  for_each_row(first, last, length, [&](int64_t row, int64_t begin, int64_t end) {
    for (; begin < end; begin += kBlock) visit(row, begin, end - begin < kBlock ? end - begin : kBlock);
  });
}

template <class T>
inline constexpr T kInfinityOf = std::numeric_limits<T>::infinity();

}  // namespace wick
