#include <wick/ops.h>

#include "kernels/composed/devices.h"
#include "src/common/pooling_axis.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu {
namespace {

/// The windows of an axis in which a tap lies inside the image, and the first pixel that it reads.
struct TapRun {
  TapRun(const PoolingAxis& axis, int64_t windows, int64_t tap) {
    const int64_t shift = (tap * axis.dilation) - axis.padding;
    first = std::min(ceil_div(std::max<int64_t>(-shift, 0), axis.stride), windows);
    count = std::clamp<int64_t>(ceil_div(std::max<int64_t>(axis.size - shift, 0), axis.stride), first, windows) - first;
    pixel = shift + (first * axis.stride);
  }

  int64_t first;
  int64_t count;
  int64_t pixel;
};

/// Calls `visit(part of the images, part of the patches)` for each tap.
void for_each_tap(const Tensor& images, const Tensor& patches, IntArrayRef stride, IntArrayRef padding,
                  IntArrayRef dilation, FunctionRef<void(const Tensor&, const Tensor&)> visit) {
  const auto [rows, columns] = pooling_axes(images.sizes(), patches.sizes().slice(2, 2), stride, padding, dilation);
  for (int64_t r = 0; r < rows.kernel; ++r) {
    const TapRun down(rows, patches.size(4), r);
    for (int64_t s = 0; s < columns.kernel && down.count > 0; ++s) {
      const TapRun across(columns, patches.size(5), s);
      if (across.count == 0) continue;
      visit(images.slice(2, down.pixel, nullopt, rows.stride)
                .narrow(2, 0, down.count)
                .slice(3, across.pixel, nullopt, columns.stride)
                .narrow(3, 0, across.count),
            patches.select(3, s).select(2, r).narrow(2, down.first, down.count).narrow(3, across.first, across.count));
    }
  }
}

void patches_kernel(const Tensor& out, const Tensor& self, IntArrayRef /*kernel_size*/, IntArrayRef stride,
                    IntArrayRef padding, IntArrayRef dilation) {
  if (padding[0] + padding[1] > 0) out.data().zero_();
  for_each_tap(self, out.data(), stride, padding, dilation,
               [](const Tensor& pixels, const Tensor& taps) { taps.copy_(pixels); });
}

void add_patches_kernel(const Tensor& out, const Tensor& self, IntArrayRef /*size*/, IntArrayRef stride,
                        IntArrayRef padding, IntArrayRef dilation) {
  const ScalarType wide = widened(out.scalar_type());
  const Tensor sums = (wide == out.scalar_type() ? out.data() : empty_like(out, wide)).zero_();
  for_each_tap(sums, self, stride, padding, dilation,
               [](const Tensor& pixels, const Tensor& taps) { pixels.add_(taps); });
  if (!sums.is_alias_of(out)) write_output(out, sums);
}

}  // namespace

void register_patch_kernels() {
  set_composed_kernel(ops::patches, patches_kernel);
  set_composed_kernel(ops::add_patches, add_patches_kernel);
}

}  // namespace wick::cpu
