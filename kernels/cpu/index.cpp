#include <wick/core/parallel.h>

#include "kernels/common/broadcast.h"
#include "kernels/common/combine.h"
#include "kernels/common/dense_operands.h"
#include "kernels/common/indexing.h"
#include "kernels/cpu/short_copy.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/wide_put.h"
#include "kernels/cpu/work.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>

namespace wick::cpu {
namespace {

/// One row of a block.
template <class T>
struct Row {
  Row(const Block& block, int64_t row)
      : data(reinterpret_cast<T*>(block.data) + (row * block.row_stride)), stride(block.column_stride) {}
  T& operator[](int64_t column) const { return data[column * stride]; }

  T* data;
  int64_t stride;
};

void for_each_tile(const Iteration& iteration, FunctionRef<void(const Tile&)> visit) {
  const Tiling tiling(iteration);
  parallel_for(0, tiling.count(), tiling.grain(),
               [&](int64_t first, int64_t last) { tiling.for_each(first, last, visit); });
}

void add_offsets(const Tensor& offsets, const Tensor& index, const IndexedAxis& axis) {
  for_each_tile(Iteration(offsets, &index), [axis](const Tile& tile) {
    const int64_t lowest = axis.wraps ? -axis.size : 0;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const Row<int64_t> sums(tile.blocks[0], row);
      const Row<const int64_t> positions(tile.blocks[1], row);
      for (int64_t column = 0; column < tile.columns; ++column) {
        const int64_t position = positions[column];
        require_as(Error::Kind::Index, position >= lowest && position < axis.size,
                   "index {} is out of range for dimension {} of size {}; use {} to {}", position, axis.dim, axis.size,
                   lowest, axis.size - 1);
        sums[column] += (position < 0 ? position + axis.size : position) * axis.stride;
      }
    }
  });
}

bool is_within(const Tensor& index, int64_t size) {
  std::atomic<bool> holds = true;
  parallel_for(0, index.numel(), kElementGrain,
               [&holds, size, all = index.const_data_ptr<int64_t>()](int64_t first, int64_t last) {
                 // The top bit is set by a position that is negative or too large.
                 uint64_t bits = 0;
                 for (int64_t i = first; i < last; ++i) bits |= all[i] | (static_cast<uint64_t>(size - 1) - all[i]);
                 if (static_cast<int64_t>(bits) < 0) holds = false;
               });
  return holds;
}

/// Whether each row of a tile selects consecutive places.
bool selects_rows(const Tile& tile) {
  return tile.blocks[0].column_stride == 1 && tile.blocks[1].column_stride == 1 && tile.blocks[2].column_stride == 0;
}

/// Calls `meet(element, place)` across a tile whose operands are a tensor, the places and their offsets. It is a copy,
/// which no store can change.
template <class T, class Place = T, class Meet>
void pair_up(const Tile tile, const Meet& meet) {
  const bool is_by_rows = selects_rows(tile);
  for (int64_t row = 0; row < tile.rows; ++row) {
    const Row<T> elements(tile.blocks[0], row);
    const Row<Place> places(tile.blocks[1], row);
    const Row<const int64_t> offsets(tile.blocks[2], row);
    if (is_by_rows) {
      Place* const selected = places.data + offsets[0];
      for (int64_t column = 0; column < tile.columns; ++column) meet(elements.data[column], selected[column]);
    } else if (places.stride == 0 && offsets.stride == 1) {
#pragma GCC unroll 4
      for (int64_t column = 0; column < tile.columns; ++column)
        meet(elements[column], places.data[offsets.data[column]]);
    } else {
      for (int64_t column = 0; column < tile.columns; ++column)
        meet(elements[column], (&places[column])[offsets[column]]);
    }
  }
}

/// Elements of any dtype are moved as unsigned integers of their size. Aliasing rules forbid reading or writing them
/// through that type.
template <class T>
void move_bits(T& to, const T& from) {
  std::memcpy(&to, &from, sizeof(T));
}

template <class T>
void take_tile(const Tile tile) {
  if (!selects_rows(tile)) return pair_up<T>(tile, [](T& element, T& place) { move_bits(element, place); });
  constexpr int64_t kRowsAhead = 16;
  const size_t nbytes = tile.columns * sizeof(T);
  const auto source_of = [&tile](int64_t row) {
    return Row<T>(tile.blocks[1], row).data + Row<int64_t>(tile.blocks[2], row)[0];
  };
  for (int64_t row = 0; row < tile.rows; ++row) {
    if (row + kRowsAhead < tile.rows) __builtin_prefetch(source_of(row + kRowsAhead));
    T* const to = Row<T>(tile.blocks[0], row).data;
    const T* const from = source_of(row);
    if (nbytes <= kShortCopy) {
      copy_short(to, from, nbytes);
    } else {
      std::memcpy(to, from, nbytes);
    }
  }
}

void take(const Tensor& out, const Tensor& places, const Tensor& offsets) {
  visit_element_size(out, [&]<class T> {
    for_each_tile(Iteration(out, {&places, &offsets}), [](const Tile& tile) { take_tile<T>(tile); });
  });
}

/// Divides an iteration among threads along a loop in which no two values collide, so each element receives its values
/// in order.
void for_each_tile_in_order(const Iteration& iteration, FunctionRef<void(const Tile&)> visit) {
  const Dims& sizes = iteration.sizes;
  optional<size_t> shared;
  int64_t elements = 1;
  for (size_t loop = 0; loop < sizes.size(); ++loop) {
    if (iteration.operands[1].strides[loop] != 0 && (!shared || sizes[loop] >= sizes[*shared])) shared = loop;
    elements *= sizes[loop];
  }
  const int64_t length = shared ? sizes[*shared] : 1;
  // Threads with neighbouring parts of short rows would take cache lines from each other.
  const int64_t least_share = shared && iteration.operands[1].strides[*shared] == 1 ? 64 : 1;
  parallel_for(
      0, length, std::max(ceil_div(kElementGrain, elements / length), least_share), [&](int64_t first, int64_t last) {
        Iteration part = iteration;
        if (shared) {
          part.sizes[*shared] = last - first;
          for (size_t i = 0; i < part.operand_count; ++i) {
            Iteration::Operand& operand = part.operands[i];
            operand.data += first * operand.strides[*shared] * static_cast<int64_t>(elementSize(operand.dtype));
          }
        }
        const Tiling tiling(part);
        tiling.for_each(0, tiling.count(), visit);
      });
}

template <class T, class Place = T, class Meet>
void put_with(const Iteration& iteration, const Meet& meet) {
  for_each_tile_in_order(iteration, [&meet](const Tile& tile) { pair_up<T, Place>(tile, meet); });
}

/// Sums the values in a float64 for each of the `extent` elements from the first place on, and then adds those sums.
void add_by_totals(const Tensor& places, const Tensor& offsets, const Tensor& values, int64_t extent) {
  // Adding -0.0 changes no number, so an element whose total is still that can be left alone.
  const Tensor totals = full({extent}, -0.0, kDouble);
  const Tensor total_places = totals.as_strided(places.sizes(), places.strides());
  visit_floating(places.scalar_type(), [&]<class T> {
    put_with<T, double>(Iteration(values, {&total_places, &offsets}), [](T& value, double& total) { total += value; });
    T* const elements = places.data_ptr<T>();
    parallel_for(0, extent, kElementGrain, [elements, sums = totals.data_ptr<double>()](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) {
        if (std::bit_cast<uint64_t>(sums[i]) != std::bit_cast<uint64_t>(-0.0))
          elements[i] = static_cast<Widened<T>>(elements[i] + sums[i]);
      }
    });
  });
}

/// The float32 sum of so many equal terms is still good to 1e-4.
constexpr int64_t kLongestFloatSum = 6144;

/// Whether each offset certainly occurs under `kLongestFloatSum` times. Each piece of them is counted in bytes, and
/// offsets with one hash are counted together.
bool are_spread_thinly(const Tensor& offsets) {
  constexpr int64_t kOffsetsPerCounter = 16;
  constexpr int64_t kMostPieces = kLongestFloatSum / UINT8_MAX;
  const std::span all(offsets.const_data_ptr<int64_t>(), offsets.numel());
  const int64_t pieces = std::min(ceil_div(offsets.numel(), kElementGrain), kMostPieces);
  std::atomic<bool> holds = true;
  parallel_for(0, pieces, 1, [&](int64_t first, int64_t last) {
    for (int64_t piece = first; piece < last && holds; ++piece) {
      const Span span = share_of(std::ssize(all), piece, pieces, 1);
      const OffsetHash hash(ceil_div(span.count, kOffsetsPerCounter));
      std::vector<uint8_t> counters(hash.slots());
      const auto fills_counter = [hash, data = counters.data()](int64_t offset) {
        return ++data[hash(offset)] == UINT8_MAX;
      };
      if (std::ranges::any_of(all.subspan(span.first, span.count), fills_counter)) holds = false;
    }
  });
  return holds;
}

/// Whether so many values may go to one element that accumulating them in their own dtype could lose the later ones.
bool needs_wider_dtype(const Tensor& places, const Tensor& offsets) {
  int64_t meeting = 1;
  bool offsets_repeat = false;
  for (int64_t dim = 0; dim < places.dim(); ++dim) {
    if (places.stride(dim) != 0 || places.size(dim) == 1) continue;
    meeting *= places.size(dim);
    offsets_repeat |= stride_along(offsets.spec(), dim, places.dim()) == 0;
  }
  if (places.scalar_type() != kFloat) return isReducedFloatingType(places.scalar_type()) && meeting > 1;
  return meeting > kLongestFloatSum && (offsets_repeat || !are_spread_thinly(offsets));
}

void put_widely(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how) {
  // Grouping takes about as much memory for each row of values as this many totals do.
  constexpr int64_t kTotalsPerRow = 5;
  const Dims scattering = scattering_flags(places, offsets);
  int64_t rows = 1;
  for (int64_t dim = 0; dim < places.dim(); ++dim) rows *= scattering[dim] != 0 ? places.size(dim) : 1;
  const int64_t extent = places.spec().extent() + offsets.max().item<int64_t>();
  if (how == ops::Put::Add && extent / kTotalsPerRow <= rows) return add_by_totals(places, offsets, values, extent);
  put_by_groups(places, offsets, values, how);
}

void put(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how) {
  const bool accumulates = how == ops::Put::Add || how == ops::Put::Multiply;
  if (accumulates && needs_wider_dtype(places, offsets)) return put_widely(places, offsets, values, how);
  const Iteration iteration(values, {&places, &offsets});
  if (how == ops::Put::Assign) {
    return visit_element_size(
        places, [&]<class T> { put_with<T>(iteration, [](T& value, T& place) { move_bits(place, value); }); });
  }
  visit_dtype(places.scalar_type(), [&]<class T> {
    if (how == ops::Put::Max)
      return put_with<T>(iteration, [](T& value, T& place) { place = extreme_of<Widened<T>>(true, place, value); });
    if (how == ops::Put::Min)
      return put_with<T>(iteration, [](T& value, T& place) { place = extreme_of<Widened<T>>(false, place, value); });
    if (how == ops::Put::Add)
      return put_with<T>(iteration, [](T& value, T& place) { place = combine<false, Widened<T>>(place, value); });
    put_with<T>(iteration, [](T& value, T& place) { place = combine<true, Widened<T>>(place, value); });
  });
}

constexpr IndexingLoops kIndexingLoops{add_offsets, take, put, is_within};

void true_positions(const Tensor& out, const Tensor& mask, int64_t count) {
  const DenseInput<bool> input(mask);
  const bool* flags = input.data();
  auto* positions = out.data_ptr<int64_t>();
  int64_t found = 0;
  // Every position is written, and then overwritten unless its mask is true. That leaves no branch to mispredict.
  for (int64_t i = 0, end = mask.numel(); i < end && found < count; ++i) {
    positions[found] = i;
    found += flags[i] ? 1 : 0;
  }
  std::fill(positions + found, positions + count, -1);
}

}  // namespace

void register_index_kernels() {
  using Kernels = IndexingKernels<kIndexingLoops>;
  ops::gather.set_kernel(kCPU, Kernels::gather);
  ops::scatter.set_kernel(kCPU, Kernels::scatter);
  ops::index.set_kernel(kCPU, Kernels::index);
  ops::index_put.set_kernel(kCPU, Kernels::index_put);
  ops::embedding.set_kernel(kCPU, Kernels::embedding);
  ops::true_positions.set_kernel(kCPU, true_positions);
}

}  // namespace wick::cpu
