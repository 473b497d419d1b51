#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/rearrange.h>

#include "kernels/common/rearrange.h"
#include "kernels/cpu/simd/convert.h"
#include "src/core/new_tensor.h"

namespace wick::cpu::WICK_SIMD {
namespace {

void copy_tiles(const Iteration& iteration) {
  const bool is_plain = iteration.operands[0].dtype == iteration.operands[1].dtype;
  const Tiling tiling(iteration, is_plain ? kUnbufferedTileElements : kTileElements);
  trace_algorithm(tiling.is_square() ? "square tiles" : "strips");
  parallel_for(0, tiling.count(), tiling.grain(), [&tiling](int64_t first, int64_t last) {
    tiling.for_each(first, last,
                    [](const Tile& tile) { convert(tile.blocks[0], tile.blocks[1], tile.rows, tile.columns); });
  });
}

void copy_elements(const Tensor& out, const Tensor& source) {
  if (out.is_contiguous() && source.is_contiguous() && out.numel() == source.numel()) {
    trace_algorithm("flat");
    return parallel_for(0, out.numel(), kElementGrain, [&](int64_t first, int64_t last) {
      const auto at_first = [first](const Tensor& t) {
        return static_cast<char*>(t.data_ptr()) + (first * t.element_size());
      };
      convert(at_first(out), out.scalar_type(), at_first(source), source.scalar_type(), last - first);
    });
  }
  copy_tiles(Iteration(out, &source));
}

void copy(const Tensor& out, const Tensor& source, const TensorSpec& /*spec*/) { copy_elements(out, source); }

void cast_together(const Tensor& first_cast, const Tensor& second_cast, const Tensor& third_cast, const Tensor& first,
                   const Tensor& second, const Tensor& third, ScalarType /*dtype*/) {
  for (const auto& [out, source] : {std::pair{&first_cast, &first}, {&second_cast, &second}, {&third_cast, &third}}) {
    if (source->defined() && source->numel() > 0) copy_elements(*out, *source);
  }
}

void cat(const Tensor& out, TensorList tensors, int64_t dim) {
  TensorSpec part = out.spec();
  for (const Tensor& tensor : tensors) {
    if (tensor.numel() == 0) continue;
    part.sizes[dim] = tensor.size(dim);
    copy_elements(alias_of(out, part), tensor);
    part.offset += part.sizes[dim] * part.strides[dim];
  }
}

void flip(const Tensor& out, const Tensor& self, IntArrayRef dims) { copy_tiles(flipping_iteration(out, self, dims)); }

}  // namespace

void register_copy_kernels() {
  ops::copy.set_kernel(kCPU, copy);
  ops::cast_together.set_kernel(kCPU, cast_together);
  ops::cat.set_kernel(kCPU, cat);
  ops::flip.set_kernel(kCPU, flip);
}

}  // namespace wick::cpu::WICK_SIMD
