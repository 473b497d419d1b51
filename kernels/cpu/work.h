#pragma once

#include <wick/core/parallel.h>

#include <algorithm>
#include <numeric>

#include "src/core/arithmetic.h"

// How matrix products and convolutions cut their work into blocks and share it among threads.

namespace wick::cpu {

/// The bytes that a kernel may keep in the second-level cache while others stream through it: half of that cache.
int64_t cache_block_bytes();

inline constexpr int64_t kLineFloats = 16;

/// A stride of at least `count`, and an odd number of cache lines, so that its multiples spread over a cache's sets.
inline int64_t odd_lines(int64_t count) { return checked_mul(ceil_div(count, kLineFloats) | 1, kLineFloats); }

struct Span {
  int64_t first;
  int64_t count;

  int64_t end() const { return first + count; }
  friend bool operator==(Span, Span) = default;
};

/// For a range-based loop: [0, total) in spans of `size`, of which the last may be shorter.
class Spans {
 public:
  Spans(int64_t total, int64_t size) : total_(total), size_(size) {}

  Spans begin() const { return *this; }
  int64_t end() const { return total_; }
  bool operator!=(int64_t end) const { return first_ < end; }
  void operator++() { first_ += size_; }
  Span operator*() const { return {first_, std::min(size_, total_ - first_)}; }

 private:
  int64_t total_;
  int64_t size_;
  int64_t first_ = 0;
};

/// The intersection of the two spans, counted from the start of `outer`.
inline Span within(Span outer, Span other) {
  const int64_t first = std::clamp<int64_t>(other.first - outer.first, 0, outer.count);
  return {first, std::clamp(other.end() - outer.first, first, outer.count) - first};
}

/// The span at that position among `Spans(total, size)`.
inline Span span_at(int64_t position, int64_t size, int64_t total) {
  return {position * size, std::min(size, total - (position * size))};
}

/// The span size that covers `total` with as few spans of at most `limit` as possible, all of nearly equal size.
inline int64_t even_size(int64_t total, int64_t limit) {
  return total <= limit ? total : ceil_div(total, ceil_div(total, limit));
}

/// One of `parts` nearly equal spans of [0, total), which start at multiples of `unit`.
inline Span share_of(int64_t total, int64_t part, int64_t parts, int64_t unit) {
  if (parts == 1) return {0, total};
  const auto start = [&](int64_t position) { return std::min(ceil_div(total, unit) * position / parts * unit, total); };
  return {start(part), start(part + 1) - start(part)};
}

/// The number of threads worth using, where the product of `factors` is the number of vector multiply-adds.
inline int64_t threads_for(std::initializer_list<int64_t> factors) {
  // A few microseconds, which is what handing work to a thread and fetching its results from another core cost.
  constexpr double kWorkPerThread = 8192;
  double work = 1;
  for (const int64_t factor : factors) work *= static_cast<double>(factor);
  if (work < 2 * kWorkPerThread) return 1;
  return static_cast<int64_t>(std::min<double>(work / kWorkPerThread, get_num_threads()));
}

/// Into how many parts to cut each of `count` equal jobs, so that no thread waits long for another.
inline int64_t parts_to_balance(int64_t count, int64_t threads) {
  constexpr int64_t kPlentyPerThread = 16;
  return count >= kPlentyPerThread * threads ? 1 : threads / std::gcd(count, threads);
}

/// Calls `body(first, last)` on chunks of [0, items), on at most `threads` threads.
template <class Body>
void share_out(int64_t items, int64_t threads, const Body& body) {
  parallel_for(0, items, std::max<int64_t>(items / threads, 1), body);
}

}  // namespace wick::cpu
