#include "kernels/common/rearrange.h"

#include "src/common/padded_parts.h"

namespace wick {

Iteration flipping_iteration(const Tensor& out, const Tensor& self, IntArrayRef dims) {
  // Only loops of the same direction can be merged, so the flipped and the unflipped dimensions are iterated
  // separately.
  Dims flipped(out.sizes().size(), 0);
  Dims unflipped(out.sizes().size(), 1);
  for (const int64_t dim : dims) std::swap(flipped[dim], unflipped[dim]);
  Iteration all(out, &self, flipped);
  const Iteration backward(out, &self, unflipped);
  Dims& to = all.operands[0].strides;
  Dims& from = all.operands[1].strides;
  for (size_t loop = 0; loop < backward.sizes.size() && backward.sizes[loop] > 1; ++loop) {
    const int64_t out_stride = backward.operands[0].strides[loop];
    const int64_t stride = backward.operands[1].strides[loop];
    size_t place = 0;
    while (place < to.size() && all.sizes[place] > 1 && to[place] < out_stride) ++place;
    all.sizes.insert(place, backward.sizes[loop]);
    to.insert(place, out_stride);
    from.insert(place, -stride);
    all.operands[1].data += (backward.sizes[loop] - 1) * stride * static_cast<int64_t>(self.element_size());
  }
  return all;
}

void pad_by_parts(const Tensor& out, const Tensor& self, IntArrayRef before, IntArrayRef after, ops::PadMode pad_mode,
                  MemoryFormat /*format*/) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (pad_mode == ops::PadMode::Zeros) out.data().zero_();
  for_each_padded_part(out.data(), self, before, after, pad_mode,
                       [](const Tensor& to, const Tensor& from, IntArrayRef dims) {
                         if (dims.empty()) {
                           to.copy_(from);
                         } else {
                           ops::flip.in_place(to, from, dims);
                         }
                       });
}

}  // namespace wick
