#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <ranges>
#include <set>

namespace wick::gpu {

/// Consecutive bytes of memory that the driver gave.
struct Extent {
  char* end() const { return data + size; }

  char* data;
  size_t size;
  /// The start of the allocation or the address range that holds it. Two of those may touch by chance, and nothing may
  /// span both.
  char* region;
};

/// Free memory. It splits an extent to serve a request, and merges those that touch.
class FreeList {
 public:
  void give(Extent extent);

  /// Takes the front of the smallest extent that is large enough.
  std::optional<Extent> take(size_t size);
  /// Takes these very bytes, if they are all free.
  bool take_exactly(Extent wanted);

  /// The number of free bytes just before an address in a region.
  size_t size_before(char* address, const char* region) const;
  /// The extents, the smallest first.
  auto extents() const { return std::views::all(by_size_); }

 private:
  struct BySize {
    using is_transparent = void;
    bool operator()(const Extent& a, const Extent& b) const {
      return a.size != b.size ? a.size < b.size : std::less<>()(a.data, b.data);
    }
    bool operator()(const Extent& a, size_t size) const { return a.size < size; }
  };
  using Sorted = std::set<Extent, BySize>;
  using Index = std::map<char*, Sorted::iterator>;

  void move_start(Index::iterator entry, char* data);
  void erase(Index::iterator entry);

  Sorted by_size_;
  /// An extent keeps its end when its front is taken or given back, so the usual split and merge allocate no node.
  Index by_end_;
};

}  // namespace wick::gpu
