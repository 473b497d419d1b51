#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// {R, S, P, Q} for images of `size`.
Dims patch_sizes(IntArrayRef size, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                 IntArrayRef dilation) {
  require_steps("kernel_size", kernel_size, 2, 1);
  require_steps("stride", stride, 2, 1);
  require_steps("padding", padding, 2, 0);
  require_steps("dilation", dilation, 2, 1);
  require_steps("the image's size", size, 2, 1);
  Dims sizes = kernel_size;
  for (size_t axis = 0; axis < 2; ++axis) {
    const int64_t room = size[axis] + (2 * padding[axis]) - ((kernel_size[axis] - 1) * dilation[axis]) - 1;
    require(room >= 0,
            "a window of {} with dilation {} does not fit an image of {} with padding {}; shrink it or pad more",
            kernel_size, dilation, size, padding);
    sizes.push_back((room / stride[axis]) + 1);
  }
  return sizes;
}

TensorSpec patches_rule(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                        IntArrayRef dilation) {
  require_rank("the input", self, 4, 4);
  return TensorSpec::dense(
      leading_sizes(self, 2, patch_sizes(self.sizes().slice(2), kernel_size, stride, padding, dilation)),
      self.scalar_type());
}

TensorSpec add_patches_rule(const Tensor& self, IntArrayRef size, IntArrayRef stride, IntArrayRef padding,
                            IntArrayRef dilation) {
  require_rank("the input", self, 6, 6);
  require_sizes("the input", self,
                leading_sizes(self, 2, patch_sizes(size, self.sizes().slice(2, 2), stride, padding, dilation)));
  return TensorSpec::dense(leading_sizes(self, 2, size), self.scalar_type());
}

/// Splits the last three dimensions into `parts`, puts those in `order`, and joins them into `sizes`.
Tensor shuffled(const Tensor& self, IntArrayRef parts, IntArrayRef order, IntArrayRef sizes) {
  Dims split{count_of(leading_sizes(self, -3))};
  split.append(parts);
  return self.reshape(split)
      .permute(order)
      .clone(MemoryFormat::Contiguous)
      .view(leading_sizes(self, -3, sizes))
      .contiguous(self.suggest_memory_format());
}

}  // namespace

constinit decltype(ops::patches) ops::patches{
    "patches(self, kernel_size, stride, padding, dilation)", patches_rule, Tags::HandlesComplex,
    gradient(
        "self", "grad, self, stride, padding, dilation",
        [](const Tensor& grad, const TensorSpec& self, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation) {
          return ops::add_patches(grad, IntArrayRef(self.sizes).slice(2), stride, padding, dilation);
        })};

constinit decltype(ops::add_patches) ops::add_patches{
    "add_patches(self, size, stride, padding, dilation)", add_patches_rule, Tags::HandlesComplex,
    gradient(
        "self", "grad, self, stride, padding, dilation",
        [](const Tensor& grad, const TensorSpec& self, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation) {
          return ops::patches(grad, IntArrayRef(self.sizes).slice(2, 2), stride, padding, dilation);
        })};

WICK_COMPOSITE_FORMS(im2col, (OUT),
                     (const Tensor& self, IntArrayRef kernel_size, IntArrayRef dilation, IntArrayRef padding,
                      IntArrayRef stride)
                         ->Tensor) {
  require_rank("the input", self, 3, 4);
  const Tensor columns =
      ops::patches(self.dim() == 3 ? self.unsqueeze(0) : self, per_axis("kernel_size", kernel_size),
                   per_axis("stride", stride), per_axis("padding", padding), per_axis("dilation", dilation))
          .flatten(4)
          .flatten(1, 3);
  return self.dim() == 3 ? columns.squeeze(0) : columns;
}

WICK_COMPOSITE_FORMS(col2im, (OUT),
                     (const Tensor& self, IntArrayRef output_size, IntArrayRef kernel_size, IntArrayRef dilation,
                      IntArrayRef padding, IntArrayRef stride)
                         ->Tensor) {
  require_rank("the input", self, 2, 3);
  const std::array lists{per_axis("output_size", output_size), per_axis("stride", stride), per_axis("padding", padding),
                         per_axis("dilation", dilation)};
  const Dims sizes = patch_sizes(lists[0], per_axis("kernel_size", kernel_size), lists[1], lists[2], lists[3]);
  const int64_t taps = sizes[0] * sizes[1];
  require(self.size(-2) % taps == 0 && self.size(-1) == checked_mul(sizes[2], sizes[3]),
          "input {} must be [N, C * {}, {}] for these windows", self.sizes(), taps, sizes[2] * sizes[3]);
  Dims split{self.dim() == 3 ? self.size(0) : 1, self.size(-2) / taps};
  split.append(sizes);
  const Tensor images = ops::add_patches(self.reshape(split), lists[0], lists[1], lists[2], lists[3]);
  return self.dim() == 3 ? images : images.squeeze(0);
}

WICK_COMPOSITE_FORMS(pixel_shuffle, (OUT), (const Tensor& self, int64_t upscale_factor)->Tensor) {
  require_rank("the input", self, 3);
  const int64_t r = upscale_factor;
  require(r > 0 && self.size(-3) % checked_mul(r, r) == 0, "the square of the factor {} must divide the {} channels", r,
          self.size(-3));
  const int64_t channels = self.size(-3) / r / r;
  return shuffled(self, {channels, r, r, self.size(-2), self.size(-1)}, {0, 1, 4, 2, 5, 3},
                  {channels, checked_mul(self.size(-2), r), checked_mul(self.size(-1), r)});
}

WICK_COMPOSITE_FORMS(pixel_unshuffle, (OUT), (const Tensor& self, int64_t downscale_factor)->Tensor) {
  require_rank("the input", self, 3);
  const int64_t r = downscale_factor;
  require(r > 0 && self.size(-2) % r == 0 && self.size(-1) % r == 0,
          "the factor {} must divide the height and the width of {}", r, self.sizes());
  const int64_t height = self.size(-2) / r;
  const int64_t width = self.size(-1) / r;
  return shuffled(self, {self.size(-3), height, r, width, r}, {0, 1, 3, 5, 2, 4},
                  {checked_mul(self.size(-3), checked_mul(r, r)), height, width});
}

WICK_COMPOSITE_FORMS(channel_shuffle, (OUT), (const Tensor& self, int64_t groups)->Tensor) {
  require_rank("the input", self, 3);
  require(groups > 0 && self.size(1) % groups == 0,
          "{} channels do not split into {} groups; choose a positive number that divides them", self.size(1), groups);
  return self.unflatten(1, {groups, self.size(1) / groups})
      .transpose(1, 2)
      .clone(MemoryFormat::Contiguous)
      .flatten(1, 2)
      .contiguous(self.suggest_memory_format());
}

}  // namespace wick
