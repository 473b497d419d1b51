#pragma once

#include "tests/ops/rows/rows.h"

#include <algorithm>

// Code shared by the reference implementations of operators that work along dimensions.

namespace wick::test {

/// The dimensions to reduce, or all if there are none.
struct Over {
  Ints dims;
  bool keepdim = false;
};

/// Groups a tensor's elements by the element of a reduction's result that they go into.
struct Groups {
  Groups(const Array& x, const Over& over) {
    Array kept(x.sizes);
    for (int64_t dim = 0; dim < x.dim(); ++dim) {
      const auto is_dim = [&](int64_t named) { return from_front(named, x.dim()) == dim; };
      const bool reduced = over.dims.empty() || std::ranges::any_of(over.dims, is_dim);
      if (reduced) kept.sizes[dim] = 1;
      if (!reduced || over.keepdim) sizes.push_back(kept.sizes[dim]);
    }
    members.resize(product(sizes));
    int64_t position = 0;
    for_each_index(x.sizes, [&](const Ints& at) { members[kept.position(at)].push_back(position++); });
  }

  /// The sizes of the result.
  Ints sizes;
  /// For each element of the result, the positions in the input that are reduced into it.
  std::vector<Ints> members;
};

/// Sizes in which each dimension is in turn shorter than, equal to and longer than a SIMD vector. The last ones are
/// large enough to be split over threads.
inline const std::vector<Ints> kAnyRank{{2, 3}, {}, {1}, {64}, {131}, {3, 67}, {2, 3, 2, 3}, {99'001}};
inline const std::vector<Ints> kThreeOrMore{{2, 3, 2},  {1, 1, 1},     {3, 2, 67},   {2, 37, 19},
                                            {70, 3, 1}, {2, 17, 3, 5}, {37, 41, 67}, {2, 20'011, 2}};

inline const std::vector<Over> kOneDim{{{0}}, {{1}, true}, {{-1}}};
inline const std::vector<Over> kSomeDims{{{0}}, {{1}, true}, {{-1}}, {{2, 0}}, {{1, 2}, true}, {{}, true}};

}  // namespace wick::test
