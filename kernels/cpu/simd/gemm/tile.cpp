#include "kernels/cpu/simd/gemm/tile.h"

#include <algorithm>
#include <utility>

#include "kernels/cpu/simd/registers.h"
#include "kernels/cpu/work.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// The steps of a tile that take about as long as three reads from memory.
constexpr int64_t kShallowDepth = 192;

/// The vectors of a tile that spans several panels, because it has too few rows to hide the latency of its sums.
constexpr int wide_vectors(int rows) { return std::max(rows == 1 ? 8 : rows <= 3 ? 4 : 0, kTileVectors); }

template <class T>
constexpr std::array<T, std::max<size_t>(wide_vectors(1) * kLanes<T>, kTileRows)> kZeroRow{};

/// Finishes a tile whose last vector is partial. Its sums lie in rows of `kPanelWidth`.
template <class T>
HWY_NOINLINE void store_partial_tile(const BlockProduct<T>& block, Span rows, int64_t column, const T* sums) {
  const RegisterEpilogue<T> epilogue = block.epilogue;
  const T* const bias = block.column_bias ? block.column_bias + column : kZeroRow<T>.data();
  for (const Span lanes : Spans(block.columns - column, kLanes<T>)) {
    for (int64_t i = 0; i < rows.count; ++i) {
      const int64_t at = block.out_rows[rows.first + i] + column + lanes.first;
      const Vec<T> addend = load_first(block.accumulates ? block.out + at : bias + lanes.first, lanes.count);
      Vec<T> value = mul_add(load(sums + (i * kPanelWidth<T>)+lanes.first), block.alpha, addend);
      if (epilogue.residual) value = value + load_first(epilogue.residual + at, lanes.count);
      store_first(epilogue.clamps ? bounded(value, epilogue.low, epilogue.high) : value, block.out + at, lanes.count);
    }
  }
}

template <class T, int Rows, int Vectors>
HWY_INLINE void store_tile(const BlockProduct<T>& block, int64_t row, int64_t column, Vec<T> (&sums)[Rows][Vectors]) {
  if (Vectors <= kTileVectors && HWY_UNLIKELY(column + (Vectors * kLanes<T>) > block.columns)) {
    T spilled[Rows][std::max(Vectors, kTileVectors) * kLanes<T>];
    for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) { store(sum, spilled[i] + lane); });
    return store_partial_tile(block, {row, Rows}, column, spilled[0]);
  }
  T* const out = block.out + column;
  int64_t rows[Rows];
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) rows[i] = block.out_rows[row + i];
  const Vec<T> alpha = block.alpha;
  if (block.accumulates) {
    for_each_sum(sums,
                 [&](Vec<T>& sum, int i, int64_t lane) { sum = mul_add(sum, alpha, load(out + rows[i] + lane)); });
  } else {
    const T* const bias = block.column_bias ? block.column_bias + column : kZeroRow<T>.data();
    for_each_sum(sums, [&](Vec<T>& sum, int /*i*/, int64_t lane) { sum = mul_add(sum, alpha, load(bias + lane)); });
  }
  if (const T* const residual = block.epilogue.from(column).residual) {
    for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) { sum = sum + load(residual + rows[i] + lane); });
  }
  if (block.epilogue.clamps) {
    const Vec<T> low = block.epilogue.low;
    const Vec<T> high = block.epilogue.high;
    for_each_sum(sums, [&](Vec<T>& sum, int /*i*/, int64_t /*lane*/) { sum = bounded(sum, low, high); });
  }
  for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) { store(sum, out + rows[i] + lane); });
}

template <bool Pairs, class T>
HWY_INLINE Vec<T> add_product(Vec<T> sum, Vec<T> a, Vec<T> b) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (Pairs) {
    // In assembly, so that the compiler can use that extension nowhere else.
    auto lanes = sum.raw.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(lanes) : "v"(a.raw.raw), "v"(b.raw.raw));
    return typename Vec<T>::Raw{lanes};
  }
#endif
  return mul_add(a, b, sum);
}

template <bool Pairs, class T, int Rows, int Vectors>
HWY_INLINE void add_step(const T* (&a)[Rows], int64_t a_step, const T* b_row, int64_t panel_stride,
                         Vec<T> (&sums)[Rows][Vectors]) {
  const auto b = [=](int j) {
    return load(b_row + (j / kTileVectors * panel_stride) + (j % kTileVectors * kLanes<T>));
  };
  // The side with the fewer vectors stays in registers while the other passes by.
  constexpr bool kKeepsB = Vectors <= kTileVectors;
  constexpr int kKept = kKeepsB ? Vectors : Rows;
  Vec<T> kept[kKept];
#pragma GCC unroll 8
  for (int k = 0; k < kKept; ++k) kept[k] = kKeepsB ? b(k) : Vec<T>(a[k][a_step]);
#pragma GCC unroll 8
  for (int p = 0; p < Rows * Vectors / kKept; ++p) {
    const Vec<T> passing = kKeepsB ? Vec<T>(a[p][a_step]) : b(p);
#pragma GCC unroll 8
    for (int k = 0; k < kKept; ++k) {
      Vec<T>& sum = kKeepsB ? sums[p][k] : sums[k][p];
      sum = add_product<Pairs>(sum, passing, kept[k]);
    }
  }
}

/// Walks over the upcoming memory in even steps. Addresses and distances are in bytes.
struct Lookahead {
  template <class T>
  explicit Lookahead(const BlockProduct<T>& block) : piece(reinterpret_cast<uintptr_t>(block.b)), next(piece) {
    const Upcoming<T>& upcoming = block.upcoming;
    if (upcoming.size() == 0) return;
    constexpr int64_t kLine = 64;
    // Fewer steps in a piece would cost more in turning than they fetch.
    constexpr int64_t kFewestSteps = 16;
    const int64_t steps = ceil_div(block.rows, kTileRows) * ceil_div(block.columns, kPanelWidth<T>) * block.depth;
    // A piece that starts within a line ends in a further one.
    const int64_t bytes = (upcoming.length * int64_t{sizeof(T)}) + kLine;
    per_step = std::min(ceil_div(bytes, std::max(steps / upcoming.count, kFewestSteps)), kLine);
    steps_left = steps_per_piece = std::max(ceil_div(bytes, per_step), kFewestSteps);
    pieces_left = upcoming.count;
    piece_stride = upcoming.stride * int64_t{sizeof(T)};
    next = piece = reinterpret_cast<uintptr_t>(upcoming.data) + (upcoming.offset * sizeof(T));
  }

  /// Moves on after that many steps, which are at most `steps_left`.
  HWY_INLINE void advance(int64_t steps) {
    next += steps * per_step;
    steps_left -= steps;
    if (HWY_LIKELY(steps_left > 0)) return;
    const bool is_done = --pieces_left == 0;
    next = piece += is_done ? 0 : piece_stride;
    steps_left = is_done ? INT64_MAX : steps_per_piece;
    per_step = is_done ? 0 : per_step;
  }

  uintptr_t piece;
  uintptr_t next;
  int64_t per_step = 0;
  int64_t steps_left = INT64_MAX;
  int64_t steps_per_piece = 0;
  int64_t pieces_left = 0;
  int64_t piece_stride = 0;
};

/// Which operands take their steps from tables. Each look-up costs a few percent where a core runs two threads.
enum class Tables { None, NoneInPairs, A, Both };

template <class T, Tables Listed, int Rows, int Vectors>
HWY_INLINE void add_steps(const BlockProduct<T>& block, const T* (&a)[Rows], const T* b, Lookahead& ahead,
                          Vec<T> (&sums)[Rows][Vectors]) {
  const int64_t depth = block.depth;
  const int64_t panel_stride = block.panel_stride;
  const int64_t* const a_steps = block.a_steps;
  if constexpr (Listed == Tables::Both) {
    const int64_t* const b_steps = block.b_steps;
#pragma GCC unroll 2
    for (int64_t k = 0; k < depth; ++k) add_step<false>(a, a_steps[k], opaque(b + b_steps[k]), panel_stride, sums);
  } else {
    for (int64_t k = 0; k < depth;) {
      const int64_t steps = std::min(depth - k, ahead.steps_left);
      const int64_t per_step = ahead.per_step;
      uintptr_t next = ahead.next;
#pragma GCC unroll 4
      for (const int64_t end = k + steps; k < end; ++k, b += kPanelWidth<T>, next += per_step) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it need not exist
        __builtin_prefetch(reinterpret_cast<const void*>(next), 0, 2);
        add_step<Listed == Tables::NoneInPairs>(a, Listed == Tables::A ? a_steps[k] : k, b, panel_stride, sums);
      }
      ahead.advance(steps);
    }
  }
}

/// Computes the tiles of those columns, which start at a panel. Only a single tile may end in a partial vector.
template <class T, Tables Listed, int Rows, int Vectors>
void multiply_tiles(const BlockProduct<T>& block, int64_t row, Span columns, Lookahead& ahead) {
  const T* a[Rows];
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) a[i] = opaque(block.a + block.a_rows[row + i]);
  const T* const bias = block.row_bias && !block.accumulates ? block.row_bias + row : kZeroRow<T>.data();
  // A shallow tile is over before memory can answer, so it fetches the result of the rows below it.
  const int64_t* const fetched =
      block.out_rows + (block.depth < kShallowDepth ? std::min(row + Rows, block.rows - Rows) : row);
  for (int64_t column = columns.first; column < columns.end(); column += Vectors * kLanes<T>) {
    Vec<T> sums[Rows][Vectors];
    for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) {
      sum = bias[i];
      if (lane * sizeof(T) % 64 == 0) prefetch(block.out, fetched[i] + column + lane);
    });
    if (block.epilogue.residual) {
      for_each_sum(sums, [&](Vec<T>& /*sum*/, int i, int64_t lane) {
        if (lane * sizeof(T) % 64 == 0) prefetch(block.epilogue.residual, fetched[i] + column + lane);
      });
    }
    const int64_t panel = static_cast<size_t>(column) / kPanelWidth<T>;
    add_steps<T, Listed>(block, a, block.b + (panel * block.panel_stride), ahead, sums);
    store_tile(block, row, column, sums);
  }
}

/// The kernels for tiles of that many rows: for each number of vectors up to a panel's, and then the widest.
template <class T, Tables Listed, int Rows, int... Vectors>
constexpr auto list_widths(std::integer_sequence<int, Vectors...> /*vectors*/) {
  return std::array{&multiply_tiles<T, Listed, Rows, Vectors + 1>...,
                    &multiply_tiles<T, Listed, Rows, wide_vectors(Rows)>};
}

template <class T, Tables Listed, int... Rows>
constexpr auto list_tiles(std::integer_sequence<int, Rows...> /*rows*/) {
  return std::array{list_widths<T, Listed, Rows + 1>(std::make_integer_sequence<int, kTileVectors>())...};
}

template <class T, Tables Listed>
constexpr auto kTiles = list_tiles<T, Listed>(std::make_integer_sequence<int, kTileRows>());

template <class T>
const auto& tiles_for(const BlockProduct<T>& block) {
  if constexpr (kHasPairTiles && std::is_same_v<T, float>) {
    if (block.has_pairs) return kTiles<T, Tables::NoneInPairs>;
  }
  return block.b_steps ? kTiles<T, Tables::Both> : block.a_steps ? kTiles<T, Tables::A> : kTiles<T, Tables::None>;
}

}  // namespace

template <class T>
void multiply_block(const BlockProduct<T>& block) {
  const auto& tiles = tiles_for(block);
  Lookahead ahead(block);
  const int64_t whole = block.columns & -kPanelWidth<T>;
  const Span rest{whole, block.columns - whole};
  for (int64_t row = 0, rows = 0; row < block.rows; row += rows) {
    // The last two tiles share their rows evenly, since a tile of one or two loads more than it multiplies.
    const int64_t left = block.rows - row;
    rows = left <= kTileRows ? left : std::min<int64_t>((left + 1) / 2, kTileRows);
    const auto& widths = tiles[rows - 1];
    const int64_t wide = whole & -(wide_vectors(static_cast<int>(rows)) * kLanes<T>);
    if (wide > 0) widths.back()(block, row, {0, wide}, ahead);
    if (whole > wide) widths[kTileVectors - 1](block, row, {wide, whole - wide}, ahead);
    if (rest.count > 0) widths[ceil_div(rest.count, kLanes<T>) - 1](block, row, rest, ahead);
  }
}

template void multiply_block(const BlockProduct<float>&);
template void multiply_block(const BlockProduct<double>&);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
