#include "src/ops/quantized.h"

#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/quantized.h>

#include "src/core/arithmetic.h"
#include "src/core/modes.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

#include <limits>

namespace wick {
namespace {

quantized::Layout checked_layout(const Tensor& weight) {
  require(quantized::is_quantized(weight),
          "the weight is {} {}, which is no quantised matrix; make one with quantize_blocks", weight.scalar_type(),
          weight.sizes());
  require(weight.is_contiguous(),
          "the weight is a part of a quantised matrix, whose rows are interleaved; slice the matrix before you "
          "quantise it");
  return quantized::Layout::of(weight);
}

TensorSpec quantize_rule(const Tensor& weight, int64_t bits) {
  require(bits == 8 || bits == 4, "bits is {}; use 8 or 4", bits);
  require_floating("the weight", weight.scalar_type());
  require(weight.dim() == 2 && weight.size(1) % quantized::kBlockLength == 0,
          "the weight has sizes {}; pass a matrix whose columns are a multiple of {}", weight.sizes(),
          quantized::kBlockLength);
  return TensorSpec::dense(quantized::Layout{weight.size(0), weight.size(1) / quantized::kBlockLength, bits}.sizes(),
                           kByte);
}

TensorSpec dequantize_rule(const Tensor& weight, const Tensor& indices, ScalarType dtype) {
  const quantized::Layout layout = checked_layout(weight);
  require_floating("the result", dtype);
  if (!indices.defined()) return TensorSpec::dense({layout.rows, layout.columns()}, dtype);
  require(layout.rows > 0 || indices.numel() == 0, "the weight has no rows; pass no indices");
  Dims sizes = indices.sizes();
  sizes.push_back(layout.columns());
  return TensorSpec::dense(sizes, dtype);
}

TensorSpec quantized_linear_rule(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  const quantized::Layout layout = checked_layout(weight);
  require_floating("the input", input.scalar_type());
  require(input.dim() > 0 && input.size(-1) == layout.columns(),
          "input {} does not fit a quantised weight [{}, {}]: it must be [..., {}]", input.sizes(), layout.rows,
          layout.columns(), layout.columns());
  if (bias.defined()) {
    require_dtype("the bias", bias, input.scalar_type());
    require_sizes("the bias", bias, {layout.rows});
  }
  return TensorSpec::dense(sizes_with(input, input.dim() - 1, layout.rows), input.scalar_type());
}

/// Dequantises a few rows at a time, so that training never holds a large weight in floats.
Tensor quantized_input_gradient(const Tensor& grad, const Tensor& weight) {
  constexpr int64_t kElementsAtOnce = int64_t{1} << 22;
  const quantized::Layout layout = quantized::Layout::of(weight);
  if (layout.rows * layout.columns() <= kElementsAtOnce)
    return matmul(grad, ops::dequantize_blocks(weight, Tensor(), grad.scalar_type()));
  const int64_t step = ceil_div(kElementsAtOnce, layout.columns());
  const Tensor rows = arange(layout.rows, weight.options().dtype(kLong));
  Tensor sum;
  for (int64_t first = 0; first < layout.rows; first += step) {
    const Tensor part = widen(grad.slice(-1, first, first + step));
    const Tensor term =
        matmul(part, ops::dequantize_blocks(weight, rows.slice(0, first, first + step), part.scalar_type()));
    sum = sum.defined() ? sum + term : term;
  }
  return sum;
}

}  // namespace

constinit decltype(ops::quantize_blocks) ops::quantize_blocks{"quantize_blocks(weight, bits)", quantize_rule,
                                                              Tags::None, kNotDifferentiable};

constinit decltype(ops::dequantize_blocks) ops::dequantize_blocks{"dequantize_blocks(weight, indices?, dtype)",
                                                                  dequantize_rule, Tags::None, kNotDifferentiable};

// The rounding of the input is taken to have a derivative of 1.
constinit decltype(ops::quantized_linear) ops::quantized_linear{
    "quantized_linear(input, weight, bias?)", quantized_linear_rule, Tags::AutocastLow,
    gradient("input", "grad, weight",
             [](const Tensor& grad, const Tensor& weight) { return quantized_input_gradient(grad, weight); }),
    gradient("bias", "grad", [](const Tensor& grad) { return grad; })};

void require_finite_weight(const Tensor& weight, std::string_view name) {
  if (weight.numel() == 0 || weight.is_meta()) return;
  for (const Tensor& extreme : {weight.detach().min(), weight.detach().max()}) {
    const auto value = extreme.item<double>();
    require(std::abs(value) <= std::numeric_limits<float>::max(),
            "{} holds {}, which cannot be quantised; pass finite weights", name, value);
  }
}

WICK_COMPOSITE(quantize_blocks, (const Tensor& weight, int64_t bits) -> Tensor) {
  quantize_rule(weight, bits);
  require_finite_weight(weight, "the weight");
  return ops::quantize_blocks(weight, bits);
}

Tensor dequantize_blocks(const Tensor& weight, ScalarType dtype) {
  return ops::dequantize_blocks(weight, Tensor(), dtype);
}

Tensor quantized_embedding(const Tensor& weight, const Tensor& indices, ScalarType dtype) {
  return in_name_of("embedding", [&] {
    // A look-up in a table of one column checks the indices as each device does for an ordinary weight.
    {
      // A deferred table would break a compiled graph.
      const ModeScope undeferred(modes::kDefer, false);
      ops::embedding(weight.new_empty({1, 1}).expand({checked_layout(weight).rows, 1}), indices, -1, false);
    }
    return ops::dequantize_blocks(weight, indices, dtype);
  });
}

}  // namespace wick
