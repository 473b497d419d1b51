// Convolutions of other ranks than 2, on the kernels for images.

#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/ops/convolution.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// A volume's settings. The first value of each is that of the depth.
struct VolumeSteps {
  VolumeSteps(IntArrayRef strides, IntArrayRef dilations)
      : stride(per_axis("stride", strides, 3)), dilation(per_axis("dilation", dilations, 3)) {
    require_steps("stride", stride, 3, 1);
    require_steps("dilation", dilation, 3, 1);
  }

  Dims stride;
  Dims dilation;
};

IntArrayRef in_plane(const Dims& values) { return IntArrayRef(values).slice(1); }

/// The slices of volumes, as [D, N, C, H, W].
Tensor slices_of(const Tensor& input, const Tensor& weight) {
  require((input.dim() == 4 || input.dim() == 5) && weight.dim() == 5 && weight.size(2) > 0,
          "input {} must be [N, C, D, H, W] or [C, D, H, W], and weight {} must have 5 dimensions", input.sizes(),
          weight.sizes());
  return (input.dim() == 4 ? input.unsqueeze(0) : input).movedim(2, 0);
}

Tensor volumes_of(const Tensor& slices, const Tensor& input) {
  const Tensor volumes = slices.movedim(0, 2).to(input.scalar_type()).contiguous();
  return input.dim() == 4 ? volumes.squeeze(0) : volumes;
}

/// Each tap along the depth is a convolution of all the slices at once. `before` and `after` are the paddings.
Tensor convolve_volumes(const Tensor& input, const Tensor& weight, const Tensor& bias, const VolumeSteps& steps,
                        const Dims& before, const Dims& after, int64_t groups) {
  require_steps("padding", before, 3, 0);
  const Tensor slices = slices_of(input, weight);
  const int64_t taps = weight.size(2);
  const int64_t span = checked_mul(taps - 1, steps.dilation[0]) + 1;
  const int64_t depth = slices.size(0) + before[0] + after[0];
  require(span <= depth, "weight {} spans {} slices where the padded input {} has {}; pad more or shrink the weight",
          weight.sizes(), span, input.sizes(), depth);
  const int64_t count = ((depth - span) / steps.stride[0]) + 1;
  const Tensor padded = slices.new_zeros(sizes_with(slices, 0, depth));
  padded.narrow(0, before[0], slices.size(0)).copy_(slices);

  const auto under_tap = [&](int64_t tap) {
    return padded.slice(0, tap * steps.dilation[0], nullopt, steps.stride[0]).narrow(0, 0, count);
  };
  const auto convolve = [&](const Tensor& images, const Tensor& window, const Tensor& shift) {
    return convolve_images(images.flatten(0, 1), window, shift, in_plane(steps.stride),
                           {before[1], before[2], after[1], after[2]}, in_plane(steps.dilation), groups);
  };
  Tensor sum;
  if (weight.size(1) * taps * groups <= weight.size(0)) {
    // With so few channels it costs less memory and time to treat the taps as more of them.
    std::vector<Tensor> shifted(taps);
    for (int64_t tap = 0; tap < taps; ++tap) shifted[tap] = under_tap(tap);
    sum = convolve(stack(shifted, 3).flatten(2, 3), weight.flatten(1, 2), bias);
  } else {
    sum = widen(convolve(under_tap(0), weight.select(2, 0), bias));
    for (int64_t tap = 1; tap < taps; ++tap) sum.add_(convolve(under_tap(tap), weight.select(2, tap), Tensor()));
  }
  return volumes_of(sum.unflatten(0, {count, slices.size(1)}), input);
}

Tensor named_padding_conv3d(const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                            std::string_view padding, IntArrayRef dilation, int64_t groups) {
  require(padding == "same" || padding == "valid", R"(padding "{}" is unknown; use "valid", "same" or numbers)",
          padding);
  const VolumeSteps steps(stride, dilation);
  slices_of(input, weight);
  Dims before(3, 0);
  Dims after(3, 0);
  for (int64_t axis = 0; axis < 3 && padding == "same"; ++axis) {
    require(steps.stride[axis] == 1, "padding \"same\" needs a stride of 1, not {}; give the padding as numbers",
            stride);
    const int64_t total = checked_mul(weight.size(2 + axis) - 1, steps.dilation[axis]);
    before[axis] = total / 2;
    after[axis] = total - before[axis];
  }
  return convolve_volumes(input, weight, bias, steps, before, after, groups);
}

}  // namespace

WICK_AUTOCAST_COMPOSITE(conv3d, Tags::AutocastLow,
                        (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef dilation, int64_t groups) -> Tensor) {
  const Dims sides = per_axis("padding", padding, 3);
  return convolve_volumes(input, weight, or_undefined(bias), {stride, dilation}, sides, sides, groups);
}

namespace detail {

WICK_COMPOSITE(conv3d, (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                        std::string_view padding, IntArrayRef dilation, int64_t groups) -> Tensor) {
  return autocast::call(Tags::AutocastLow, named_padding_conv3d, input, weight, or_undefined(bias), stride, padding,
                        dilation, groups);
}

}  // namespace detail

WICK_COMPOSITE(conv_transpose1d,
               (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                IntArrayRef padding, IntArrayRef output_padding, int64_t groups, IntArrayRef dilation) -> Tensor) {
  require((input.dim() == 2 || input.dim() == 3) && weight.dim() == 3,
          "input {} must be [N, C, L] or [C, L], and weight {} [C, K / groups, S]", input.sizes(), weight.sizes());
  const auto in_one_row = [](std::string_view name, IntArrayRef values, int64_t for_height) {
    return Dims{for_height, per_axis(name, values, 1)[0]};
  };
  return conv_transpose2d(input.unsqueeze(-2), weight.unsqueeze(-2), bias, in_one_row("stride", stride, 1),
                          in_one_row("padding", padding, 0), in_one_row("output_padding", output_padding, 0), groups,
                          in_one_row("dilation", dilation, 1))
      .squeeze(-2)
      .contiguous();
}

WICK_AUTOCAST_COMPOSITE(conv_transpose3d, Tags::AutocastLow,
                        (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef output_padding, int64_t groups, IntArrayRef dilation)
                            -> Tensor) {
  const VolumeSteps steps(stride, dilation);
  const Dims sides = per_axis("padding", padding, 3);
  const Dims extra = per_axis("output_padding", output_padding, 3);
  require_steps("padding", sides, 3, 0);
  require(extra[0] >= 0 && extra[0] < std::max(steps.stride[0], steps.dilation[0]),
          "output_padding {} must be from 0 to less than the stride {} or the dilation {}", extra, stride, dilation);
  const Tensor slices = slices_of(input, weight);
  const int64_t reach = checked_add(checked_mul(slices.size(0) - 1, steps.stride[0]),
                                    checked_mul(weight.size(2) - 1, steps.dilation[0])) +
                        1 + extra[0];
  require(slices.size(0) > 0 && reach > 2 * sides[0], "padding {} leaves nothing of input {}; pad less", padding,
          input.sizes());
  const Tensor images = slices.flatten(0, 1);
  Tensor sum;
  for (int64_t tap = 0; tap < weight.size(2); ++tap) {
    const Tensor part = conv_transpose2d(images, weight.select(2, tap), nullopt, in_plane(steps.stride),
                                         in_plane(sides), in_plane(extra), groups, in_plane(steps.dilation))
                            .unflatten(0, leading_sizes(slices, 2));
    if (tap == 0) sum = part.new_zeros(sizes_with(part, 0, reach), widened(part.scalar_type()));
    sum.slice(0, tap * steps.dilation[0], nullopt, steps.stride[0]).narrow(0, 0, slices.size(0)).add_(part);
  }
  if (or_undefined(bias).defined()) {
    require_sizes("bias", *bias, sum.size(2));
    require_dtype("bias", *bias, weight.scalar_type());
    sum.add_(along(*bias, 0, 3));
  }
  return volumes_of(sum.narrow(0, sides[0], reach - (2 * sides[0])), input);
}

WICK_COMPOSITE_FORMS(convolution, (OUT),
                     (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                      IntArrayRef padding, IntArrayRef dilation, bool transposed, IntArrayRef output_padding,
                      int64_t groups)
                         ->Tensor) {
  require(weight.dim() >= 3 && weight.dim() <= 5 && input.dim() == weight.dim(),
          "input {} and weight {} must both have 3, 4 or 5 dimensions", input.sizes(), weight.sizes());
  if (transposed)
    return std::array{conv_transpose1d, conv_transpose2d, conv_transpose3d}[weight.dim() - 3](
        input, weight, bias, stride, padding, output_padding, groups, dilation);
  if (weight.dim() == 3) return conv1d(input, weight, bias, stride, padding, dilation, groups);
  return weight.dim() == 4 ? conv2d(input, weight, bias, stride, padding, dilation, groups)
                           : conv3d(input, weight, bias, stride, padding, dilation, groups);
}

}  // namespace wick
