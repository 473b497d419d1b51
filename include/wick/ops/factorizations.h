#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Factorizations",
            "They take batches of matrices of float32, float64 or a complex dtype, and give column-major matrices. An "
            "`_ex` function also gives LAPACK's `info`, and throws for it only with `check_errors`.");

WICK_DOC("A = P L U, as L and U in one matrix and the row exchanges.");
WICK_FUNCTION(linalg_lu_factor_ex, "",
              (const Tensor& A, bool pivot = true, bool check_errors = false) -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(linalg_lu_factor_ex_out, ".out",
              (Tensor& LU, Tensor& pivots, Tensor& info, const Tensor& A, bool pivot = true, bool check_errors = false)
                  -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("`linalg_lu_factor_ex` that throws for a singular matrix.");
WICK_FUNCTION(linalg_lu_factor, "", (const Tensor& A, bool pivot = true) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_lu_factor_out, ".out",
              (Tensor& LU, Tensor& pivots, const Tensor& A, bool pivot = true) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("P, L and U from what `linalg_lu_factor` gives. Those that are not asked for are empty.");
WICK_FUNCTION(lu_unpack, "",
              (const Tensor& LU_data, const Tensor& LU_pivots, bool unpack_data = true, bool unpack_pivots = true)
                  -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(lu_unpack_out, ".out",
              (Tensor& P, Tensor& L, Tensor& U, const Tensor& LU_data, const Tensor& LU_pivots, bool unpack_data = true,
               bool unpack_pivots = true) -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("P, L and U.");
WICK_FUNCTION(linalg_lu, "", (const Tensor& A, bool pivot = true) -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(linalg_lu_out, ".out",
              (Tensor& P, Tensor& L, Tensor& U, const Tensor& A, bool pivot = true)
                  -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("The lower L with A = L L^H, or its adjoint. It reads only that triangle of A.");
WICK_FUNCTION(linalg_cholesky_ex, "",
              (const Tensor& self, bool upper = false, bool check_errors = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_cholesky_ex_out, ".L",
              (Tensor& L, Tensor& info, const Tensor& self, bool upper = false, bool check_errors = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("`linalg_cholesky_ex` that throws unless the matrix is positive definite.");
WICK_FUNCTION(linalg_cholesky, "", (const Tensor& self, bool upper = false) -> Tensor);
WICK_FUNCTION(linalg_cholesky_out, ".out", (Tensor& out, const Tensor& self, bool upper = false) -> Tensor&);

WICK_DOC("A = Q R with orthonormal columns in Q. The mode \"complete\" makes Q square, and \"r\" leaves it empty.");
WICK_FUNCTION(linalg_qr, "", (const Tensor& A, std::string_view mode = "reduced") -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_qr_out, ".out",
              (Tensor& Q, Tensor& R, const Tensor& A, std::string_view mode = "reduced")
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("R and the Householder vectors of Q in one matrix, and their factors tau. It has no derivative.");
WICK_FUNCTION(geqrf, "", (const Tensor& self) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(geqrf_out, ".a", (Tensor& a, Tensor& tau, const Tensor& self) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The first columns of Q, from what `geqrf` gives.");
WICK_FUNCTION(linalg_householder_product, "", (const Tensor& input, const Tensor& tau) -> Tensor);
WICK_FUNCTION(linalg_householder_product_out, ".out", (Tensor& out, const Tensor& input, const Tensor& tau) -> Tensor&);

WICK_DOC("`linalg_householder_product`.");
WICK_FUNCTION(orgqr, "", (const Tensor& self, const Tensor& input2) -> Tensor);
WICK_FUNCTION(orgqr_out, ".out", (Tensor& out, const Tensor& self, const Tensor& input2) -> Tensor&);

WICK_DOC("Multiplies `input3` by that Q or its adjoint, from the left or from the right.");
WICK_FUNCTION(ormqr, "",
              (const Tensor& self, const Tensor& input2, const Tensor& input3, bool left = true, bool transpose = false)
                  -> Tensor);
WICK_FUNCTION(ormqr_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& input2, const Tensor& input3, bool left = true,
               bool transpose = false) -> Tensor&);

WICK_DOC("U, S and V^H with A = U diag(S) V^H and falling S. `full_matrices` makes U and V square.");
WICK_FUNCTION(linalg_svd, "",
              (const Tensor& A, bool full_matrices = true, optional<std::string_view> driver = nullopt)
                  -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(linalg_svd_out, ".U",
              (Tensor& U, Tensor& S, Tensor& Vh, const Tensor& A, bool full_matrices = true,
               optional<std::string_view> driver = nullopt) -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("The singular values alone.");
WICK_FUNCTION(linalg_svdvals, "", (const Tensor& A, optional<std::string_view> driver = nullopt) -> Tensor);
WICK_FUNCTION(linalg_svdvals_out, ".out",
              (Tensor& out, const Tensor& A, optional<std::string_view> driver = nullopt) -> Tensor&);

WICK_DOC("`linalg_svd` that gives V and not V^H. Without `compute_uv`, U and V are zeros.");
WICK_FUNCTION(svd, "",
              (const Tensor& self, bool some = true, bool compute_uv = true) -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(svd_out, ".U",
              (Tensor& U, Tensor& S, Tensor& V, const Tensor& self, bool some = true, bool compute_uv = true)
                  -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("The rising eigenvalues and the eigenvectors of Hermitian matrices, from their lower or upper triangles.");
WICK_FUNCTION(linalg_eigh, "", (const Tensor& self, std::string_view UPLO = "L") -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_eigh_out, ".eigvals",
              (Tensor& eigvals, Tensor& eigvecs, const Tensor& self, std::string_view UPLO = "L")
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("Those eigenvalues alone.");
WICK_FUNCTION(linalg_eigvalsh, "", (const Tensor& self, std::string_view UPLO = "L") -> Tensor);
WICK_FUNCTION(linalg_eigvalsh_out, ".out", (Tensor& out, const Tensor& self, std::string_view UPLO = "L") -> Tensor&);

WICK_DOC("The complex eigenvalues and eigenvectors of square matrices.");
WICK_FUNCTION(linalg_eig, "", (const Tensor& self) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_eig_out, ".out",
              (Tensor& eigenvalues, Tensor& eigenvectors, const Tensor& self) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("Those eigenvalues alone.");
WICK_FUNCTION(linalg_eigvals, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(linalg_eigvals_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

}  // namespace wick

namespace wick::ops {

// These run on LAPACK. An `info` is int32, and 0 for a matrix without a fault.

using TwoResults = std::tuple<Tensor, Tensor>;
using ThreeResults = std::tuple<Tensor, Tensor, Tensor>;

/// L and U in one matrix, the int32 rows, counted from 1, that were exchanged, and `info`.
WICK_PRIMITIVE(lu, Op<ThreeResults(const Tensor& self)>);

/// The int64 rows of the input that those exchanges bring to each row of L U.
WICK_PRIMITIVE(row_order, Op<Tensor(const Tensor& pivots, int64_t rows)>);

/// The lower factor, from the lower triangle, and `info`.
WICK_PRIMITIVE(cholesky, Op<TwoResults(const Tensor& self)>);

/// `geqrf`.
WICK_PRIMITIVE(reflectors, Op<TwoResults(const Tensor& self)>);

/// Q with that many columns, from 0 to all, and R with as many rows, but at least min(m, n).
WICK_PRIMITIVE(qr, Op<TwoResults(const Tensor& self, int64_t columns)>);

/// U, S and V^H. Without `has_vectors`, U and V^H are empty.
WICK_PRIMITIVE(svd, Op<ThreeResults(const Tensor& self, bool has_vectors, bool is_full)>);

/// The rising eigenvalues of a Hermitian matrix, from its lower triangle, and the eigenvectors.
WICK_PRIMITIVE(eigh, Op<TwoResults(const Tensor& self, bool has_vectors)>);

/// The complex eigenvalues and eigenvectors.
WICK_PRIMITIVE(eig, Op<TwoResults(const Tensor& self, bool has_vectors)>);

}  // namespace wick::ops
