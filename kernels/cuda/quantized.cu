// `quantized_linear`. A few rows are multiplied straight from the codes, so that they read no more than the weight's
// bytes. More rows repay dequantising it for cuBLAS.

#include <wick/ops/quantized.h>

#include "kernels/common/dense_operands.h"
#include "kernels/common/dequantized_linear.h"
#include "kernels/cuda/device/thread_group.cuh"
#include "kernels/cuda/device/totals.cuh"
#include "kernels/cuda/kernels.h"

namespace wick::gpu {
namespace {

/// The rows of the input that share a pass over the weight.
constexpr int kRowsPerPass = 4;
constexpr int64_t kMostRowsFromCodes = 4 * kRowsPerPass;

struct QuantizedOperands {
  float* out;
  const float* input;
  const uint8_t* weights;
  const float* bias;
  int64_t rows;
  quantized::Layout layout;
};

/// A block of threads takes a panel. Neighbouring threads take its rows, whose bytes are neighbours too, and each row's
/// threads share out its blocks.
__global__ void __launch_bounds__(kBlock) quantized_rows_kernel(const __grid_constant__ QuantizedOperands operands) {
  const quantized::Layout& layout = operands.layout;
  const ThreadGroup group{kBlock / quantized::kPanelRows, quantized::kPanelRows};
  const int64_t column = (int64_t{blockIdx.x} * quantized::kPanelRows) + group.index_in_block();
  const int64_t top = int64_t{blockIdx.y} * kRowsPerPass;
  const int64_t rows = operands.rows - top;
  Sums<float, kRowsPerPass> sums = Sums<float, kRowsPerPass>::none();
  for (int64_t block = group.rank(); block < layout.blocks && column < layout.rows; block += group.size) {
    float weights[quantized::kBlockLength];
    quantized::decode_block(operands.weights, layout.place(column, block), layout.bits, weights);
#pragma unroll
    for (int i = 0; i < kRowsPerPass; ++i) {
      if (i >= rows) continue;
      const float* const inputs = operands.input + ((((top + i) * layout.blocks) + block) * quantized::kBlockLength);
#pragma unroll
      for (int k = 0; k < quantized::kBlockLength; ++k) sums.values[i] = fmaf(inputs[k], weights[k], sums.values[i]);
    }
  }
  sums = group.all_reduce(sums);
  if (group.rank() != 0 || column >= layout.rows) return;
#pragma unroll
  for (int i = 0; i < kRowsPerPass; ++i) {
    if (i < rows)
      operands.out[((top + i) * layout.rows) + column] = sums.values[i] + (operands.bias ? operands.bias[column] : 0);
  }
}

void quantized_linear_kernel(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias) {
  const quantized::Layout layout = quantized::Layout::of(weight);
  const int64_t rows = out.numel() / layout.rows;
  if (input.scalar_type() == kDouble || rows > kMostRowsFromCodes) return dequantized_linear(out, input, weight, bias);
  const DenseOutput<float> sums(out);
  const dim3 grid(static_cast<unsigned>(layout.panels()), static_cast<unsigned>(ceil_div(rows, kRowsPerPass)));
  launch(quantized_rows_kernel, grid, kBlock,
         QuantizedOperands{sums.data(), DenseInput<float>(input).data(), weight.const_data_ptr<uint8_t>(),
                           DenseInput<float>(bias).data(), rows, layout});
  sums.commit();
}

}  // namespace

void register_quantized_kernels() { set_kernel<quantized_linear_kernel>(ops::quantized_linear); }

}  // namespace wick::gpu
