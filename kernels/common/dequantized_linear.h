#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/matrix.h>
#include <wick/ops/quantized.h>

#include "src/common/pieces.h"
#include "src/common/quantized_layout.h"
#include "src/core/arithmetic.h"

namespace wick {

/// `quantized_linear` as ordinary products, each with some rows of the weight in the input's dtype.
inline void dequantized_linear(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias) {
  const quantized::Layout layout = quantized::Layout::of(weight);
  const int64_t step = ceil_div(piece_size(weight.device()), std::max<int64_t>(layout.columns(), 1));
  const Tensor rows = arange(layout.rows, weight.options().dtype(kLong));
  for (int64_t first = 0; first < layout.rows; first += step) {
    const auto part = [&](const Tensor& whole) {
      return whole.defined() ? whole.slice(-1, first, first + step) : whole;
    };
    // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
    part(out.data())
        .copy_(ops::linear(input, ops::dequantize_blocks(weight, part(rows), input.scalar_type()), part(bias)));
  }
}

}  // namespace wick
