// Pooling of sequences and of volumes, on the kernels for images. A volume is pooled within its slices, and then across
// them.

#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

struct VolumeWindow {
  VolumeWindow(IntArrayRef kernel_size, IntArrayRef strides, IntArrayRef paddings, IntArrayRef dilations)
      : lists{per_axis("kernel_size", kernel_size, 3), per_axis("stride", strides.empty() ? kernel_size : strides, 3),
              per_axis("padding", paddings, 3), per_axis("dilation", dilations, 3)} {}

  /// The kernel size, the stride, the padding and the dilation, for either step.
  std::array<Dims, 4> within_slices() const {
    return {{{lists[0][1], lists[0][2]},
             {lists[1][1], lists[1][2]},
             {lists[2][1], lists[2][2]},
             {lists[3][1], lists[3][2]}}};
  }
  std::array<Dims, 4> across_slices() const {
    return {{{lists[0][0], 1}, {lists[1][0], 1}, {lists[2][0], 0}, {lists[3][0], 1}}};
  }

  std::array<Dims, 4> lists;
};

/// The slices of all volumes, as images [volumes, D, H, W].
Tensor as_slices(const Tensor& self) {
  require(self.dim() == 4 || self.dim() == 5, "the input has sizes {} but must be [N, C, D, H, W] or [C, D, H, W]",
          self.sizes());
  return self.contiguous().flatten(0, -4);
}

/// Pooled slices, as images [volumes, 1, D, pixels] with a row for each.
Tensor as_rows(const Tensor& slices) { return slices.contiguous().flatten(2).unsqueeze(1); }

Tensor as_pooled_volumes(const Tensor& rows, const Tensor& slices, const Tensor& self) {
  return rows.contiguous().view(leading_sizes(self, -3, {rows.size(2), slices.size(2), slices.size(3)}));
}

Tensor as_one_row(const Tensor& self) {
  require(self.dim() == 2 || self.dim() == 3, "the input has sizes {} but must be [N, C, L] or [C, L]", self.sizes());
  return self.contiguous().unsqueeze(-2);
}

Tensor unpooled(const Tensor& self, const Tensor& indices, IntArrayRef output_size, int64_t axes) {
  require_rank("the input", self, axes + 1, axes + 2);
  require_steps("output_size", output_size, axes, 0);
  require_sizes("indices", indices, self.sizes());
  return self.new_zeros(leading_sizes(self, -axes, count_of(output_size)))
      .scatter_(-1, indices.flatten(-axes), self.flatten(-axes))
      .view(leading_sizes(self, -axes, output_size))
      .contiguous(self.suggest_memory_format());
}

}  // namespace

WICK_COMPOSITE_FORMS(avg_pool1d, (OUT),
                     (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                      bool ceil_mode, bool count_include_pad)
                         ->Tensor) {
  const int64_t length = per_axis("kernel_size", kernel_size, 1)[0];
  return avg_pool2d(as_one_row(self), {1, length}, {1, stride.empty() ? length : per_axis("stride", stride, 1)[0]},
                    {0, per_axis("padding", padding, 1)[0]}, ceil_mode, count_include_pad)
      .squeeze(-2)
      .contiguous();
}

WICK_AUTOCAST_COMPOSITE_FORMS(avg_pool3d, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                               bool ceil_mode, bool count_include_pad, optional<int64_t> divisor_override)
                                  ->Tensor) {
  const VolumeWindow window(kernel_size, stride, padding, 1);
  const auto pool = [&](const Tensor& images, const std::array<Dims, 4>& lists, optional<int64_t> divisor) {
    return avg_pool2d(images, lists[0], lists[1], lists[2], ceil_mode, count_include_pad, divisor);
  };
  const Tensor slices = pool(widen(as_slices(self)), window.within_slices(), divisor_override);
  return as_pooled_volumes(
             pool(as_rows(slices), window.across_slices(), divisor_override ? optional<int64_t>(1) : nullopt), slices,
             self)
      .to(self.scalar_type());
}

WICK_AUTOCAST_COMPOSITE(max_pool3d, Tags::AutocastFloatOnCpu,
                        (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                         IntArrayRef dilation, bool ceil_mode) -> Tensor) {
  const VolumeWindow window(kernel_size, stride, padding, dilation);
  const auto pool = [&](const Tensor& images, const std::array<Dims, 4>& lists) {
    return max_pool2d(images, lists[0], lists[1], lists[2], lists[3], ceil_mode);
  };
  const Tensor slices = pool(as_slices(self), window.within_slices());
  return as_pooled_volumes(pool(as_rows(slices), window.across_slices()), slices, self);
}

WICK_COMPOSITE_FORMS(max_pool3d_with_indices, (OUT_2),
                     (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                      IntArrayRef dilation, bool ceil_mode)
                         ->std::tuple<Tensor, Tensor>) {
  const VolumeWindow window(kernel_size, stride, padding, dilation);
  const auto pool = [&](const Tensor& images, const std::array<Dims, 4>& lists) {
    return max_pool2d_with_indices(images, lists[0], lists[1], lists[2], lists[3], ceil_mode);
  };
  const auto [slices, pixels] = pool(as_slices(self), window.within_slices());
  const auto [maxima, winners] = pool(as_rows(slices), window.across_slices());
  const Tensor positions = add(pixels, along(positions_for(self, self.size(-3)), 1, 4), self.size(-2) * self.size(-1));
  return {as_pooled_volumes(maxima, slices, self),
          as_pooled_volumes(positions.flatten(1).gather(1, winners.flatten(1)).view(winners.sizes()), slices, self)};
}

WICK_AUTOCAST_COMPOSITE_FORMS(max_unpool2d, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& self, const Tensor& indices, IntArrayRef output_size)->Tensor) {
  return unpooled(self, indices, output_size, 2);
}

WICK_AUTOCAST_COMPOSITE_FORMS(max_unpool3d, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& self, const Tensor& indices, IntArrayRef output_size, IntArrayRef stride,
                               IntArrayRef padding)
                                  ->Tensor) {
  require_steps("stride", stride, 3, 1);
  require_steps("padding", padding, 3, 0);
  return unpooled(self, indices, output_size, 3);
}

WICK_COMPOSITE_FORMS(adaptive_avg_pool1d, (OUT), (const Tensor& self, IntArrayRef output_size)->Tensor) {
  return adaptive_avg_pool2d(as_one_row(self), {1, per_axis("output_size", output_size, 1)[0]})
      .squeeze(-2)
      .contiguous();
}

WICK_COMPOSITE_FORMS(adaptive_avg_pool3d, (OUT), (const Tensor& self, IntArrayRef output_size)->Tensor) {
  const Dims sizes = per_axis("output_size", output_size, 3);
  const Tensor slices = adaptive_avg_pool2d(widen(as_slices(self)), {sizes[1], sizes[2]});
  if (count_of(sizes) == 0) return self.new_empty(leading_sizes(self, -3, sizes));
  return as_pooled_volumes(adaptive_avg_pool2d(as_rows(slices), {sizes[0], sizes[1] * sizes[2]}), slices, self)
      .to(self.scalar_type());
}

}  // namespace wick
