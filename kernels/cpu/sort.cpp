#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/order_statistics.h>
#include <wick/ops/sort.h>

#include "kernels/common/dense_operands.h"
#include "kernels/common/loops/ranges.h"
#include "kernels/common/ordering.h"
#include "kernels/cpu/positions.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/work.h"
#include "src/common/reduction.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

namespace wick::cpu {
namespace {

/// The elements that are sorted, or searched for, in about the time that it takes to wake a thread.
constexpr int64_t kGrain = 2048;
/// The leading bits by which a line that exceeds the cache is first divided.
constexpr int kBucketBits = 6;

/// The elements along the sorted dimension, and where the first `count` of them go.
template <class T>
struct Line {
  using Key = decltype(sort_key(T{}));

  Key key_at(int64_t index) const { return sort_key(source[index * source_stride]) ^ inversion; }

  void place(int64_t rank, int64_t index) const {
    values[rank * value_stride] = source[index * source_stride];
    indices[rank * index_stride] = index;
  }

  T* values;
  int64_t* indices;
  const T* source;
  int64_t value_stride;
  int64_t index_stride;
  int64_t source_stride;
  int64_t length;
  int64_t count;
  /// All ones for a descending order.
  Key inversion;
};

/// A counting sort, for keys of one or two bytes. `starts` has room for a count of each key.
template <class T>
void sort_by_counting(const Line<T> line, std::span<int64_t> starts) {
  std::ranges::fill(starts, 0);
  for (int64_t i = 0; i < line.length; ++i) ++starts[line.key_at(i)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), int64_t{0});
  for (int64_t i = 0; i < line.length; ++i) {
    int64_t& rank = starts[line.key_at(i)];
    if (rank < line.count) line.place(rank++, i);
  }
}

/// `Word` is an unsigned integer that holds any key and any index of the line.
template <class Word>
struct Entry {
  /// No two entries are equal, so any sort of them is a stable sort of the keys.
  bool operator<(const Entry& other) const { return key != other.key ? key < other.key : index < other.index; }

  Word key;
  Word index;
};

template <class Word>
using Entries = std::span<Entry<Word>>;

template <class Word>
void insert_each(Entries<Word> entries) {
  for (size_t i = 1; i < entries.size(); ++i) {
    const Entry<Word> entry = entries[i];
    size_t place = i;
    for (; place > 0 && entry.key < entries[place - 1].key; --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// A stable sort by the bits of `key - least` from `shift` on, of which there are `bits`. The result is in `entries`,
/// which may have been swapped with `spare`.
template <class Word>
void sort_by_digits(Entries<Word>& entries, Entries<Word>& spare, Word least, int shift, int bits) {
  // The counts of a wider digit would leave the first-level cache, or outnumber the entries.
  constexpr int kWidestDigit = 11;
  const int64_t widest = std::clamp<int64_t>(std::bit_width(entries.size()) - 2, 6, kWidestDigit);
  const int width = static_cast<int>(ceil_div(bits, ceil_div(bits, widest)));
  std::array<size_t, size_t{1} << kWidestDigit> counts;
  const std::span starts(counts.data(), size_t{1} << width);
  for (int done = 0; done < bits; done += width) {
    const auto digit = [least, down = shift + done, mask = starts.size() - 1](Entry<Word> entry) {
      return ((entry.key - least) >> down) & mask;
    };
    std::ranges::fill(starts, 0);
    for (const Entry<Word> entry : entries) ++starts[digit(entry)];
    if (starts[digit(entries[0])] == entries.size()) continue;
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const Entry<Word> entry : entries) spare[starts[digit(entry)]++] = entry;
    std::swap(entries, spare);
  }
}

template <class Word>
Entries<Word> sorted(Entries<Word> entries, Entry<Word>* room);

/// Deals the entries into `spare` by the bits of `key - least` from `shift` on, and sorts each bucket there. A bucket
/// stays in cache, and both steps use all threads.
template <class Word>
void sort_by_buckets(Entries<Word> entries, Entries<Word> spare, Word least, int shift) {
  constexpr int64_t kBuckets = 1 << kBucketBits;
  const int64_t parts = std::min<int64_t>(get_num_threads(), ceil_div(std::ssize(entries), kElementGrain));
  std::vector<std::array<size_t, kBuckets>> places(parts);
  const auto for_each_entry = [&](const auto& visit) {
    parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part) {
        const Span span = share_of(std::ssize(entries), part, parts, 1);
        std::array<size_t, kBuckets> own = places[part];
        for (const Entry<Word> entry : entries.subspan(span.first, span.count))
          visit(entry, own[(entry.key - least) >> shift]);
        places[part] = own;
      }
    });
  };
  for_each_entry([](Entry<Word> /*entry*/, size_t& count) { ++count; });
  std::array<size_t, kBuckets + 1> starts{};
  for (int64_t bucket = 0; bucket < kBuckets; ++bucket) {
    starts[bucket + 1] = starts[bucket];
    for (auto& part : places) starts[bucket + 1] += std::exchange(part[bucket], starts[bucket + 1]);
  }
  for_each_entry([to = spare.data()](Entry<Word> entry, size_t& place) { to[place++] = entry; });
  const auto sort_bucket = [&](int64_t bucket) {
    const Entries<Word> run = spare.subspan(starts[bucket], starts[bucket + 1] - starts[bucket]);
    const Entries<Word> in_order = sorted(run, entries.data() + starts[bucket]);
    if (in_order.data() != run.data()) std::ranges::copy(in_order, run.begin());
  };
  // Buckets differ in size, so a thread takes the next one whenever it is free. One that exceeds a thread's share, as
  // those of floats do, is left to be divided again by all of them.
  const size_t share = std::max<size_t>(entries.size() / parts, cache_block_bytes() / sizeof(Entry<Word>));
  const auto is_large = [&](int64_t bucket) { return starts[bucket + 1] - starts[bucket] > share; };
  std::atomic<int64_t> next = 0;
  parallel_for(0, parts, 1, [&](int64_t /*first*/, int64_t /*last*/) {
    for (int64_t bucket = next++; bucket < kBuckets; bucket = next++) {
      if (!is_large(bucket)) sort_bucket(bucket);
    }
  });
  for (int64_t bucket = 0; bucket < kBuckets; ++bucket) {
    if (is_large(bucket)) sort_bucket(bucket);
  }
}

/// Sorts entries that are in the order of their indices. The result is in one of the two arrays.
template <class Word>
Entries<Word> sorted(Entries<Word> entries, Entry<Word>* room) {
  constexpr size_t kFewEntries = 48;
  if (entries.size() <= kFewEntries) {
    insert_each(entries);
    return entries;
  }
  const auto [least, greatest] = std::ranges::minmax(entries | std::views::transform(&Entry<Word>::key));
  const int bits = std::bit_width(greatest - least);
  if (bits == 0) return entries;
  Entries<Word> spare(room, entries.size());
  if (std::cmp_greater(entries.size_bytes(), cache_block_bytes()) && bits > 2 * kBucketBits) {
    sort_by_buckets(entries, spare, least, bits - kBucketBits);
    return spare;
  }
  // The leading bits of long keys tell nearly all of them apart. The runs that they leave are sorted one by one.
  const int shift = bits <= 32 ? 0 : std::max<int>(bits - std::bit_width(entries.size()) - 3, 0);

  sort_by_digits(entries, spare, least, shift, bits - shift);
  for (size_t first = 0, end = 0; shift > 0 && first < entries.size(); first = end) {
    const Word leading = (entries[first].key - least) >> shift;
    end = first + 1;
    while (end < entries.size() && (entries[end].key - least) >> shift == leading) ++end;
    if (end - first == 1) continue;
    const Entries<Word> run = sorted(entries.subspan(first, end - first), spare.data());
    if (run.data() == spare.data()) std::ranges::copy(run, &entries[first]);
  }
  return entries;
}

/// Moves the `count` least entries to the front, in the order that they had, and returns the largest key among them.
template <class Word>
Word keep_least(Entries<Word> entries, Entry<Word>* room, int64_t count) {
  std::ranges::copy(entries, room);
  std::nth_element(room, room + count - 1, room + entries.size());
  const Entry<Word> last = room[count - 1];
  static_cast<void>(std::remove_if(entries.begin(), entries.end(), [last](Entry<Word> entry) { return last < entry; }));
  return last.key;
}

/// A radix sort. If the line does not fit in `entries`, then each time they fill up only the best are kept, and only
/// better ones are admitted afterwards. `room` is scratch space of the same size.
template <class T, class Word>
void sort_by_entries(const Line<T> line, Entries<Word> entries, Entry<Word>* room) {
  int64_t next = std::ssize(entries);
  parallel_for(0, next, kElementGrain, [line, entries](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) entries[i] = {line.key_at(i), static_cast<Word>(i)};
  });
  size_t held = entries.size();
  while (next < line.length) {
    const Word bound = keep_least(entries, room, line.count);
    for (held = line.count; next < line.length && held < entries.size(); ++next) {
      if (const Word key = line.key_at(next); key < bound) entries[held++] = {key, static_cast<Word>(next)};
    }
  }
  const Entries<Word> in_order = sorted(entries.first(held), room);
  parallel_for(0, line.count, kElementGrain, [line, in_order](int64_t first, int64_t last) {
    for (int64_t rank = first; rank < last; ++rank) line.place(rank, static_cast<int64_t>(in_order[rank].index));
  });
}

/// For a top-k of up to this many entries, insertion into a sorted list is fastest.
constexpr int64_t kMostInserted = 16;

template <class T>
void sort_by_insertion(const Line<T> line) {
  std::array<Entry<uint64_t>, kMostInserted> best;
  const auto insert = [&best](int64_t rank, uint64_t key, int64_t index) {
    for (; rank > 0 && key < best[rank - 1].key; --rank) best[rank] = best[rank - 1];
    best[rank] = {key, static_cast<uint64_t>(index)};
  };
  for (int64_t i = 0; i < line.count; ++i) insert(i, line.key_at(i), i);
  for (int64_t i = line.count; i < line.length; ++i) {
    if (const uint64_t key = line.key_at(i); key < best[line.count - 1].key) insert(line.count - 1, key, i);
  }
  for (int64_t rank = 0; rank < line.count; ++rank) line.place(rank, static_cast<int64_t>(best[rank].index));
}

/// Sorts the lines [first, last), which lie at `starts` from `model`.
template <class T>
void sort_lines(const Line<T>& model, const Positions<3>& starts, int64_t first, int64_t last) {
  const auto for_each_line = [&](const auto& sort) {
    for (int64_t position = first; position < last; ++position) {
      const auto [value, index, source] = starts[position];
      Line<T> line = model;
      line.values += value;
      line.indices += index;
      line.source += source;
      sort(line);
    }
  };
  const auto with_entries = [&]<class Word> {
    const int64_t capacity = std::min(model.length, 2 * model.count);
    const Scratch<Entry<Word>> memory(2 * capacity);
    for_each_line([&](const Line<T>& line) {
      sort_by_entries(line, Entries<Word>(memory.data(), capacity), memory.data() + capacity);
    });
  };
  if (model.count <= kMostInserted) return for_each_line(sort_by_insertion<T>);
  if constexpr (sizeof(T) <= 2) {
    constexpr int64_t kKeys = 1 << (8 * sizeof(T));
    if (model.count < kKeys / 4) return with_entries.template operator()<uint64_t>();
    const Scratch<int64_t> counts(kKeys);
    for_each_line([&](const Line<T>& line) { sort_by_counting(line, std::span(counts.data(), kKeys)); });
  } else if constexpr (sizeof(T) == 4) {
    if (model.length > UINT32_MAX) return with_entries.template operator()<uint64_t>();
    with_entries.template operator()<uint32_t>();
  } else {
    with_entries.template operator()<uint64_t>();
  }
}

void sort_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim, bool descending,
                 int64_t count) {
  const auto stride = [dim](const Tensor& tensor) { return tensor.dim() == 0 ? 0 : tensor.stride(dim); };
  const int64_t length = self.dim() == 0 ? 1 : self.size(dim);
  // A 0-dim result has its one element even for a count of 0.
  count = std::max<int64_t>(count, 1);
  const Positions<3> starts(Iteration(values, {&indices, &self}, reduced_flags(self.sizes().size(), dim)));
  visit_dtype(self.scalar_type(), [&]<class T> {
    const Line<T> model{values.data_ptr<T>(),
                        indices.data_ptr<int64_t>(),
                        self.data_ptr<T>(),
                        stride(values),
                        stride(indices),
                        stride(self),
                        length,
                        count,
                        static_cast<typename Line<T>::Key>(descending ? -1 : 0)};
    parallel_for(0, starts.count(), ceil_div(kGrain, length),
                 [&](int64_t first, int64_t last) { sort_lines(model, starts, first, last); });
  });
}

template <class T>
void search_row(std::span<const T> row, const T* sought, int64_t count, bool right, int64_t* positions) {
  const auto search = [&](const auto& key_at) {
    for (int64_t i = 0; i < count; ++i) {
      const auto key = sort_key(sought[i]);
      positions[i] = right ? partition_point(std::ssize(row), [&](int64_t at) { return key_at(at) <= key; })
                           : partition_point(std::ssize(row), [&](int64_t at) { return key_at(at) < key; });
    }
  };
  if (count < std::ssize(row)) return search([row](int64_t at) { return sort_key(row[at]); });
  const Scratch<decltype(sort_key(T{}))> keys(std::ssize(row));
  std::ranges::transform(row, keys.data(), sort_key<T>);
  search([all = keys.data()](int64_t at) { return all[at]; });
}

void searchsorted_kernel(const Tensor& out, const Tensor& sorted, const Tensor& values, bool right) {
  const int64_t length = sorted.size(-1);
  const int64_t per_row = sorted.dim() == 1 ? values.numel() : values.size(-1);
  const Tensor sequences = sorted.contiguous();
  const Tensor sought = values.contiguous();
  visit_dtype(sorted.scalar_type(), [&]<class T> {
    const T* const rows = sequences.data_ptr<T>();
    const T* const all = sought.data_ptr<T>();
    parallel_for(0, out.numel(), kGrain, [=, positions = out.data_ptr<int64_t>()](int64_t first, int64_t last) {
      for_each_row(first, last, per_row, [&](int64_t row, int64_t begin, int64_t end) {
        search_row(std::span(rows + (row * length), length), all + (row * per_row) + begin, end - begin, right,
                   positions + (row * per_row) + begin);
      });
    });
  });
}

/// The key of that rank is found among the keys alone, which move faster than entries do. Then the ties are counted.
template <class T>
int64_t position_of_rank(std::span<const T> row, int64_t rank, decltype(sort_key(T{}))* keys) {
  std::ranges::transform(row, keys, sort_key<T>);
  std::nth_element(keys, keys + rank, keys + row.size());
  const auto wanted = keys[rank];
  int64_t earlier_ties = std::count(keys, keys + rank, wanted);
  return std::ranges::find_if(row, [&](T value) { return sort_key(value) == wanted && earlier_ties-- == 0; }) -
         row.begin();
}

void select_rank_kernel(const Tensor& out, const Tensor& self, const Tensor& ranks) {
  const int64_t length = self.size(1);
  const DenseInput<int64_t> wanted(ranks);
  visit_dtype(self.scalar_type(), [&]<class T> {
    const DenseInput<T> dense(self);
    parallel_for(0, out.numel(), ceil_div(kGrain, length),
                 [length, rows = dense.data(), chosen = wanted.data(), positions = out.data_ptr<int64_t>()](
                     int64_t first, int64_t last) {
                   const Scratch<decltype(sort_key(T{}))> keys(length);
                   for (int64_t row = first; row < last; ++row)
                     positions[row] = position_of_rank(std::span(rows + (row * length), length),
                                                       std::clamp<int64_t>(chosen[row], 0, length - 1), keys.data());
                 });
  });
}

}  // namespace

void register_sort_kernels() {
  ops::select_rank.set_kernel(kCPU, select_rank_kernel);
  ops::sort.set_kernel(kCPU, sort_kernel);
  ops::searchsorted.set_kernel(kCPU, searchsorted_kernel);
}

}  // namespace wick::cpu
