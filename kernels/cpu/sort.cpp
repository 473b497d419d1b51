#include <wick/core/parallel.h>
#include <wick/primitives/sort.h>

#include "kernels/common/ordering.h"
#include "kernels/cpu/dense_operands.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/scratch.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace wick::cpu {
namespace {

/// The elements that are sorted, or searched for, in about the time that it takes to wake a thread.
constexpr int64_t kGrain = 2048;

template <class Key>
struct Entry {
  /// No two entries are equal, so any sort of them is a stable sort of the keys.
  bool operator<(const Entry& other) const { return key != other.key ? key < other.key : index < other.index; }

  Key key;
  int64_t index;
};

/// Sorts by one byte of the key after another, from the lowest. The result is one of the two arrays.
template <class Key>
std::span<Entry<Key>> radix_sort(std::span<Entry<Key>> entries, std::span<Entry<Key>> spare) {
  for (size_t shift = 0; shift < 8 * sizeof(Key); shift += 8) {
    const auto digit = [shift](const Entry<Key>& entry) { return static_cast<uint8_t>(entry.key >> shift); };
    std::array<size_t, 256> starts{};
    for (const Entry<Key>& entry : entries) ++starts[digit(entry)];
    if (starts[digit(entries[0])] == entries.size()) continue;
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const Entry<Key>& entry : entries) spare[starts[digit(entry)]++] = entry;
    std::swap(entries, spare);
  }
  return entries;
}

/// Entries of which at least the first `count` are in order.
template <class Key>
std::span<Entry<Key>> sort_first(std::span<Entry<Key>> entries, std::span<Entry<Key>> spare, int64_t count) {
  // A heap pays while few entries ever enter it, and counting once there are more entries than digits to count.
  constexpr int64_t kHeapShare = 16;
  if (count * kHeapShare <= std::ssize(entries)) {
    std::partial_sort(entries.begin(), entries.begin() + count, entries.end());
  } else if (entries.size() > 16 * sizeof(Key)) {
    return radix_sort(entries, spare);
  } else {
    std::sort(entries.begin(), entries.end());
  }
  return entries;
}

void order_rows(const Tensor& order, const Tensor& rows, bool descending) {
  const int64_t length = rows.size(-1);
  const int64_t count = order.size(-1);
  visit_widest(rows.scalar_type(), [&]<class T> {
    using Key = decltype(sort_key(T{}));
    const Key flip = descending ? ~Key{0} : 0;
    const DenseInput<T> input(rows);
    parallel_for(0, rows.numel() / length, ceil_div(kGrain, length),
                 [&, values = input.data(), indices = order.data_ptr<int64_t>()](int64_t first, int64_t last) {
                   const Scratch<Entry<Key>> memory(2 * length);
                   const std::span entries(memory.data(), 2 * length);
                   for (int64_t row = first; row < last; ++row) {
                     for (int64_t i = 0; i < length; ++i) entries[i] = {sort_key(values[(row * length) + i]) ^ flip, i};
                     const auto sorted = sort_first(entries.first(length), entries.last(length), count);
                     for (int64_t i = 0; i < count; ++i) indices[(row * count) + i] = sorted[i].index;
                   }
                 });
  });
}

void searchsorted_kernel(const Tensor& out, const Tensor& sorted, const Tensor& values, bool right) {
  const int64_t length = sorted.size(-1);
  const int64_t per_row = sorted.dim() == 1 ? values.numel() : values.size(-1);
  visit_widest(sorted.scalar_type(), [&]<class T> {
    const DenseInput<T> sequences(sorted);
    const DenseInput<T> sought(values);
    parallel_for(0, out.numel(), kGrain,
                 [&, rows = sequences.data(), all = sought.data(), positions = out.data_ptr<int64_t>()](int64_t first,
                                                                                                        int64_t last) {
                   for (int64_t i = first; i < last; ++i) {
                     const T* row = rows + (i / per_row * length);
                     const auto key = sort_key(all[i]);
                     positions[i] = first_not_before(length, [=](int64_t at) {
                       return right ? sort_key(row[at]) <= key : sort_key(row[at]) < key;
                     });
                   }
                 });
  });
}

}  // namespace

void register_sort_kernels() {
  ops::sort.set_kernel(kCPU, sort_kernel<order_rows>);
  ops::searchsorted.set_kernel(kCPU, searchsorted_kernel);
}

}  // namespace wick::cpu
