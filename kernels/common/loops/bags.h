#pragma once

#include <wick/ops/embedding_bag.h>

#include "kernels/common/loops/ranges.h"

namespace wick::loops {

struct Bags {
  /// Calls `visit(position, row)` for each index of a bag that names a row of the table.
  template <class Visit>
  WICK_HOST_DEVICE void for_each_member(int64_t bag, const Visit& visit) const {
    const int64_t end = std::min(edges[bag + 1], index_count);
    for (int64_t position = std::max<int64_t>(edges[bag], 0); position < end; ++position) {
      if (indices[position] >= 0 && indices[position] < rows) visit(position, indices[position]);
    }
  }

  const int64_t* indices;
  const int64_t* edges;
  int64_t index_count;
  int64_t rows;
  int64_t columns;
};

template <class Loops, class Element, class T>
void sum_bags(T* out, int64_t count, const Element* table, const T* factors, Bags bags) {
  Loops::run(count, bags.index_count * bags.columns / count, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_block<Loops::kBlock>(first, last, bags.columns, [&](int64_t bag, int64_t begin, int64_t width) {
      std::array<T, Loops::kBlock> sums{};
      bags.for_each_member(bag, [&](int64_t position, int64_t row) {
        const T factor = factors == nullptr ? 1 : factors[position];
        const Element* terms = table + (row * bags.columns) + begin;
        for (int64_t i = 0; i < width; ++i) sums[i] += factor * static_cast<T>(terms[i]);
      });
      for (int64_t i = 0; i < width; ++i) out[(bag * bags.columns) + begin + i] = sums[i];
    });
  });
}

template <class Loops, class Element>
void find_bag_maxima(const Tensor& out, const Element* table, Bags bags) {
  using T = Widened<Element>;
  auto* const winners = out.data_ptr<int64_t>();
  Loops::run(out.numel(), bags.index_count / out.size(0), [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_block<Loops::kBlock>(first, last, bags.columns, [&](int64_t bag, int64_t begin, int64_t width) {
      std::array<T, Loops::kBlock> best{};
      int64_t* const rows = winners + (bag * bags.columns) + begin;
      for (int64_t i = 0; i < width; ++i) rows[i] = -1;
      bags.for_each_member(bag, [&](int64_t /*position*/, int64_t row) {
        const Element* values = table + (row * bags.columns) + begin;
        for (int64_t i = 0; i < width; ++i) {
          const T value = values[i];
          const bool wins = rows[i] < 0 || value > best[i];
          best[i] = wins ? value : best[i];
          rows[i] = wins ? row : rows[i];
        }
      });
    });
  });
}

/// Calls `use(table, bags)` with dense operands.
template <class Use>
void with_bags(const Tensor& weight, const Tensor& indices, const Tensor& edges, const Use& use) {
  visit_floating(weight.scalar_type(), [&]<class Element> {
    use(DenseInput<Element>(weight).data(), Bags{DenseInput<int64_t>(indices).data(), DenseInput<int64_t>(edges).data(),
                                                 indices.numel(), weight.size(0), weight.size(1)});
  });
}

template <class Loops>
void bag_sum_kernel(const Tensor& out, const Tensor& weight, const Tensor& indices, const Tensor& edges,
                    const Tensor& factors) {
  with_bags(weight, indices, edges, [&]<class Element>(const Element* table, const Bags& bags) {
    const DenseOutput<Widened<Element>> sums(out);
    sum_bags<Loops>(sums.data(), out.numel(), table, DenseInput<Widened<Element>>(factors).data(), bags);
    sums.commit();
  });
}

template <class Loops>
void bag_argmax_kernel(const Tensor& out, const Tensor& weight, const Tensor& indices, const Tensor& edges) {
  with_bags(weight, indices, edges,
            [&](const auto* table, const Bags& bags) { find_bag_maxima<Loops>(out, table, bags); });
}

}  // namespace wick::loops
