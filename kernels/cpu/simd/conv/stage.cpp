#include "kernels/cpu/simd/conv/stage.h"

#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/vec.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
HWY_INLINE void zero_pixels(T* first, int64_t count) {
  for (int64_t i = 0; i < count * kStageChannels<T>; i += kLanes<T>) store<T>(0, first + i);
}

template <class T>
void zero_around(const Stage<T>& stage, Rectangle area, Rectangle inside) {
  for (int64_t row = 0; row < area.rows.count; ++row) {
    if (row < inside.rows.first || row >= inside.rows.end()) {
      zero_pixels(stage.at(row, 0), area.columns.count);
    } else {
      zero_pixels(stage.at(row, 0), inside.columns.first);
      zero_pixels(stage.at(row, inside.columns.end()), area.columns.count - inside.columns.end());
    }
  }
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {

template <class T>
Stage<T>::Stage(int64_t rows, int64_t columns)
    : row_stride_(columns * kStageChannels<T>), buffer_(checked_mul(rows, row_stride_)) {
  // Uninitialised values in the spare lanes would never reach a result, but a subnormal there slows some processors.
  std::fill_n(buffer_.data(), rows * row_stride_, T{0});
}

template <class T>
void Stage<T>::load(Images<const T> image, int64_t channels, int64_t height, int64_t width, Rectangle area) const {
  const Rectangle inside{within(area.rows, {0, height}), within(area.columns, {0, width})};
  zero_around(*this, area, inside);
  if (inside.rows.count == 0 || inside.columns.count == 0) return;
  copy_images(image.from(0, 0, area.rows.first + inside.rows.first, area.columns.first + inside.columns.first),
              images().from(0, 0, inside.rows.first, inside.columns.first),
              {1, channels, inside.rows.count, inside.columns.count});
}

template <class T>
void Stage<T>::store(Images<T> image, int64_t channels, Rectangle area) const {
  copy_images<T>(images(), image.from(0, 0, area.rows.first, area.columns.first),
                 {1, channels, area.rows.count, area.columns.count});
}

template class Stage<float>;
template class Stage<double>;

}  // namespace wick::cpu::WICK_SIMD
