#include "kernels/cpu/simd/masked_fill.h"

#include <wick/core/parallel.h>

#include "kernels/common/indexing.h"
#include "kernels/cpu/simd/vec.h"
#include "kernels/cpu/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// Most masks are all true or all false over runs of this many flags.
constexpr int64_t kRun = 64;

/// Elements of any dtype are written as the unsigned integer `T`, and are never read here.
template <class T>
HWY_INLINE void fill_run(T* HWY_RESTRICT run, int64_t stride, const uint8_t* HWY_RESTRICT flags, int64_t flag_stride,
                         int64_t count, T value) {
  uint8_t chosen_count = 0;
  for (int64_t i = 0; i < count; ++i) chosen_count += flags[i * flag_stride] != 0 ? 1 : 0;
  if (chosen_count == 0) return;
  if (chosen_count == count) {
    for (int64_t i = 0; i < count; ++i) run[i * stride] = value;
  } else if (HWY_TARGET == HWY_AVX3 && stride == 1 && flag_stride == 1) {
    // This becomes masked stores. Those of AVX2 are slow on AMD's processors.
    for (int64_t i = 0; i < count; ++i) {
      if (flags[i] != 0) run[i] = value;
    }
  } else {
    // Every position is listed, and then overwritten unless its mask is true. That leaves no branch to mispredict.
    std::array<uint8_t, kRun> chosen;
    for (int64_t i = 0, found = 0; i < count; ++i) {
      chosen[found] = static_cast<uint8_t>(i);
      found += flags[i * flag_stride] != 0 ? 1 : 0;
    }
    for (int64_t i = 0; i < chosen_count; ++i) run[chosen[i] * stride] = value;
  }
}

template <class T>
void fill_row(T* row, int64_t stride, const uint8_t* flags, int64_t flag_stride, int64_t count, T value) {
  int64_t first = 0;
  for (; stride == 1 && flag_stride == 1 && first + kRun <= count; first += kRun)
    fill_run(row + first, 1, flags + first, 1, kRun, value);
  for (; first < count; first += kRun)
    fill_run(row + (first * stride), stride, flags + (first * flag_stride), flag_stride, std::min(kRun, count - first),
             value);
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
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (out.data_ptr() != self.data_ptr()) out.data().copy_(self);
  const Iteration iteration(out, &mask);
  visit_element_size(out, [&]<class T> { fill_tiles<T>(Tiling(iteration), value.data_ptr()); });
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
