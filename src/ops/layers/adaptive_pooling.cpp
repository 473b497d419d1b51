#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

TensorSpec window_argmax_rule(const Tensor& self, TensorList windows) {
  require(self.dim() == 4 && windows.size() == 3 && count_of(self.sizes().slice(1)) > 0,
          "sizes {} are empty where they are pooled; only the batch may be", self.sizes());
  require_floating("the input", self.scalar_type());
  Dims sizes{self.size(0)};
  for (const Tensor& bounds : windows) {
    require_dtype("the windows", bounds, kLong);
    require_sizes("the windows", bounds, {bounds.size(0) == 1 ? 1 : self.size(0), bounds.size(1), 2});
    sizes.push_back(bounds.size(1));
  }
  return TensorSpec::dense(sizes, kLong);
}

/// `bounds_of(axis, size, count)` gives the windows along one of the pooled axes.
std::tuple<Tensor, Tensor> window_maxima(const Tensor& self, IntArrayRef output_size, int64_t axes,
                                         FunctionRef<Tensor(int64_t, int64_t, int64_t)> bounds_of) {
  require_rank("the input", self, axes + 1, axes + 2);
  const Dims counts = per_axis("output_size", output_size, axes);
  require_steps("output_size", counts, axes, 0);
  Tensor volumes = self.flatten(0, -axes - 1);
  std::vector<Tensor> windows(3 - axes, positions_for(self, 2).view({1, 1, 2}));
  for (int64_t axis = 0; axis < axes; ++axis) windows.push_back(bounds_of(axis, self.size(axis - axes), counts[axis]));
  while (volumes.dim() < 4) volumes = volumes.unsqueeze(1);
  const Tensor positions = ops::window_argmax(volumes.detach(), windows).flatten(1);
  const auto shaped = [&](const Tensor& flat) {
    return flat.view(leading_sizes(self, -axes, counts))
        .contiguous(axes == 2 ? self.suggest_memory_format() : MemoryFormat::Contiguous);
  };
  return {shaped(volumes.flatten(1).gather(1, positions)), shaped(positions)};
}

std::tuple<Tensor, Tensor> adaptive_maxima(const Tensor& self, IntArrayRef output_size, int64_t axes) {
  return window_maxima(self, output_size, axes, [&self](int64_t /*axis*/, int64_t size, int64_t count) {
    checked_mul(size, count + 1);
    const Tensor scaled = positions_for(self, count) * size;
    return floor_divide(stack({scaled, scaled + (size + count - 1)}, 1), std::max<int64_t>(count, 1)).unsqueeze(0);
  });
}

/// The pseudorandom windows of Graham, "Fractional max-pooling" (2014). `order` says which sample each axis takes.
std::tuple<Tensor, Tensor> fractional_maxima(const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size,
                                             const Tensor& samples, IntArrayRef order) {
  const int64_t axes = std::ssize(order);
  const Dims lengths = per_axis("kernel_size", kernel_size, axes);
  require_steps("kernel_size", lengths, axes, 1);
  require_rank("the input", self, axes + 1, axes + 2);
  const int64_t batch = self.dim() == axes + 2 ? self.size(0) : 1;
  require(samples.dim() == 3 && samples.size(0) >= batch, "random_samples has sizes {} but must be [{}, C, {}]",
          samples.sizes(), batch, axes);
  require_sizes("random_samples", samples, {samples.size(0), self.size(-axes - 1), axes});
  const auto [maxima, indices] = window_maxima(self, output_size, axes, [&](int64_t axis, int64_t size, int64_t count) {
    const int64_t room = size - lengths[axis];
    require(count - 1 <= room, "{} windows of {} do not fit {} pixels; shrink output_size or kernel_size", count,
            lengths[axis], size);
    const double step = count > 1 ? static_cast<double>(room) / static_cast<double>(count - 1) : 0;
    const Tensor shifts = widen(samples.detach()).narrow(0, 0, batch).select(2, order[axis]).flatten().unsqueeze(1);
    const Tensor starts = ((positions_for(self, count) + shifts) * step).to(kLong) - (shifts * step).to(kLong);
    starts.slice(1, -1).fill_(room);
    return stack({starts, starts + lengths[axis]}, 2);
  });
  return {maxima.contiguous(), indices.contiguous()};
}

}  // namespace

constinit decltype(ops::window_argmax) ops::window_argmax{"window_argmax(self, windows)", window_argmax_rule,
                                                          Tags::None, kNotDifferentiable};

WICK_COMPOSITE(adaptive_max_pool1d, (const Tensor& self, IntArrayRef output_size) -> std::tuple<Tensor, Tensor>) {
  return adaptive_maxima(self, output_size, 1);
}

WICK_COMPOSITE_FORMS(adaptive_max_pool2d, (OUT_2),
                     (const Tensor& self, IntArrayRef output_size)->std::tuple<Tensor, Tensor>) {
  return adaptive_maxima(self, output_size, 2);
}

WICK_AUTOCAST_COMPOSITE_FORMS(adaptive_max_pool3d, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& self, IntArrayRef output_size)->std::tuple<Tensor, Tensor>) {
  return adaptive_maxima(self, output_size, 3);
}

WICK_AUTOCAST_COMPOSITE_FORMS(fractional_max_pool2d, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size,
                               const Tensor& random_samples)
                                  ->std::tuple<Tensor, Tensor>) {
  return fractional_maxima(self, kernel_size, output_size, random_samples, {1, 0});
}

WICK_AUTOCAST_COMPOSITE_FORMS(fractional_max_pool3d, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size,
                               const Tensor& random_samples)
                                  ->std::tuple<Tensor, Tensor>) {
  return fractional_maxima(self, kernel_size, output_size, random_samples, {0, 1, 2});
}

}  // namespace wick
