// Reduces a transform of any length to ones of many short lines.

#include <wick/dispatch/op.h>
#include <wick/ops.h>

#include "kernels/common/scan.h"
#include "kernels/cpu/simd/fourier/lines.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// A stage takes time in proportion to its radix. Beyond this one, a convolution is quicker.
constexpr int64_t kLargestRadix = 43;
/// A longer line, with its neighbours in the other lanes, would not stay in the cache.
constexpr int64_t kLongestLine = 2048;

bool has_factors_up_to(int64_t n, int64_t limit) {
  for (int64_t factor = 2; factor <= limit; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

void transform(const Tensor& out, const Tensor& in, bool forward, double scale);

/// Bluestein's algorithm: with jk = (j^2 + k^2 - (k - j)^2) / 2, the transform is a convolution, which may be padded to
/// any length.
void transform_by_convolution(const Tensor& out, const Tensor& in, bool forward, double scale) {
  const int64_t n = in.size(1);
  int64_t padded = (2 * n) - 1;
  while (padded % 4 != 0 || !has_factors_up_to(padded, 5)) ++padded;
  const Tensor exact = empty({1, n, 1}, kComplexDouble);
  const RootsOfUnity roots(2 * n, forward);
  auto* const values = exact.data_ptr<std::complex<double>>();
  for (int64_t k = 0, square = 0; k < n; square = (square + (2 * k++) + 1) % (2 * n)) values[k] = roots[square];
  const Tensor chirp = exact.to(in.scalar_type());

  const Tensor filter = in.new_zeros({1, padded, 1});
  filter.narrow(1, 0, n).copy_(chirp.conj());
  filter.slice(1, padded - n + 1).copy_(filter.slice(1, 1, n).flip(1));
  transform(filter, filter, true, scale / static_cast<double>(padded));
  // A few lines at a time, so that the padding takes little memory.
  const int64_t step = std::max<int64_t>((int64_t{1} << 18) / padded / in.size(2), 1);
  for (int64_t first = 0; first < in.size(0); first += step) {
    const Tensor lines = in.slice(0, first, first + step);
    const Tensor work = in.new_zeros({lines.size(0), padded, lines.size(2)});
    ops::mul.out(work.narrow(1, 0, n), lines, chirp);
    transform(work, work, true, 1);
    transform(work, work.mul_(filter), false, 1);
    ops::mul.out(out.slice(0, first, first + step), work.narrow(1, 0, n), chirp);
  }
}

/// The four-step algorithm: a line is a matrix, whose columns and then whose rows are transformed.
void transform_as_matrix(const Tensor& out, const Tensor& in, int64_t rows, bool forward, double scale) {
  const int64_t columns = in.size(1) / rows;
  const RootsOfUnity twiddles(in.size(1), forward);
  const Tensor middle = in.new_empty({in.size(0), rows, columns});
  for (int64_t inner = 0; inner < in.size(2); ++inner) {
    transform_side_by_side(middle, in.select(2, inner).unflatten(1, {rows, columns}), forward, 1, &twiddles);
    transform_side_by_side(out.select(2, inner).unflatten(1, {columns, rows}), middle.mT(), forward, scale);
  }
}

void transform(const Tensor& out, const Tensor& in, bool forward, double scale) {
  const int64_t n = in.size(1);
  if (!has_factors_up_to(n, kLargestRadix)) return transform_by_convolution(out, in, forward, scale);
  const bool fills_lanes = 2 * in.size(0) * in.size(2) >= kLanes<float>;
  if (n <= (fills_lanes ? kLongestLine : kLongestLine / 4)) return transform_side_by_side(out, in, forward, scale);
  auto rows = static_cast<int64_t>(std::sqrt(n));
  while (n % rows != 0) --rows;
  transform_as_matrix(out, in, rows, forward, scale);
}

Tensor as_lines(const Tensor& tensor, int64_t dim) {
  const ScanShape shape(tensor, dim);
  return tensor.reshape({shape.outer, shape.length, shape.inner});
}

void fft_kernel(const Tensor& out, const Tensor& self, int64_t dim, bool forward, double scale) {
  transform(as_lines(out.data(), dim), as_lines(self, dim), forward, scale);
}

/// Calls `fill(rows)` with a contiguous matrix that has the lines of `out`.
void fill_as_rows(const Tensor& out, int64_t dim, FunctionRef<void(const Tensor&)> fill) {
  const Tensor moved = out.data().movedim(dim, -1);
  const Tensor rows = moved.is_contiguous() ? moved : moved.new_empty(moved.sizes());
  fill(rows.view({-1, out.size(dim)}));
  if (!rows.is_same(moved)) moved.copy_(rows);
}

Tensor rows_along(const Tensor& self, int64_t dim) {
  return self.movedim(dim, -1).reshape({-1, self.size(dim)}).contiguous();
}
Tensor pairs_in(const Tensor& rows) { return view_as_complex(rows.unflatten(1, {-1, 2})); }

void rfft_kernel(const Tensor& out, const Tensor& self, int64_t dim, double scale) {
  const int64_t n = self.size(dim);
  const Tensor rows = rows_along(self, dim);
  fill_as_rows(out, dim, [&](const Tensor& half) {
    if (n % 2 == 1) {
      const Tensor whole = rows.to(out.scalar_type()).unsqueeze(2);
      transform(whole, whole, true, scale);
      half.copy_(whole.squeeze(2).narrow(1, 0, half.size(1)));
      return;
    }
    transform(half.narrow(1, 0, n / 2).unsqueeze(2),
              pairs_in(rows.storage_offset() % 2 == 0 ? rows : rows.clone()).unsqueeze(2), true, scale);
    untangle_pairs(half);
  });
}

void irfft_kernel(const Tensor& out, const Tensor& self, int64_t dim, int64_t size, double scale) {
  const Tensor half = rows_along(self, dim);
  if (size % 2 == 1) {
    const Tensor whole = cat({half, half.slice(1, 1).flip(1).conj()}, 1).unsqueeze(2);
    transform(whole, whole, false, scale);
    return fill_as_rows(out, dim, [&whole](const Tensor& rows) { rows.copy_(real(whole).squeeze(2)); });
  }
  fill_as_rows(out, dim, [&](const Tensor& rows) {
    const Tensor aligned = rows.storage_offset() % 2 == 0 ? rows : empty_like(rows);
    const Tensor paired = pairs_in(aligned).unsqueeze(2);
    tangle_pairs(paired, half);
    transform(paired, paired, false, scale);
    if (!aligned.is_same(rows)) rows.copy_(aligned);
  });
}

}  // namespace

void register_fourier_kernels() {
  ops::fft.set_kernel(kCPU, fft_kernel);
  ops::rfft.set_kernel(kCPU, rfft_kernel);
  ops::irfft.set_kernel(kCPU, irfft_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
