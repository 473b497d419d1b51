#include "kernels/cpu/simd/gemm/integers.h"

#include "kernels/common/matrix_product.h"
#include "kernels/cpu/simd/registers.h"
#include "kernels/cpu/strided_matrix.h"
#include "kernels/cpu/work.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// Adds to `Vectors` vectors of a row, of which only a single one may have fewer `lanes` than all.
template <int Vectors, class T>
HWY_INLINE void add_integer_tile(T* out, StridedMatrix<const T> a, StridedMatrix<const T> b, int64_t depth, T alpha,
                                 int64_t lanes) {
  Vec<T> sums[1][Vectors];
  for_each_sum(sums, [](Vec<T>& sum, int /*row*/, int64_t /*lane*/) { sum = 0; });
  for (int64_t k = 0; k < depth; ++k) {
    const Vec<T> factor = *a.at(0, k);
    for_each_sum(sums, [&](Vec<T>& sum, int /*row*/, int64_t lane) {
      sum = mul_add(load_first(b.at(k, 0) + lane, lanes), factor, sum);
    });
  }
  for_each_sum(sums, [&](Vec<T>& sum, int /*row*/, int64_t lane) {
    store_first(mul_add(sum, alpha, load_first(out + lane, lanes)), out + lane, lanes);
  });
}

template <class T>
void add_integer_row(T* out, StridedMatrix<const T> a, StridedMatrix<const T> b, int64_t depth, int64_t columns,
                     T alpha) {
  constexpr int kVectors = 8;
  int64_t j = 0;
  for (; j + (kVectors * kLanes<T>) <= columns; j += kVectors * kLanes<T>)
    add_integer_tile<kVectors>(out + j, a, b.from(0, j), depth, alpha, kLanes<T>);
  for (; j < columns; j += kLanes<T>)
    add_integer_tile<1>(out + j, a, b.from(0, j), depth, alpha, std::min(columns - j, kLanes<T>));
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
void add_integer_rows(const Tensor& out, const Tensor& a, const Tensor& b, T alpha) {
  const MatrixProduct product(a.spec(), b.spec());
  const int64_t rows = product.batch_count() * product.rows;
  share_out(rows, threads_for({rows, ceil_div(product.columns, kLanes<T>), product.depth}),
            [&](int64_t first, int64_t last) {
              for (int64_t row = first; row < last; ++row) {
                const int64_t position = row / product.rows;
                const StridedMatrix<const T> left{a.const_data_ptr<T>() + product.offset_of(product.a, position),
                                                  product.a.row_stride, product.a.column_stride};
                const StridedMatrix<const T> right{b.const_data_ptr<T>() + product.offset_of(product.b, position),
                                                   product.b.row_stride};
                add_integer_row(out.data_ptr<T>() + (row * product.columns), left.from(row % product.rows, 0), right,
                                product.depth, product.columns, alpha);
              }
            });
}

}  // namespace

void add_integer_product(const Tensor& out, const Tensor& a, const Tensor& b, int64_t alpha) {
  const Tensor in_rows = b.dim() == 1 || b.stride(-1) == 1 ? b : b.contiguous();
  if (out.scalar_type() == kInt) return add_integer_rows(out, a, in_rows, static_cast<int32_t>(alpha));
  add_integer_rows(out, a, in_rows, alpha);
}

}  // namespace wick::cpu::WICK_SIMD
