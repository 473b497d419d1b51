#pragma once

#include <wick/core/parallel.h>

#include "kernels/cpu/simd/convert.h"

#include <algorithm>

namespace wick::cpu::WICK_SIMD {

/// The elements that `generate` asks for at a time.
inline constexpr int64_t kBatch = 256;

/// Fills a contiguous tensor of any dtype from `make(first, count, T* values)`, where `first` is a multiple of `kBatch`
/// and `values` has room for a whole batch.
template <class T, class Make>
void generate(const Tensor& out, const Make& make) {
  constexpr int64_t kBatchesPerThread = 32;
  parallel_for(0, (out.numel() + kBatch - 1) / kBatch, kBatchesPerThread, [&](int64_t first_batch, int64_t last_batch) {
    alignas(64) std::array<T, kBatch> values;
    for (int64_t first = first_batch * kBatch; first < last_batch * kBatch; first += kBatch) {
      const int64_t count = std::min(kBatch, out.numel() - first);
      if (count == kBatch && out.scalar_type() == kScalarTypeOf<T>) {
        make(first, count, static_cast<T*>(out.data_ptr()) + first);
        continue;
      }
      make(first, count, values.data());
      convert(static_cast<char*>(out.data_ptr()) + (first * out.element_size()), out.scalar_type(), values.data(),
              kScalarTypeOf<T>, count);
    }
  });
}

}  // namespace wick::cpu::WICK_SIMD
