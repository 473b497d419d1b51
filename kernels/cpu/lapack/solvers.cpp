#include "kernels/cpu/lapack/library.h"
#include "kernels/cpu/lapack/small.h"

namespace wick::cpu {
namespace lapack {
namespace {

IntArrayRef batch_sizes_of(const Tensor& matrices) { return matrices.sizes().slice(0, matrices.dim() - 2); }

/// BLAS's triangular solver, as Fortran declares it. LAPACK's own refuses a singular matrix.
template <class T>
using Trsm = void(const char* side, const char* triangle, const char* transpose, const char* diagonal, const int* m,
                  const int* n, const T* alpha, const T* a, const int* a_leading, T* b, const int* b_leading, size_t,
                  size_t, size_t, size_t);

void solve_triangular_kernel(const Tensor& out, const Tensor& a, const Tensor& b, bool upper, bool unit) {
  // A row-major matrix is the transpose of a column-major one, and needs no copy.
  const bool transposes = a.is_contiguous();
  visit_matrices(a, [&]<class T> {
    const Batch<T> x(out.data().copy_(b));
    const Batch<T> triangles(transposes ? a.mT() : a, batch_sizes_of(out));
    const int rows = x.rows();
    const int columns = x.columns();
    const T one = 1;
    x.for_each([&, trsm = routine<T, Trsm<T>, Trsm<T>, Trsm<T>, Trsm<T>>("", "trsm_", "trsm_")](int64_t i) {
      if (std::max(rows, columns) <= small::kLargestSide) {
        const auto at = [=, triangle = triangles[i]](int row, int column) {
          return triangle[transposes ? (row * rows) + column : (column * rows) + row];
        };
        return small::trsm(rows, columns, at, upper, unit, x[i]);
      }
      trsm("L", upper != transposes ? "U" : "L", transposes ? "T" : "N", unit ? "U" : "N", &rows, &columns, &one,
           triangles[i], &rows, x[i], &rows, 1, 1, 1, 1);
    });
  });
}

void solve_kernel(const Tensor& out, const Tensor& /*a*/, const Tensor& packed, const Tensor& pivots, const Tensor& b,
                  bool adjoint) {
  const Batch<int> exchanges(pivots.unsqueeze(-1), batch_sizes_of(out));
  visit_matrices(packed, [&]<class T> {
    const Batch<T> x(out.data().copy_(b));
    const Batch<T> factors(packed, batch_sizes_of(out));
    const int n = x.rows();
    x.for_each([&, getrs = WICK_LAPACK(T, getrs_work, getrs_work)](int64_t i) {
      const int* const rows = exchanges[i];
      const T* const both = factors[i];
      require(std::all_of(rows, rows + n, [n](int row) { return row >= 1 && row <= n; }),
              "the pivots must be from 1 to {}; pass those of linalg_lu_factor", n);
      if (std::max(n, x.columns()) <= small::kLargestSide)
        return small::getrs(n, x.columns(), both, rows, adjoint, x[i]);
      require_converged(getrs(LAPACK_COL_MAJOR,
                              !adjoint        ? 'N'
                              : kIsComplex<T> ? 'C'
                                              : 'T',
                              n, x.columns(), both, n, rows, x[i], n));
    });
  });
}

void least_squares_kernel(const Tensor& solution, const Tensor& ranks, const Tensor& singular_values, const Tensor& a,
                          const Tensor& b, double rcond, ops::LeastSquares method) {
  for (const Tensor& out : {solution, ranks, singular_values}) out.data().zero_();
  if (singular_values.numel() == 0) return;
  require_finite(a);
  const auto with_sides = [&solution](int64_t rows, int64_t columns) {
    Dims sizes = batch_sizes_of(solution);
    sizes.append({rows, columns});
    return sizes;
  };
  // The solution takes the place of the right side, and may be longer. A column that is not finite is left out of it.
  const Tensor is_finite = b.isfinite().all(-2, true);
  const Tensor sides = a.new_zeros(with_sides(std::max<int64_t>(b.size(-1), 1), std::max(a.size(-2), a.size(-1)))).mT();
  sides.narrow(-2, 0, b.size(-2)).narrow(-1, 0, b.size(-1)).copy_(b).masked_fill_(~is_finite, 0);
  visit_matrices(a, [&]<class T> {
    const Batch<T> left(working_copy(a.expand(with_sides(a.size(-2), a.size(-1)))));
    const Batch<T> x(sides);
    const int m = left.rows();
    const int n = left.columns();
    const auto limit = static_cast<RealOf<T>>(rcond);
    left.for_each([&, gels = WICK_LAPACK(T, gels, gels), gelsy = WICK_LAPACK(T, gelsy, gelsy),
                   gelsd = WICK_LAPACK(T, gelsd, gelsd), found = ranks.data_ptr<int64_t>(),
                   values = singular_values.data_ptr<RealOf<T>>()](int64_t i) {
      int rank = std::min(m, n);
      if (method == ops::LeastSquares::Qr) {
        require(gels(LAPACK_COL_MAJOR, 'N', m, n, x.columns(), left[i], m, x[i], x.rows()) == 0,
                R"(the matrix lacks full rank, which the driver "gels" needs; use "gelsy")");
      } else if (method == ops::LeastSquares::PivotedQr) {
        require_converged(gelsy(LAPACK_COL_MAJOR, m, n, x.columns(), left[i], m, x[i], x.rows(),
                                std::vector<int>(n).data(), limit, &rank));
      } else {
        require_converged(gelsd(LAPACK_COL_MAJOR, m, n, x.columns(), left[i], m, x[i], x.rows(),
                                values + (i * std::min(m, n)), limit, &rank));
      }
      found[i] = rank;
    });
  });
  solution.data()
      .copy_(sides.narrow(-2, 0, a.size(-1)).narrow(-1, 0, b.size(-1)))
      .masked_fill_(~is_finite, std::numeric_limits<double>::quiet_NaN());
}

}  // namespace
}  // namespace lapack

void register_solver_kernels() {
  lapack::set_kernel<lapack::solve_triangular_kernel>(ops::solve_triangular);
  lapack::set_kernel<lapack::solve_kernel>(ops::solve);
  lapack::set_kernel<lapack::least_squares_kernel>(ops::least_squares);
}

}  // namespace wick::cpu
