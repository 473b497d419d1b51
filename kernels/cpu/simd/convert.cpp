#include "kernels/cpu/simd/convert.h"

#include "kernels/common/cast.h"
#include "kernels/cpu/short_copy.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/shuffled_copy.h"
#include "kernels/cpu/simd/sixteen_bits.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// Bools are copied as bytes, which the compiler can vectorise. Any byte other than 0 is true.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <class To, class From>
HWY_INLINE Stored<To> convert_one(Stored<From> value) {
  if constexpr (std::is_same_v<From, bool>) {
    return cast<To>(value != 0 ? 1 : 0);
  } else {
    return cast<To>(value);
  }
}

/// Converts consecutive elements. This is the only loop that is compiled for every pair of dtypes.
template <class To, class From>
void convert_run(void* to, const void* from, int64_t count) {
  auto* out = static_cast<Stored<To>*>(to);
  const auto* in = static_cast<const Stored<From>*>(from);
  if constexpr (std::is_same_v<To, float> && detail::SixteenBitFloat<From>) {
    widen_row(in, out, count);
  } else if constexpr (std::is_same_v<From, float> && detail::SixteenBitFloat<To>) {
    narrow_row(in, out, count);
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = convert_one<To, From>(in[i]);
  }
}

/// Copies between blocks that both hold `T`.
template <class T>
void copy_rows(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  const int64_t to_step = to.column_stride;
  const int64_t from_step = from.column_stride;
  for (int64_t row = 0; row < rows; ++row) {
    auto* out = reinterpret_cast<Stored<T>*>(to.data) + (row * to.row_stride);
    const auto* in = reinterpret_cast<const Stored<T>*>(from.data) + (row * from.row_stride);
    if (to_step == 1 && from_step == 1) {
      for (int64_t i = 0; i < columns; ++i) out[i] = convert_one<T, T>(in[i]);
    } else if (to_step == 1 && from_step == 0) {
      const Stored<T> value = convert_one<T, T>(*in);
      for (int64_t i = 0; i < columns; ++i) out[i] = value;
    } else if (to_step == 1 && from_step == 2) {
      for (int64_t i = 0; i < columns; ++i) out[i] = convert_one<T, T>(in[2 * i]);
    } else if (to_step == 1 && from_step == -1) {
      for (int64_t i = 0; i < columns; ++i) out[i] = convert_one<T, T>(in[-i]);
    } else {
      // Elements that are a few bytes apart are rows of one.
      const Block run{reinterpret_cast<char*>(out), to.dtype, 1, to_step};
      const bool is_close = sizeof(T) <= 2 && !std::is_same_v<T, bool> && out != in;
      const int64_t copied =
          is_close ? copy_by_shuffles(run, {from.row(row), from.dtype, 1, from_step}, columns, 1) : 0;
#pragma GCC unroll 4
      for (int64_t i = copied; i < columns; ++i) out[i * to_step] = convert_one<T, T>(in[i * from_step]);
    }
  }
}

/// Copies a matrix whose columns are contiguous to one whose rows are. It reads a few columns at a time from end to
/// end, so that each line is read once even if all lie in one set of the cache.
template <class T>
void transpose_elements(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  constexpr int64_t kColumns = 8;
  const int64_t to_stride = to.row_stride;
  const int64_t from_stride = from.column_stride;
  for (int64_t next = 0; next < columns; next += kColumns) {
    const int64_t first = std::min(next, columns - kColumns);
    auto* out = reinterpret_cast<Stored<T>*>(to.data) + first;
    const auto* const in = reinterpret_cast<const Stored<T>*>(from.data) + (first * from_stride);
    for (int64_t row = 0; row < rows; ++row, out += to_stride) {
      for (int64_t i = 0; i < kColumns; ++i) out[i] = convert_one<T, T>(in[(i * from_stride) + row]);
    }
  }
}

void copy_block(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  if (to.column_stride == 1 && from.row_stride == 1 && from.column_stride > 1 && std::min(rows, columns) >= 8)
    return visit_dtype(to.dtype, []<class T> { return &transpose_elements<T>; })(to, from, rows, columns);
  visit_dtype(to.dtype, []<class T> { return &copy_rows<T>; })(to, from, rows, columns);
}

/// Converts between blocks of different dtypes. Elements that are not consecutive pass through a buffer.
void convert_block(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  const auto run = visit_dtype(to.dtype, [&from]<class To> {
    return visit_dtype(from.dtype, []<class From> { return &convert_run<To, From>; });
  });
  const bool gathers = from.column_stride != 1 && columns > 1;
  const bool scatters = to.column_stride != 1 && columns > 1;
  if (!gathers && !scatters) {
    for (int64_t row = 0; row < rows; ++row) run(to.row(row), from.row(row), columns);
    return;
  }

  constexpr int64_t kBufferBytes = 4096;
  alignas(64) std::array<char, kBufferBytes> gathered;
  alignas(64) std::array<char, kBufferBytes> converted;
  const auto to_size = static_cast<int64_t>(elementSize(to.dtype));
  const auto from_size = static_cast<int64_t>(elementSize(from.dtype));
  const int64_t capacity = kBufferBytes / std::max(to_size, from_size);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; column += capacity) {
      const int64_t count = std::min(capacity, columns - column);
      char* const in = from.row(row) + (column * from.column_stride * from_size);
      char* const out = to.row(row) + (column * to.column_stride * to_size);
      if (gathers) copy_block({gathered.data(), from.dtype, 1, 0}, {in, from.dtype, from.column_stride, 0}, 1, count);
      run(scatters ? converted.data() : out, gathers ? gathered.data() : in, count);
      if (scatters) copy_block({out, to.dtype, to.column_stride, 0}, {converted.data(), to.dtype, 1, 0}, 1, count);
    }
  }
}

/// Copies the first rows, if they are short and of one dtype, and returns their number.
int64_t copy_short_rows(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  // A bool's byte becomes 0 or 1 as it is copied.
  if (to.dtype != from.dtype || to.dtype == kBool || to.data == from.data) return 0;
  if (const int64_t copied = copy_by_shuffles(to, from, rows, columns); copied > 0) return copied;
  const auto size = static_cast<int64_t>(elementSize(to.dtype));
  const size_t nbytes = columns * size;
  if (columns < 3 || to.column_stride != 1 || from.column_stride != 1 || nbytes > kShortCopy) return 0;
  copy_short_runs(to.data, to.row_stride * size, from.data, from.row_stride * size, nbytes, rows);
  return rows;
}

/// Whether the rectangle is better walked column by column.
bool prefers_columns(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  constexpr int64_t kShort = 8;
  if (rows < kShort || columns < kShort) return rows > columns;
  const int64_t across = to.column_stride + std::abs(from.column_stride);
  return across > 2 && to.row_stride + std::abs(from.row_stride) < across;
}

/// Copies by vectors if both blocks hold `T`, and one is the other's transpose. Says whether it did.
template <class T>
bool try_transposing(const Block& to, const Block& from, int64_t rows, int64_t columns) {
  const bool crosses =
      (to.column_stride == 1 && from.row_stride == 1) || (to.row_stride == 1 && from.column_stride == 1);
  if (to.dtype != kScalarTypeOf<T> || from.dtype != to.dtype || !crosses || rows == 1 || columns == 1) return false;
  copy_matrix<T>({reinterpret_cast<const T*>(from.data), from.row_stride, from.column_stride},
                 {reinterpret_cast<T*>(to.data), to.row_stride, to.column_stride}, rows, columns);
  return true;
}

}  // namespace

void convert(Block to, Block from, int64_t rows, int64_t columns) {
  if (try_transposing<float>(to, from, rows, columns) || try_transposing<double>(to, from, rows, columns)) return;
  if (to.row_stride == to.column_stride * columns && from.row_stride == from.column_stride * columns) {
    columns *= std::exchange(rows, 1);
  } else if (const int64_t copied = copy_short_rows(to, from, rows, columns); copied == rows) {
    return;
  } else {
    to.data = to.row(copied);
    from.data = from.row(copied);
    rows -= copied;
    if (prefers_columns(to, from, rows, columns)) {
      std::swap(to.row_stride, to.column_stride);
      std::swap(from.row_stride, from.column_stride);
      std::swap(rows, columns);
    }
  }
  (to.dtype == from.dtype ? copy_block : convert_block)(to, from, rows, columns);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
