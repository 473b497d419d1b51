// The sweep's pointwise operators, conversions, reductions, scans and factories.

#include "bench/cases/sweep.h"

namespace bench {
namespace {

using torch::kBFloat16;
using torch::kByte;
using torch::kFloat;
using torch::kHalf;
using torch::kInt;

void sweep_float_arithmetic() {
  const Operand square = floats({1024, 1024});
  sweep("add_column", {square, floats({1024, 1})}, [](X x) { return x[0] + x[1]; });
  sweep("add_rows_of_3", {floats({300000, 3}), floats({3})}, [](X x) { return x[0] + x[1]; });
  sweep("mul_column_rows_of_4", {floats({250000, 4}), floats({250000, 1})}, [](X x) { return x[0] * x[1]; });
  sweep("add_every_second", {floats({1024, 2048})}, [](X x) { return x[0].slice(1, 0, 2048, 2) + 1; });
  sweep("add_outer", {floats({1024, 1}), floats({1, 1024})}, [](X x) { return x[0] + x[1]; });
  sweep("add_mixed_layouts", {floats({8, 32, 56, 56}), channels_last(floats({8, 32, 56, 56}))},
        [](X x) { return x[0] + x[1]; });
  sweep_with_gradients("scale_channels_nhwc", {channels_last(floats({8, 32, 56, 56})), floats({32, 1, 1})},
                       [](X x) { return x[0] * x[1]; });
  sweep_with_gradients("div", {square, square}, [](X x) { return x[0] / x[1]; });
  sweep_with_gradients("pow_3", {square}, [](X x) { return x[0].pow(3); });
  sweep("pow_1_5", {square}, [](X x) { return x[0].pow(1.5); });
  sweep("pow_minus_2", {square}, [](X x) { return x[0].pow(-2); });
  sweep("sqrt", {square}, [](X x) { return x[0].sqrt(); });
  sweep("log", {square}, [](X x) { return x[0].log(); });
  sweep("sin", {square}, [](X x) { return x[0].sin(); });
  sweep("erfc", {square}, [](X x) { return x[0].erfc(); });
  sweep("lgamma", {square}, [](X x) { return x[0].lgamma(); });
  sweep("atan2", {square, square}, [](X x) { return x[0].atan2(x[1]); });
  sweep("remainder", {square, square}, [](X x) { return x[0].remainder(x[1]); });
  sweep("exp_float64", {floats({1024, 1024}, torch::kDouble)}, [](X x) { return x[0].exp(); });
  sweep("complex_mul", {floats({512, 1024, 2})}, [](X x) { return torch::view_as_complex(x[0]).square(); });
  sweep("greater", {square, square}, [](X x) { return x[0] > x[1]; });
  sweep("isnan", {square}, [](X x) { return x[0].isnan(); });
  sweep("isclose", {square, square}, [](X x) { return x[0].isclose(x[1]); });
  sweep_with_gradients("where", {bools({1024, 1024}), square, square},
                       [](X x) { return torch::where(x[0], x[1], x[2]); });
  sweep_with_gradients("clamp", {square}, [](X x) { return x[0].clamp(0.2, 0.8); });
  sweep("lerp", {square, square}, [](X x) { return x[0].lerp(x[1], 0.3); });
  sweep_with_gradients("relu6", {square}, [](X x) { return F::relu6(x[0]); });
  sweep_with_gradients("gelu", {square}, [](X x) { return torch::gelu(x[0]); });
  sweep_with_gradients("silu", {square}, [](X x) { return torch::silu(x[0]); });
  sweep_with_gradients("hardswish", {square}, [](X x) { return torch::hardswish(x[0]); });
  sweep("softplus", {square}, [](X x) { return torch::softplus(x[0]); });
  sweep("sigmoid", {square}, [](X x) { return x[0].sigmoid(); });
  sweep("sigmoid_subnormal", {square}, [](X x) { return (x[0] * -110).sigmoid_(); });
}

void sweep_narrow_dtypes() {
  const Sizes sizes{1024, 1024};
  const Operand bytes = integers(sizes, 256, kByte);
  sweep("add_uint8", {bytes, bytes}, [](X x) { return x[0] + x[1]; });
  sweep("mul_int8", {integers(sizes, 100, torch::kChar)}, [](X x) { return x[0] * x[0]; });
  sweep("add_int16", {integers(sizes, 100, torch::kShort)}, [](X x) { return x[0] + 3; });
  sweep("maximum_uint8", {bytes, bytes}, [](X x) { return x[0].maximum(x[1]); });
  sweep("clamp_uint8", {bytes}, [](X x) { return x[0].clamp(16, 235); });
  sweep("greater_uint8", {bytes}, [](X x) { return x[0] > 127; });
  sweep("where_uint8", {bools(sizes), bytes, bytes}, [](X x) { return torch::where(x[0], x[1], x[2]); });
  sweep("uint8_over_255", {bytes}, [](X x) { return x[0] / 255; });
  sweep("and_bool", {bools(sizes), bools(sizes)}, [](X x) { return x[0] & x[1]; });
  sweep("logical_or", {bools(sizes), bools(sizes)}, [](X x) { return x[0].logical_or(x[1]); });
  sweep("logical_not", {bools(sizes)}, [](X x) { return x[0].logical_not(); });
  sweep("mul_by_mask", {floats(sizes), bools(sizes)}, [](X x) { return x[0] * x[1]; });
  sweep("mul_int32", {integers(sizes, 1000, kInt)}, [](X x) { return x[0] * x[0]; });
  sweep("mul_int64", {integers(sizes, 1000)}, [](X x) { return x[0] * 7; });
  sweep("equal_int64", {integers(sizes, 10), integers(sizes, 10)}, [](X x) { return x[0] == x[1]; });
  sweep("floor_divide_int32", {integers(sizes, 1000, kInt)}, [](X x) { return x[0].div(7, "floor"); });
  sweep("floor_divide_int64", {integers(sizes, 1000)}, [](X x) { return x[0].div(7, "floor"); });
  sweep("remainder_int64", {integers(sizes, 1000)}, [](X x) { return x[0].remainder(7); });
  sweep("to_float_uint8", {bytes}, [](X x) { return x[0].to(kFloat); });
  sweep("to_uint8", {floats(sizes)}, [](X x) { return x[0].to(kByte); });
  sweep("to_int64", {floats(sizes)}, [](X x) { return x[0].to(torch::kLong); });
  sweep("to_float16", {floats(sizes)}, [](X x) { return x[0].to(kHalf); });
  sweep("to_bfloat16", {floats(sizes)}, [](X x) { return x[0].to(kBFloat16); });
  for (const auto& [name, dtype] : {std::pair{"_float16", kHalf}, {"_bfloat16", kBFloat16}}) {
    const std::string suffix = name;
    const Operand halves = floats(sizes, dtype);
    sweep("to_float" + suffix, {halves}, [](X x) { return x[0].to(kFloat); });
    sweep("add" + suffix, {halves, halves}, [](X x) { return x[0] + x[1]; });
    sweep("silu" + suffix, {halves}, [](X x) { return torch::silu(x[0]); });
    sweep("sum" + suffix, {halves}, [](X x) { return x[0].sum(); });
    sweep("softmax" + suffix, {halves}, [](X x) { return x[0].softmax(1); });
    sweep("layer_norm" + suffix, {halves}, [](X x) { return torch::layer_norm(x[0], 1024); });
  }
}

void sweep_reductions() {
  const Operand square = floats({1024, 1024});
  const Operand short_rows = floats({250000, 4});
  sweep("sum_rows_of_4", {short_rows}, [](X x) { return x[0].sum(1); });
  sweep("sum_4_columns", {short_rows}, [](X x) { return x[0].sum(0); });
  sweep("sum_bool", {bools({1024, 1024})}, [](X x) { return x[0].sum(); });
  sweep("sum_uint8", {integers({1024, 1024}, 256, kByte)}, [](X x) { return x[0].sum(); });
  sweep("sum_int64", {integers({1024, 1024}, 256)}, [](X x) { return x[0].sum(1); });
  sweep("any_rows", {bools({1024, 1024})}, [](X x) { return x[0].any(1); });
  sweep("count_nonzero", {square}, [](X x) { return x[0].count_nonzero(); });
  sweep_with_gradients("mean_pixels", {floats({32, 512, 7, 7})}, [](X x) { return x[0].mean({2, 3}); });
  sweep("mean_pixels_nhwc", {channels_last(floats({32, 512, 7, 7}))}, [](X x) { return x[0].mean({2, 3}); });
  sweep("max", {square}, [](X x) { return x[0].max(); });
  sweep("max_uint8", {integers({1024, 1024}, 256, kByte)}, [](X x) { return x[0].max(); });
  sweep_with_gradients("amax_rows", {square}, [](X x) { return x[0].amax(1); });
  sweep_with_gradients("max_columns", {square}, [](X x) { return std::get<0>(x[0].max(0)); });
  sweep("argmax_rows_of_10", {floats({100000, 10})}, [](X x) { return x[0].argmax(1); });
  sweep("argmax_channels", {floats({4, 21, 128, 128})}, [](X x) { return x[0].argmax(1); });
  sweep_with_gradients("prod_rows_of_4", {short_rows}, [](X x) { return x[0].prod(1); });
  sweep("prod_rows", {square}, [](X x) { return (x[0] + 0.6).prod(1); });
  sweep_with_gradients("norm_rows", {floats({8192, 128})}, [](X x) { return x[0].norm(2, 1); });
  sweep("norm_rows_of_3", {floats({300000, 3})}, [](X x) { return x[0].norm(2, 1); });
  sweep("norm_1", {square}, [](X x) { return x[0].norm(1); });
  sweep_with_gradients("var_rows", {floats({8192, 128})}, [](X x) { return x[0].var(1); });
  sweep("std_columns", {square}, [](X x) { return x[0].std(0); });
  sweep_with_gradients("logsumexp", {square}, [](X x) { return x[0].logsumexp(1); });
  sweep("cosine_similarity", {floats({8192, 128}), floats({8192, 128})},
        [](X x) { return torch::cosine_similarity(x[0], x[1]); });
  sweep("cdist", {floats({512, 64}), floats({512, 64})}, [](X x) { return torch::cdist(x[0], x[1]); });
  sweep("cov", {floats({64, 8192})}, [](X x) { return x[0].cov(); });
  sweep("median_rows", {floats({512, 512})}, [](X x) { return std::get<0>(x[0].median(1)); });
  sweep_with_gradients("cumsum_rows", {square}, [](X x) { return x[0].cumsum(1); });
  sweep("cumsum_columns", {square}, [](X x) { return x[0].cumsum(0); });
  sweep("cumsum_int64", {integers({1 << 20}, 9)}, [](X x) { return x[0].cumsum(0); });
  sweep("cumprod_rows_of_4", {short_rows}, [](X x) { return x[0].cumprod(1); });
  sweep("diff", {square}, [](X x) { return x[0].diff(); });
  sweep("trapezoid", {square}, [](X x) { return torch::trapezoid(x[0]); });
  sweep("histc", {square}, [](X x) { return x[0].histc(100, 0, 1); });
  sweep("bincount", {integers({1 << 20}, 1000)}, [](X x) { return x[0].bincount(); });
}

void sweep_factories() {
  constexpr int64_t kCount = 1 << 20;
  sweep("zeros", {}, [](X) { return torch::zeros({kCount}); });
  sweep("arange", {}, [](X) { return torch::arange(kCount); });
  sweep("arange_float", {}, [](X) { return torch::arange(kCount, kFloat); });
  sweep("linspace", {}, [](X) { return torch::linspace(0, 1, kCount); });
  sweep("eye", {}, [](X) { return torch::eye(1024); });
  sweep("hann_window", {}, [](X) { return torch::hann_window(4096); });
  sweep("rand", {}, [](X) { return torch::rand({kCount}); });
  sweep("randint", {}, [](X) { return torch::randint(1000, {kCount}); });
  sweep("randperm", {}, [](X) { return torch::randperm(kCount / 4); });
  sweep("bernoulli", {floats({kCount})}, [](X x) { return x[0].bernoulli(); });
  sweep("multinomial", {floats({8, 32000})}, [](X x) { return x[0].multinomial(1); });
}

}  // namespace

void add_element_sweep() {
  sweep_float_arithmetic();
  sweep_narrow_dtypes();
  sweep_reductions();
  sweep_factories();
}

}  // namespace bench
