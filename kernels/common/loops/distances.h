#pragma once

#include <wick/ops/norms.h>

#include "kernels/common/loops/ranges.h"

namespace wick::loops {

struct PointCounts {
  PointCounts(const Tensor& x1, const Tensor& x2) : rows(x1.size(1)), columns(x2.size(1)), depth(x1.size(2)) {}

  int64_t rows;
  int64_t columns;
  int64_t depth;
};

/// `others` is [batch, d, n], so that a block of distances is computed side by side.
template <class Loops, class T>
void measure_distances(T* out, int64_t count, const T* points, const T* others, PointCounts counts, T p) {
  Loops::run(count, counts.depth, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_block<Loops::kBlock>(first, last, counts.columns, [&](int64_t row, int64_t begin, int64_t width) {
      std::array<T, Loops::kBlock> totals{};
      const T* const own = points + (row * counts.depth);
      const T* const theirs = others + (row / counts.rows * counts.depth * counts.columns) + begin;
      const auto fold = [&](const auto& step) {
        const auto gap = [&](int64_t k, int64_t j) { return std::abs(own[k] - theirs[(k * counts.columns) + j]); };
        int64_t k = 0;
        // Several coordinates in each pass save loading and storing the totals.
        for (; k + 4 <= counts.depth; k += 4) {
          for (int64_t j = 0; j < width; ++j)
            totals[j] = step(step(step(step(totals[j], gap(k, j)), gap(k + 1, j)), gap(k + 2, j)), gap(k + 3, j));
        }
        for (; k < counts.depth; ++k) {
          for (int64_t j = 0; j < width; ++j) totals[j] = step(totals[j], gap(k, j));
        }
      };
      T* const results = out + (row * counts.columns) + begin;
      if (p == 2) {
        fold([](T total, T gap) { return total + (gap * gap); });
        for (int64_t j = 0; j < width; ++j) totals[j] = std::sqrt(totals[j]);
      } else if (p == 1) {
        fold([](T total, T gap) { return total + gap; });
      } else if (p == 0) {
        fold([](T total, T gap) { return total + (gap > 0 ? 1 : gap); });
      } else if (p > std::numeric_limits<T>::max()) {
        fold([](T total, T gap) { return gap <= total || std::isnan(total) ? total : gap; });
      } else {
        fold([p](T total, T gap) { return total + std::pow(gap, p); });
        for (int64_t j = 0; j < width; ++j) totals[j] = std::pow(totals[j], 1 / p);
      }
      for (int64_t j = 0; j < width; ++j) results[j] = totals[j];
    });
  });
}

template <class Loops>
void distances_kernel(const Tensor& out, const Tensor& x1, const Tensor& x2, double p) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const DenseOutput<T> result(out);
    measure_distances<Loops>(result.data(), out.numel(), DenseInput<T>(x1).data(), DenseInput<T>(x2.mT()).data(),
                             {x1, x2}, static_cast<T>(p));
    result.commit();
  });
}

template <class Loops, class T>
void sum_distance_slopes(T* out, int64_t count, const T* grads, const T* points, const T* others, const T* distances,
                         PointCounts counts, T p) {
  Loops::run(count, counts.columns, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_block<Loops::kBlock>(first, last, counts.depth, [&](int64_t row, int64_t begin, int64_t width) {
      std::array<T, Loops::kBlock> totals{};
      const T* own = points + (row * counts.depth) + begin;
      for (int64_t j = 0; j < counts.columns && p != 0; ++j) {
        const T distance = distances[(row * counts.columns) + j];
        if (distance == 0) continue;
        const T* theirs = others + (((row / counts.rows * counts.columns) + j) * counts.depth) + begin;
        const T grad = grads[(row * counts.columns) + j];
        const auto add = [&](T factor, const auto& slope) {
          for (int64_t k = 0; k < width; ++k) {
            const T gap = own[k] - theirs[k];
            totals[k] += gap == 0 ? 0 : factor * std::copysign(slope(std::abs(gap)), gap);
          }
        };
        if (p == 2) {
          add(grad / distance, [](T gap) { return gap; });
        } else if (p == 1) {
          add(grad, [](T /*gap*/) { return T{1}; });
        } else if (p > std::numeric_limits<T>::max()) {
          add(grad, [distance](T gap) { return gap == distance ? T{1} : T{0}; });
        } else {
          add(grad, [=](T gap) { return std::pow(gap / distance, p - 1); });
        }
      }
      for (int64_t k = 0; k < width; ++k) out[(row * counts.depth) + begin + k] = totals[k];
    });
  });
}

template <class Loops>
void distances_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& x1, const Tensor& x2,
                               const Tensor& result, double p) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const DenseOutput<T> sums(out);
    sum_distance_slopes<Loops>(sums.data(), out.numel(), DenseInput<T>(grad_output).data(), DenseInput<T>(x1).data(),
                               DenseInput<T>(x2).data(), DenseInput<T>(result).data(), {x1, x2}, static_cast<T>(p));
    sums.commit();
  });
}

}  // namespace wick::loops
