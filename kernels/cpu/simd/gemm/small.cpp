#include "kernels/cpu/simd/gemm/small.h"

#include "kernels/cpu/simd/sweep.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
HWY_INLINE void finish_element(const Part<T>& part, int64_t i, int64_t j, T sum) {
  *part.out.at(i, j) = (part.alpha * sum) + (part.addend.data ? *part.addend.at(i, j) : 0);
}

template <class T>
HWY_INLINE void multiply_vectors(const Part<T>& part) {
  const auto term = [a = part.a.data, b = part.b.data](auto lanes) { return lanes.load(a) * lanes.load(b); };
  finish_element(part, 0, 0, static_cast<T>(sum_grid<T>({1, part.depth}, term)[0]));
}

template <int Depth, class T>
HWY_INLINE void multiply_elements(const Part<T>& part) {
  for (int64_t i = 0; i < part.rows; ++i) {
#pragma GCC unroll 1
    for (int64_t j = 0; j < part.columns; ++j) {
      T sum = 0;
      for (int k = 0; k < Depth; ++k) sum += *part.a.at(i, k) * *part.b.at(k, j);
      finish_element(part, i, j, sum);
    }
  }
}

/// B stays in registers, a vector of its columns at a time.
template <int Depth, class T>
HWY_INLINE void multiply_rows(const Part<T>& part) {
  for (const Span lanes : Spans(part.columns, kLanes<T>)) {
    Vec<T> b[Depth];
#pragma GCC unroll 8
    for (int k = 0; k < Depth; ++k) {
      if (part.b.column_stride == 1) {
        b[k] = load_first(part.b.at(k, lanes.first), lanes.count);
        continue;
      }
      std::array<T, kLanes<T>> gathered{};
#pragma GCC unroll 1
      for (int64_t j = 0; j < lanes.count; ++j) gathered[j] = *part.b.at(k, lanes.first + j);
      b[k] = load(gathered.data());
    }
    for (int64_t i = 0; i < part.rows; ++i) {
      Vec<T> sum = 0;
#pragma GCC unroll 8
      for (int k = 0; k < Depth; ++k) sum = mul_add(b[k], *part.a.at(i, k), sum);
      const Vec<T> addend = part.addend.data ? load_first(part.addend.at(i, lanes.first), lanes.count) : Vec<T>(0);
      store_first(mul_add(sum, part.alpha, addend), part.out.at(i, lanes.first), lanes.count);
    }
  }
}

/// A `Depth` of 0 stands for a dot product of any length.
template <int Depth, class T>
void multiply_each(Part<T> part, int64_t count, BatchSteps steps) {
  const int64_t addend_step = part.addend.data == part.out.data ? steps.out : 0;
  for (int64_t position = 1;; ++position) {
    if constexpr (Depth == 0) {
      multiply_vectors(part);
    } else if (part.b.column_stride != 1 && part.rows <= 2) {
      multiply_elements<Depth>(part);
    } else {
      multiply_rows<Depth>(part);
    }
    if (position == count) return;
    part.a.data += steps.a;
    part.b.data += steps.b;
    part.out.data += steps.out;
    part.addend.data += addend_step;
  }
}

template <class T, int... Depths>
constexpr auto list_depths(std::integer_sequence<int, Depths...> /*depths*/) {
  return std::array{&multiply_each<Depths, T>...};
}

}  // namespace

template <class T>
void multiply_small(Part<T> part, int64_t count, BatchSteps steps) {
  static constexpr auto kByDepth = list_depths<T>(std::make_integer_sequence<int, kSmallSide + 1>());
  kByDepth[part.depth <= kSmallSide ? part.depth : 0](part, count, steps);
}

template void multiply_small(Part<float>, int64_t, BatchSteps);
template void multiply_small(Part<double>, int64_t, BatchSteps);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
