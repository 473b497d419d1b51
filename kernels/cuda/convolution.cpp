#include <wick/cuda.h>
#include <wick/dispatch/op.h>
#include <wick/ops.h>
#include <wick/ops/convolution.h>
#include <wick/ops/create.h>

#include "kernels/cuda/cudnn/convolution_plans.h"
#include "kernels/cuda/integer_products.h"
#include "kernels/cuda/kernels.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <bit>
#include <limits>

// Each function here works around one limit of cuDNN's engines, and then calls the function above it.

namespace wick::gpu {
namespace {

/// Two tensors of a convolution, and the third, which is to be computed from them.
struct Convolution {
  const Tensor& result() const { return tensors[unknown]; }

  Role unknown;
  std::array<Tensor, 3> tensors;
  IntArrayRef stride;
  /// {top, left, bottom, right}.
  Dims padding;
  IntArrayRef dilation;
  /// Whether the result is added to what its tensor holds.
  bool accumulates = false;
};

/// Solves it with each tensor dense in `format` and of `dtype`, through copies where one is not.
bool try_as(const Convolution& convolution, MemoryFormat format, ScalarType dtype) {
  ConvolutionProblem problem{
      .unknown = convolution.unknown,
      .accumulates = convolution.accumulates,
      .dtype = dtype,
      .format = format,
      .sizes = {},
      .alignments = {},
      .stride = {convolution.stride[0], convolution.stride[1]},
      .padding = {convolution.padding[0], convolution.padding[1]},
      .dilation = {convolution.dilation[0], convolution.dilation[1]},
      .allows_tf32 = cuda::cudnn_allow_tf32(),
      .must_be_deterministic = cuda::deterministic(),
      .is_benchmarked = cuda::cudnn_benchmark() && !cuda::deterministic() && !convolution.accumulates};
  std::array<Tensor, 3> dense;
  std::array<void*, 3> data{};
  for (const Role role : {kInput, kWeight, kOutput}) {
    dense[role] = convolution.tensors[role].to(dtype).contiguous(format);
    data[role] = dense[role].data_ptr();
    std::ranges::copy(dense[role].sizes(), problem.sizes[role].begin());
    // Telling larger alignments apart would only multiply the cached plans.
    constexpr uintptr_t kEnough = OperationGraph::kFullAlignment;
    problem.alignments[role] = int64_t{1} << std::countr_zero(reinterpret_cast<uintptr_t>(data[role]) | kEnough);
  }
  if (!try_to_solve(problem, data)) return false;
  if (!dense[problem.unknown].is_same(convolution.result())) convolution.result().copy_(dense[problem.unknown]);
  return true;
}

/// Without cuDNN, it is a product of the weight and the matrix of the input's windows, for each group.
void solve_by_products(const Convolution& convolution) {
  const auto& [input, weight, output] = convolution.tensors;
  const int64_t groups = input.size(1) / weight.size(1);
  const IntArrayRef window = weight.sizes().slice(2);
  const Dims padding{convolution.padding[0], convolution.padding[1]};
  const auto by_group = [groups](const Tensor& tensor, int64_t dim) {
    return tensor.flatten(dim + 1).unflatten(dim, {groups, -1});
  };
  const auto windows = [&] {
    return by_group(im2col(input, window, convolution.dilation, padding, convolution.stride), 1);
  };
  Tensor values;
  if (convolution.unknown == kOutput) values = matmul(by_group(weight, 0), windows());
  if (convolution.unknown == kWeight) values = matmul(by_group(output, 1), windows().mT()).sum(0);
  if (convolution.unknown == kInput)
    values = col2im(matmul(by_group(weight, 0).mT(), by_group(output, 1)).flatten(1, 2), input.sizes().slice(2), window,
                    convolution.dilation, padding, convolution.stride);
  const Tensor& result = convolution.result();
  result.copy_(convolution.accumulates ? result + values.view(result.sizes()) : values.view(result.sizes()));
  trace_algorithm("matrix products");
}

void solve_in_any_form(const Convolution& convolution) {
  if (!cuda::cudnn_enabled()) return solve_by_products(convolution);
  const auto is_channels_last = [](const Tensor& t) { return t.suggest_memory_format() == MemoryFormat::ChannelsLast; };
  const ScalarType dtype = convolution.result().scalar_type();
  const bool solved = (std::ranges::any_of(convolution.tensors, is_channels_last) &&
                       try_as(convolution, MemoryFormat::ChannelsLast, dtype)) ||
                      try_as(convolution, MemoryFormat::Contiguous, dtype) ||
                      try_as(convolution, MemoryFormat::Contiguous, widened(dtype));
  require(solved, "cuDNN has no{} engine for input {} and weight {} in {}; use smaller images, or the CPU",
          cuda::deterministic() ? " deterministic" : "", convolution.tensors[kInput].sizes(),
          convolution.tensors[kWeight].sizes(), dtype);
}

/// Most engines count elements in 32 bits.
void solve_in_small_batches(const Convolution& whole) {
  const int64_t images = whole.tensors[kInput].size(0);
  const int64_t per_image = std::max(whole.tensors[kInput].numel(), whole.tensors[kOutput].numel()) / images;
  const int64_t most = std::max<int64_t>(std::numeric_limits<int32_t>::max() / per_image, 1);
  if (images <= most) return solve_in_any_form(whole);
  for (int64_t first = 0; first < images; first += most) {
    Convolution part = whole;
    for (const Role role : {kInput, kOutput}) part.tensors[role] = whole.tensors[role].slice(0, first, first + most);
    part.accumulates = first > 0 && whole.unknown == kWeight;
    solve_in_any_form(part);
  }
}

/// Few engines pad one side more than the other, so the excess becomes zeros in a larger input.
void solve_with_even_padding(Convolution convolution) {
  const Dims padding = convolution.padding;
  if (padding[0] == padding[2] && padding[1] == padding[3]) return solve_in_small_batches(convolution);
  const Tensor input = convolution.tensors[kInput];
  Dims sizes = input.sizes();
  for (size_t axis = 0; axis < 2; ++axis) {
    convolution.padding[axis] = convolution.padding[2 + axis] = std::min(padding[axis], padding[2 + axis]);
    sizes[2 + axis] += std::abs(padding[axis] - padding[2 + axis]);
  }
  convolution.tensors[kInput] = zeros(sizes, input.options().memory_format(input.suggest_memory_format()));
  const Tensor inside = convolution.tensors[kInput]
                            .narrow(2, padding[0] - convolution.padding[0], input.size(2))
                            .narrow(3, padding[1] - convolution.padding[1], input.size(3));
  if (convolution.unknown != kInput) inside.copy_(input);
  solve_in_small_batches(convolution);
  if (convolution.unknown == kInput) input.copy_(inside);
}

void solve(const Convolution& convolution) {
  if (std::ranges::none_of(convolution.tensors, [](const Tensor& tensor) { return tensor.numel() == 0; })) {
    solve_with_even_padding(convolution);
  } else {
    convolution.result().zero_();
  }
}

// The results are written through data(), so that their version counters are not bumped a second time.

void conv2d_kernel(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                   IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  if (!out.is_floating_point()) return integer_convolution(out, input, weight, bias, stride, padding, dilation, groups);
  solve({kOutput, {input, weight, out.data()}, stride, padding, dilation});
  // Some of the fastest engines cannot add to what the output holds.
  if (bias.defined()) out.data().add_(bias.unsqueeze(1).unsqueeze(2));
}

void backward_input_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& weight, IntArrayRef /*sizes*/,
                           MemoryFormat /*format*/, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                           int64_t /*groups*/) {
  solve({kInput, {out.data(), weight, grad_output}, stride, padding, dilation});
}

void backward_weight_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& input, IntArrayRef /*sizes*/,
                            MemoryFormat /*format*/, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                            int64_t /*groups*/) {
  solve({kWeight, {input, out.data(), grad_output}, stride, padding, dilation});
}

}  // namespace

void register_convolution_kernels() {
  set_kernel<conv2d_kernel>(ops::conv2d);
  set_kernel<backward_input_kernel>(ops::conv2d_backward_input);
  set_kernel<backward_weight_kernel>(ops::conv2d_backward_weight);
}

}  // namespace wick::gpu
