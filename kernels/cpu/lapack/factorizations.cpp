#include "kernels/cpu/lapack/library.h"

#include "kernels/composed/determinant.h"
#include "kernels/cpu/lapack/small.h"

#include <numeric>

// The routines that end in `_work` leave out LAPACKE's refusal of NaN, which spreads through them as it does in
// PyTorch.

namespace wick::cpu {
namespace lapack {
namespace {

void lu_kernel(const Tensor& packed, const Tensor& pivots, const Tensor& info, const Tensor& self) {
  visit_matrices(self, [&]<class T> {
    const Batch<T> a(packed.data().copy_(self));
    a.for_each([&, getrf = WICK_LAPACK(T, getrf_work, getrf_work), rows = pivots.data_ptr<int>(),
                codes = info.data_ptr<int>()](int64_t i) {
      int* const exchanges = rows + (i * std::min(a.rows(), a.columns()));
      codes[i] = a.rows() == a.columns() && a.rows() <= small::kLargestSide
                     ? small::getrf(a.rows(), a[i], exchanges)
                     : getrf(LAPACK_COL_MAJOR, a.rows(), a.columns(), a[i], a.leading(), exchanges);
    });
  });
}

/// The determinant of a tiny row-major matrix, which is factored as `lu_kernel` would factor it.
template <class T>
T small_determinant(int n, const T* matrix) {
  std::array<T, size_t{small::kLargestSide} * small::kLargestSide> columns;
  std::array<int, small::kLargestSide> pivots;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) columns[(j * n) + i] = matrix[(i * n) + j];
  }
  small::getrf(n, columns.data(), pivots.data());
  double product = 1;
  for (int i = 0; i < n; ++i) product *= columns[(i * n) + i] * (1 - (2 * static_cast<T>(pivots[i] != i + 1)));
  return static_cast<T>(product);
}

void determinant_kernel(const Tensor& out, const Tensor& self) {
  if (self.size(-1) > small::kLargestSide || self.numel() == 0 || self.is_complex())
    return determinant_by_lu(out, self);
  visit_among<DtypeSet{kFloat, kDouble}>(self.scalar_type(), [&]<class T> {
    const Batch<T> rows(self.mT());
    rows.for_each(
        [&rows, results = out.data_ptr<T>()](int64_t i) { results[i] = small_determinant(rows.rows(), rows[i]); });
  });
}

void row_order_kernel(const Tensor& out, const Tensor& pivots, int64_t rows) {
  const Tensor dense = pivots.contiguous();
  const int* pivot = dense.data_ptr<int>();
  for (int64_t *order = out.data_ptr<int64_t>(), *end = order + out.numel(); order < end; order += rows) {
    std::iota(order, order + rows, 0);
    for (int64_t row = 0; row < pivots.size(-1); ++row, ++pivot) {
      require(*pivot >= 1 && *pivot <= rows, "a pivot is {} but must be from 1 to {}; pass those of linalg_lu_factor",
              *pivot, rows);
      std::swap(order[row], order[*pivot - 1]);
    }
  }
}

void cholesky_kernel(const Tensor& lower, const Tensor& info, const Tensor& self) {
  visit_matrices(self, [&]<class T> {
    const Batch<T> a(lower.data().copy_(self));
    a.for_each([&, potrf = WICK_LAPACK(T, potrf_work, potrf_work), codes = info.data_ptr<int>()](int64_t i) {
      T* const matrix = a[i];
      const int64_t n = a.rows();
      codes[i] = n <= small::kLargestSide ? small::potrf(a.rows(), matrix)
                                          : potrf(LAPACK_COL_MAJOR, 'L', a.rows(), matrix, a.leading());
      for (int64_t column = 0; column < n; ++column) {
        std::fill_n(matrix + (column * n), column, T());
        // Not every LAPACK counts a NaN as a fault.
        if (codes[i] == 0 && std::isnan(std::real(matrix[column * (n + 1)]))) codes[i] = static_cast<int>(column + 1);
      }
    });
  });
}

/// Calls `routine(work, size)` once to learn how much workspace it wants, and then with that.
template <class T, class Routine>
void with_workspace(const Routine& routine) {
  T wanted;
  routine(&wanted, -1);
  const int size = static_cast<int>(std::real(wanted)) + 1;
  require_converged(routine(Scratch<T>(size).data(), size));
}

void reflectors_kernel(const Tensor& packed, const Tensor& tau, const Tensor& self) {
  if (tau.numel() == 0) return;
  visit_matrices(self, [&]<class T> {
    const Batch<T> a(packed.data().copy_(self));
    a.for_each([&, geqrf = WICK_LAPACK(T, geqrf_work, geqrf_work), factors = tau.data_ptr<T>()](int64_t i) {
      with_workspace<T>([&](T* work, int size) {
        return geqrf(LAPACK_COL_MAJOR, a.rows(), a.columns(), a[i], a.leading(), factors + (i * tau.size(-1)), work,
                     size);
      });
    });
  });
}

void qr_kernel(const Tensor& q, const Tensor& r, const Tensor& self, int64_t /*columns*/) {
  const auto [packed, tau] = ops::reflectors(self);
  r.data().copy_(packed.narrow(-2, 0, r.size(-2))).triu_();
  if (q.numel() == 0) return;
  const auto count = static_cast<int>(tau.size(-1));
  q.data().narrow(-1, 0, count).copy_(packed.narrow(-1, 0, count));
  visit_matrices(self, [&, &all_factors = tau]<class T> {
    const Batch<T> a(q);
    a.for_each(
        [&, orgqr = WICK_LAPACK(T, orgqr_work, ungqr_work), factors = all_factors.template data_ptr<T>()](int64_t i) {
          with_workspace<T>([&](T* work, int size) {
            return orgqr(LAPACK_COL_MAJOR, a.rows(), a.columns(), count, a[i], a.leading(), factors + (i * count), work,
                         size);
          });
        });
  });
}

void svd_kernel(const Tensor& u, const Tensor& s, const Tensor& vh, const Tensor& self, bool has_vectors,
                bool is_full) {
  if (s.numel() == 0) {
    for (const Tensor& vectors : {u, vh}) vectors.data().zero_().diagonal(0, -2, -1).fill_(1);
    return;
  }
  require_finite(self);
  visit_matrices(self, [&]<class T> {
    const Batch<T> a(working_copy(self));
    const Batch<T> left(u);
    const Batch<T> right(vh);
    a.for_each([&, gesdd = WICK_LAPACK(T, gesdd, gesdd), values = s.data_ptr<RealOf<T>>()](int64_t i) {
      require_converged(gesdd(LAPACK_COL_MAJOR,
                              !has_vectors ? 'N'
                              : is_full    ? 'A'
                                           : 'S',
                              a.rows(), a.columns(), a[i], a.leading(), values + (i * s.size(-1)), left[i],
                              left.leading(), right[i], right.leading()));
    });
  });
}

void eigh_kernel(const Tensor& values, const Tensor& vectors, const Tensor& self, bool has_vectors) {
  const Tensor lower = (has_vectors ? vectors.data().copy_(self) : working_copy(self)).tril_();
  require_finite(lower);
  visit_matrices(self, [&]<class T> {
    const Batch<T> a(lower);
    a.for_each([&, syevd = WICK_LAPACK(T, syevd, heevd), found = values.data_ptr<RealOf<T>>()](int64_t i) {
      require_converged(
          syevd(LAPACK_COL_MAJOR, has_vectors ? 'V' : 'N', 'L', a.rows(), a[i], a.leading(), found + (i * a.rows())));
    });
  });
}

/// A real matrix's conjugate eigenvectors come as two real columns: their common real part, and the first's imaginary
/// part.
template <class T>
void join_eigenvectors(std::complex<T>* vectors, const T* columns, const T* imaginary, int64_t n) {
  for (int64_t j = 0; j < n; ++j) {
    const T* const parts = columns + ((imaginary[j] < 0 ? j - 1 : j) * n);
    for (int64_t row = 0; row < n; ++row)
      vectors[(j * n) + row] = {parts[row], imaginary[j] == 0  ? 0
                                            : imaginary[j] < 0 ? -parts[n + row]
                                                               : parts[n + row]};
  }
}

void eig_kernel(const Tensor& values, const Tensor& vectors, const Tensor& self, bool has_vectors) {
  require_finite(self);
  visit_matrices(self, [&]<class T> {
    using Complex = std::complex<RealOf<T>>;
    const Batch<T> a(working_copy(self));
    const Batch<Complex> right(vectors);
    const int n = a.rows();
    const char job = has_vectors ? 'V' : 'N';
    a.for_each([&, geev = WICK_LAPACK(T, geev, geev), found = values.data_ptr<Complex>()](int64_t i) {
      if constexpr (kIsComplex<T>) {
        require_converged(geev(LAPACK_COL_MAJOR, 'N', job, n, a[i], n, found + (i * n), nullptr, 1, right[i], n));
      } else {
        const Scratch<T> parts(int64_t{n} * (2 + right.columns()));
        T* const imaginary = parts.data() + n;
        require_converged(
            geev(LAPACK_COL_MAJOR, 'N', job, n, a[i], n, parts.data(), imaginary, nullptr, 1, imaginary + n, n));
        for (int j = 0; j < n; ++j) found[(i * n) + j] = {parts[j], imaginary[j]};
        if (has_vectors) join_eigenvectors(right[i], imaginary + n, imaginary, n);
      }
    });
  });
}

}  // namespace
}  // namespace lapack

void register_factorization_kernels() {
  lapack::set_kernel<lapack::lu_kernel>(ops::lu);
  ops::determinant.set_kernel(kCPU, lapack::determinant_kernel);
  lapack::set_kernel<lapack::row_order_kernel>(ops::row_order);
  lapack::set_kernel<lapack::cholesky_kernel>(ops::cholesky);
  lapack::set_kernel<lapack::reflectors_kernel>(ops::reflectors);
  lapack::set_kernel<lapack::qr_kernel>(ops::qr);
  lapack::set_kernel<lapack::svd_kernel>(ops::svd);
  lapack::set_kernel<lapack::eigh_kernel>(ops::eigh);
  lapack::set_kernel<lapack::eig_kernel>(ops::eig);
}

}  // namespace wick::cpu
