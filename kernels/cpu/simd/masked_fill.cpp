#include "kernels/cpu/simd/masked_fill.h"

#include <wick/core/parallel.h>

#include "kernels/common/lookup.h"
#include "kernels/cpu/simd/vec.h"
#include "kernels/cpu/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// Whether the instruction set can store some lanes of this width without touching the others.
template <class T>
constexpr bool kHasMaskedStores = HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_AVX2 && sizeof(T) >= 4);

/// Elements of any dtype are written as the unsigned integer `T`, and are never read here.
template <class T>
void fill_row(T* HWY_RESTRICT row, int64_t stride, const uint8_t* HWY_RESTRICT flags, int64_t flag_stride,
              int64_t count, T value) {
  if (flag_stride == 0) {
    if (*flags == 0) return;
    for (int64_t i = 0; i < count; ++i) row[i * stride] = value;
  } else if (kHasMaskedStores<T> && stride == 1 && flag_stride == 1) {
    for (int64_t i = 0; i < count; ++i) {
      if (flags[i] != 0) row[i] = value;
    }
  } else {
    // Listing every position, to be overwritten unless it counts, leaves no branch to mispredict.
    std::array<uint16_t, kTileElements> chosen;
    int64_t found = 0;
    for (int64_t i = 0; i < count; ++i) {
      chosen[found] = static_cast<uint16_t>(i);
      found += flags[i * flag_stride] != 0 ? 1 : 0;
    }
    for (int64_t i = 0; i < found; ++i) row[chosen[i] * stride] = value;
  }
}

template <class T>
void fill_tiles(const Tiling& tiling, const void* element) {
  T value = 0;
  std::memcpy(&value, element, sizeof(T));
  parallel_for(0, tiling.count(), tiling.grain(), [&tiling, value](int64_t first, int64_t last) {
    tiling.for_each(first, last, [value](const Tile& tile) {
      const Block& to = tile.blocks[0];
      const Block& flags = tile.blocks[1];
      for (int64_t row = 0; row < tile.rows; ++row) {
        fill_row(reinterpret_cast<T*>(to.row(row)), to.column_stride, reinterpret_cast<const uint8_t*>(flags.row(row)),
                 flags.column_stride, tile.columns, value);
      }
    });
  });
}

}  // namespace

void masked_fill_kernel(const Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& value) {
  // Through data(), since the dispatcher has counted this write.
  if (out.data_ptr() != self.data_ptr()) out.data().copy_(self);
  const Iteration iteration(out, &mask);
  visit_element_size(out, [&]<class T> { fill_tiles<T>(Tiling(iteration), value.data_ptr()); });
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
