#include "kernels/cpu/simd/shuffled_copy.h"

#include <algorithm>

#include "kernels/cpu/simd/vec.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

#if HWY_TARGET != HWY_SCALAR

int64_t copy_by_shuffles(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  constexpr int64_t kWindow = 16;
  const auto size = static_cast<int64_t>(elementSize(to.dtype));
  const int64_t row_bytes = columns * size;
  const int64_t step = from.row_stride * size;
  const int64_t row_span = ((columns - 1) * std::abs(from.column_stride) * size) + size;
  const bool is_consecutive = to.row_stride == columns && (columns == 1 || to.column_stride == 1);
  if (!is_consecutive || step == 0 || std::max(row_span, row_bytes) > kWindow || rows < 4 * kWindow) return 0;
  const int64_t bunch = std::min(kWindow / row_bytes, ((kWindow - row_span) / std::abs(step)) + 1);
  if (bunch * columns < 3) return 0;

  // The window starts with the first row, or ends with it if the rows run backward. So it stays within the source.
  const int64_t lowest = std::min<int64_t>((columns - 1) * from.column_stride * size, 0);
  const int64_t window = step > 0 ? lowest : lowest + row_span - kWindow;
  std::array<uint8_t, kWindow> places{};
  for (int64_t row = 0, next = 0; row < bunch; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t byte = 0; byte < size; ++byte)
        places[next++] = static_cast<uint8_t>((row * step) + (column * from.column_stride * size) + byte - window);
    }
  }
  const hn::Full128<uint8_t> tag;
  const auto table = hn::LoadU(tag, places.data());
  auto* const out = reinterpret_cast<uint8_t*>(to.data);
  const auto* const in = reinterpret_cast<const uint8_t*>(from.data) + window;
  // A row has at least one byte on each side, so whole windows fit before the last `kWindow` rows.
  int64_t row = 0;
  for (; row + kWindow <= rows; row += bunch)
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(tag, in + (row * step)), table), tag, out + (row * row_bytes));
  return row;
}

#else

int64_t copy_by_shuffles(const Block& /*to*/, const Block& /*from*/, int64_t /*rows*/, int64_t /*columns*/) {
  return 0;
}

#endif

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
