#include "kernels/cpu/wide_put.h"

#include <wick/core/parallel.h>

#include "kernels/common/broadcast.h"
#include "kernels/common/combine.h"
#include "kernels/cpu/positions.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/work.h"
#include "src/core/visit_dtype.h"

#include <algorithm>

namespace wick::cpu {
namespace {

/// A row of values. Those that go to one row of places are a group, and form a list in their order.
struct Member {
  /// Ends a list.
  static constexpr int64_t kNone = -1;

  /// The offset of the places. It is `kNone` in all members of a group but the first.
  int64_t target;
  int64_t source;
  int64_t next;
};

/// How many members ahead the memory at random places is prefetched.
constexpr int64_t kLookAhead = 16;

/// Links the members that have one target, by a hash table with linear probing.
void link_groups(Member* members, int64_t count) {
  const OffsetHash hash(2 * count);
  const Scratch<int64_t> firsts(hash.slots());
  std::fill_n(firsts.data(), hash.slots(), Member::kNone);
  for (int64_t i = count - 1; i >= 0; --i) {
    if (i >= kLookAhead) __builtin_prefetch(&firsts[hash(members[i - kLookAhead].target)]);
    int64_t slot = hash(members[i].target);
    while (firsts[slot] != Member::kNone && members[firsts[slot]].target != members[i].target)
      slot = (slot + 1) & (hash.slots() - 1);
    members[i].next = std::exchange(firsts[slot], i);
    if (members[i].next != Member::kNone) members[members[i].next].target = Member::kNone;
  }
}

/// Combines the values of the groups that start in `starts` into their places, within a tile whose operands are a row
/// of values and one of places.
template <class T, bool kMultiplies>
void put_groups(const Tile& tile, const Member* members, Span starts) {
  std::array<double, kTileElements> totals;
  const auto put_row = [&](T* places, auto place_stride, const T* values, auto value_stride, auto width) {
    for (int64_t first = starts.first; first < starts.end(); ++first) {
      if (first + kLookAhead < starts.end())
        __builtin_prefetch(places + std::max<int64_t>(members[first + kLookAhead].target, 0));
      if (members[first].target == Member::kNone) continue;
      T* const to = places + members[first].target;
      for (int64_t i = 0; i < width; ++i) totals[i] = to[i * place_stride];
      for (int64_t member = first; member != Member::kNone; member = members[member].next) {
        const T* const from = values + members[member].source;
        for (int64_t i = 0; i < width; ++i) totals[i] = combine<kMultiplies, double>(totals[i], from[i * value_stride]);
      }
      for (int64_t i = 0; i < width; ++i) to[i * place_stride] = static_cast<Widened<T>>(totals[i]);
    }
  };
  constexpr std::integral_constant<int64_t, 1> kOne;
  const Block& values = tile.blocks[0];
  const Block& places = tile.blocks[1];
  for (int64_t row = 0; row < tile.rows; ++row) {
    T* const to = reinterpret_cast<T*>(places.row(row));
    const T* const from = reinterpret_cast<const T*>(values.row(row));
    // Constants let the compiler drop the loops, or vectorise them.
    if (tile.columns == 1) {
      put_row(to, kOne, from, kOne, kOne);
    } else if (places.column_stride == 1 && values.column_stride == 1) {
      put_row(to, kOne, from, kOne, tile.columns);
    } else {
      put_row(to, places.column_stride, from, values.column_stride, tile.columns);
    }
  }
}

}  // namespace

Dims scattering_flags(const Tensor& places, const Tensor& offsets) {
  Dims flags(places.sizes().size(), 0);
  for (int64_t dim = 0; dim < places.dim(); ++dim)
    flags[dim] = places.stride(dim) == 0 || stride_along(offsets.spec(), dim, places.dim()) != 0 ? 1 : 0;
  return flags;
}

void put_by_groups(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how) {
  const Dims scattering = scattering_flags(places, offsets);
  Dims along_row = scattering;
  for (int64_t& flag : along_row) flag = 1 - flag;
  const Positions<3> rows(Iteration(values, {&places, &offsets}, along_row));
  const int64_t count = rows.count();
  const Scratch<Member> members(count);
  parallel_for(0, count, kElementGrain, [&, all_offsets = offsets.data_ptr<int64_t>()](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      const auto [value, place, offset] = rows[i];
      members[i] = {place + all_offsets[offset], value, Member::kNone};
    }
  });
  link_groups(members.data(), count);

  const Iteration row(values, &places, scattering);
  const Tiling tiling(row);
  const auto put = visit_floating(places.scalar_type(), [how]<class T> {
    return how == ops::Put::Multiply ? put_groups<T, true> : put_groups<T, false>;
  });
  parallel_for(0, tiling.count() * count, tiling.grain(), [&](int64_t first, int64_t last) {
    for (int64_t tile = first / count; tile * count < last; ++tile) {
      const Span starts = within({tile * count, count}, {first, last - first});
      tiling.for_each(tile, tile + 1, [&](const Tile& part) { put(part, members.data(), starts); });
    }
  });
}

}  // namespace wick::cpu
