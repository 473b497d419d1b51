#include <wick/ops/pooling.h>

#include <wick/dispatch/op.h>
#include <wick/ops/binary.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>

#include "src/common/pooling_axis.h"
#include "src/ops/forms.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

// Rules.

constexpr std::array<int64_t, 2> kNoDilation{1, 1};

void require_images(IntArrayRef sizes) {
  require(sizes.size() == 4, "the input has sizes {} but must be [N, C, H, W] or [C, H, W]", sizes);
  require(sizes[2] > 0 && sizes[3] > 0, "the images in {} are empty; only the batch may be", sizes);
}

int64_t window_count(const PoolingAxis& axis, bool ceil_mode) {
  require(axis.padding <= axis.kernel / 2, "padding {} is more than half of kernel_size {}; pad less", axis.padding,
          axis.kernel);
  const int64_t room = checked_add(axis.size, (2 * axis.padding) + (ceil_mode ? axis.stride - 1 : 0)) - axis.span();
  require(room >= 0, "a window spans {} pixels where the padded input has {}; shrink it or pad more", axis.span(),
          axis.size + (2 * axis.padding));
  int64_t count = (room / axis.stride) + 1;
  if (axis.start(count - 1) >= axis.size) --count;
  // A dilated window that starts in the padding can step over the whole image.
  for (int64_t window = 0; axis.dilation > axis.size && window < count; ++window) {
    require(axis.taps(window).first < axis.taps(window).last,
            "with dilation {}, a window misses all {} pixels of the input; dilate or pad less", axis.dilation,
            axis.size);
  }
  return count;
}

/// Validates windows that slide over an input of `sizes`, and gives the sizes of the result.
Dims pooled_sizes(IntArrayRef sizes, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                  IntArrayRef dilation, bool ceil_mode) {
  require_images(sizes);
  require_steps("kernel_size", kernel_size, 2, 1);
  require_steps("stride", stride, 2, 1);
  require_steps("padding", padding, 2, 0);
  require_steps("dilation", dilation, 2, 1);
  const auto [rows, columns] = pooling_axes(sizes, kernel_size, stride, padding, dilation);
  return {sizes[0], sizes[1], window_count(rows, ceil_mode), window_count(columns, ceil_mode)};
}

ScalarType choice_dtype(IntArrayRef kernel_size) { return kernel_size[0] * kernel_size[1] <= 256 ? kByte : kLong; }

TensorSpec mean_spec(const Tensor& self, IntArrayRef sizes) {
  require_floating("the input", self.scalar_type());
  return TensorSpec::dense(sizes, self.scalar_type(), self.suggest_memory_format());
}

TensorSpec gradient_spec(const Tensor& grad_output, IntArrayRef pooled, IntArrayRef sizes, MemoryFormat format) {
  require_floating("grad_output", grad_output.scalar_type());
  require_sizes("grad_output", grad_output, pooled);
  return TensorSpec::dense(sizes, grad_output.scalar_type(), format);
}

std::array<TensorSpec, 2> max_rule(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                                   IntArrayRef dilation, bool ceil_mode) {
  require(self.scalar_type() != kBool, "bool is not supported; convert the tensor with .to(kByte)");
  const TensorSpec result =
      TensorSpec::dense(pooled_sizes(self.sizes(), kernel_size, stride, padding, dilation, ceil_mode),
                        self.scalar_type(), self.suggest_memory_format());
  return {result, TensorSpec{result.sizes, result.strides, choice_dtype(kernel_size)}};
}

TensorSpec max_backward_rule(const Tensor& grad_output, const Tensor& choices, IntArrayRef sizes, MemoryFormat format,
                             IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                             bool ceil_mode) {
  const Dims pooled = pooled_sizes(sizes, kernel_size, stride, padding, dilation, ceil_mode);
  require_sizes("choices", choices, pooled);
  require_dtype("choices", choices, choice_dtype(kernel_size));
  return gradient_spec(grad_output, pooled, sizes, format);
}

TensorSpec average_rule(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                        bool ceil_mode, bool /*count_include_pad*/, int64_t /*divisor*/) {
  return mean_spec(self, pooled_sizes(self.sizes(), kernel_size, stride, padding, kNoDilation, ceil_mode));
}

TensorSpec average_backward_rule(const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format,
                                 IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, bool ceil_mode,
                                 bool /*count_include_pad*/, int64_t /*divisor*/) {
  return gradient_spec(grad_output, pooled_sizes(sizes, kernel_size, stride, padding, kNoDilation, ceil_mode), sizes,
                       format);
}

TensorSpec adaptive_rule(const Tensor& self, IntArrayRef output_size) {
  require_images(self.sizes());
  require_steps("output_size", output_size, 2, 0);
  return mean_spec(self, {self.size(0), self.size(1), output_size[0], output_size[1]});
}

TensorSpec adaptive_backward_rule(const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format) {
  require_images(sizes);
  return gradient_spec(grad_output, {sizes[0], sizes[1], grad_output.size(-2), grad_output.size(-1)}, sizes, format);
}

// Arguments.

struct Window {
  Window(IntArrayRef kernel_sizes, IntArrayRef strides, IntArrayRef paddings, IntArrayRef dilations)
      : kernel_size(per_axis("kernel_size", kernel_sizes)),
        stride(strides.empty() ? kernel_size : per_axis("stride", strides)),
        padding(per_axis("padding", paddings)),
        dilation(per_axis("dilation", dilations)) {}

  Dims kernel_size;
  Dims stride;
  Dims padding;
  Dims dilation;
};

/// These give a single image [C, H, W] a batch dimension, and take it off the result again.
Tensor batched(const Tensor& self) { return self.dim() == 3 ? self.contiguous().unsqueeze(0) : self; }
Tensor unbatched(const Tensor& result, const Tensor& self) { return self.dim() == 3 ? result.squeeze(0) : result; }

std::tuple<Tensor, Tensor> maxima_and_choices(const Tensor& batch, const Window& window, bool ceil_mode) {
  return ops::max_pool2d(batch, window.kernel_size, window.stride, window.padding, window.dilation, ceil_mode);
}

/// Converts each maximum's position within its window to a position in the flattened image, which is `width` wide.
Tensor indices_from(const Tensor& choices, const Window& window, int64_t width) {
  const Tensor taps = choices.to(kLong);
  const auto starts = [&](size_t axis) {
    return (arange(taps.sizes()[2 + axis], taps.options()) * window.stride[axis]) - window.padding[axis];
  };
  const Tensor rows = (floor_divide(taps, window.kernel_size[1]) * window.dilation[0]) + starts(0).unsqueeze(1);
  const Tensor columns = ((taps % window.kernel_size[1]) * window.dilation[1]) + starts(1);
  return add(columns, rows, width);
}

/// Applies a form of `max_pool2d` to sequences, as images of one row.
template <class Pool>
auto pool_one_row(const Pool& pool, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                  IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
  require(self.dim() == 2 || self.dim() == 3, "the input has sizes {} but must be [N, C, L] or [C, L]", self.sizes());
  const auto in_one_row = [](std::string_view name, IntArrayRef values, int64_t for_height) {
    require(values.size() == 1, "{} {} must have 1 value", name, values);
    return Dims{for_height, values[0]};
  };
  const Dims kernel = in_one_row("kernel_size", kernel_size, 1);
  return pool(self.contiguous().unsqueeze(-2), kernel, stride.empty() ? kernel : in_one_row("stride", stride, 1),
              in_one_row("padding", padding, 0), in_one_row("dilation", dilation, 1), ceil_mode);
}

}  // namespace

constinit decltype(ops::max_pool2d) ops::max_pool2d{
    "max_pool2d(self, kernel_size, stride, padding, dilation, ceil_mode) -> result, choices", max_rule, Tags::None,
    gradient("self", "grad, choices, self, kernel_size, stride, padding, dilation, ceil_mode",
             [](const Tensor& grad, const Tensor& choices, const TensorSpec& self, IntArrayRef kernel_size,
                IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool ceil_mode) {
               return ops::max_pool2d_backward(grad, choices, self.sizes, self.suggest_memory_format(), kernel_size,
                                               stride, padding, dilation, ceil_mode);
             })};

constinit decltype(ops::max_pool2d_backward) ops::max_pool2d_backward{
    "max_pool2d_backward(grad_output, choices, sizes, format, kernel_size, stride, padding, dilation, ceil_mode)",
    max_backward_rule, Tags::None,
    gradient("grad_output", "grad, choices, kernel_size, stride, padding, dilation",
             [](const Tensor& grad, const Tensor& choices, IntArrayRef kernel_size, IntArrayRef stride,
                IntArrayRef padding, IntArrayRef dilation) {
               const Tensor indices = indices_from(choices, {kernel_size, stride, padding, dilation}, grad.size(3));
               return grad.flatten(2).gather(2, indices.flatten(2)).view(choices.sizes());
             })};

constinit decltype(ops::avg_pool2d) ops::avg_pool2d{
    "avg_pool2d(self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor)", average_rule, Tags::None,
    gradient("self", "grad, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor",
             [](const Tensor& grad, const TensorSpec& self, IntArrayRef kernel_size, IntArrayRef stride,
                IntArrayRef padding, bool ceil_mode, bool count_include_pad, int64_t divisor) {
               return ops::avg_pool2d_backward(grad, self.sizes, self.suggest_memory_format(), kernel_size, stride,
                                               padding, ceil_mode, count_include_pad, divisor);
             })};

constinit decltype(ops::avg_pool2d_backward) ops::avg_pool2d_backward{
    "avg_pool2d_backward(grad_output, sizes, format, kernel_size, stride, padding, ceil_mode, count_include_pad, "
    "divisor)",
    average_backward_rule, Tags::None,
    gradient("grad_output", "grad, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor",
             [](const Tensor& grad, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, bool ceil_mode,
                bool count_include_pad, int64_t divisor) {
               return ops::avg_pool2d(grad, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor);
             })};

constinit decltype(ops::adaptive_avg_pool2d) ops::adaptive_avg_pool2d{
    "adaptive_avg_pool2d(self, output_size)", adaptive_rule, Tags::None,
    gradient("self", "grad, self", [](const Tensor& grad, const TensorSpec& self) {
      return ops::adaptive_avg_pool2d_backward(grad, self.sizes, self.suggest_memory_format());
    })};

constinit decltype(ops::adaptive_avg_pool2d_backward) ops::adaptive_avg_pool2d_backward{
    "adaptive_avg_pool2d_backward(grad_output, sizes, format)", adaptive_backward_rule, Tags::None,
    gradient("grad_output", "grad, grad_output", [](const Tensor& grad, const TensorSpec& grad_output) {
      return ops::adaptive_avg_pool2d(grad, IntArrayRef(grad_output.sizes).slice(2));
    })};

WICK_COMPOSITE(max_pool2d, (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                            IntArrayRef dilation, bool ceil_mode) -> Tensor) {
  const Window window(kernel_size, stride, padding, dilation);
  return unbatched(std::get<0>(maxima_and_choices(batched(self), window, ceil_mode)), self);
}

WICK_COMPOSITE(max_pool2d_with_indices,
               (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                IntArrayRef dilation, bool ceil_mode) -> std::tuple<Tensor, Tensor>) {
  const Window window(kernel_size, stride, padding, dilation);
  const auto [maxima, choices] = maxima_and_choices(batched(self), window, ceil_mode);
  return std::tuple(unbatched(maxima, self), unbatched(indices_from(choices, window, self.size(-1)), self));
}

WICK_COMPOSITE(max_pool1d, (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                            IntArrayRef dilation, bool ceil_mode) -> Tensor) {
  return pool_one_row(max_pool2d, self, kernel_size, stride, padding, dilation, ceil_mode).squeeze(-2);
}

WICK_COMPOSITE(max_pool1d_with_indices,
               (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                IntArrayRef dilation, bool ceil_mode) -> std::tuple<Tensor, Tensor>) {
  const auto [maxima, indices] =
      pool_one_row(max_pool2d_with_indices, self, kernel_size, stride, padding, dilation, ceil_mode);
  return std::tuple(maxima.squeeze(-2), indices.squeeze(-2));
}

WICK_COMPOSITE(avg_pool2d, (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                            bool ceil_mode, bool count_include_pad, optional<int64_t> divisor_override) -> Tensor) {
  require(divisor_override != 0, "divisor_override is 0; leave it out to divide by the size of the window");
  const Window window(kernel_size, stride, padding, kNoDilation);
  return unbatched(ops::avg_pool2d(batched(self), window.kernel_size, window.stride, window.padding, ceil_mode,
                                   count_include_pad, divisor_override.value_or(0)),
                   self);
}

WICK_COMPOSITE(adaptive_avg_pool2d, (const Tensor& self, IntArrayRef output_size) -> Tensor) {
  return unbatched(ops::adaptive_avg_pool2d(batched(self), per_axis("output_size", output_size)), self);
}

WICK_OUT_BY_COPY(avg_pool2d, Overlap::Identical,
                 (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, bool ceil_mode,
                  bool count_include_pad, optional<int64_t> divisor_override));

WICK_OUT_BY_COPY(adaptive_avg_pool2d, Overlap::Identical, (const Tensor& self, IntArrayRef output_size));

}  // namespace wick
