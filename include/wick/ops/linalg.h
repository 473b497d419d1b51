#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Solvers and functions of matrices",
            "They take batches of matrices of float32, float64 or a complex dtype, which broadcast. With `left` false, "
            "a solver finds the X in X A = B.");

WICK_DOC(
    "The pseudoinverse. A singular value counts as 0 up to `atol`, or `rtol` times the largest. By default `rtol` is "
    "epsilon times the longer side.");
WICK_FUNCTION(linalg_pinv, ".atol_rtol_tensor",
              (const Tensor& self, const optional<Tensor>& atol = nullopt, const optional<Tensor>& rtol = nullopt,
               bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_pinv_out, ".atol_rtol_tensor_out",
              (Tensor& out, const Tensor& self, const optional<Tensor>& atol = nullopt,
               const optional<Tensor>& rtol = nullopt, bool hermitian = false) -> Tensor&);
WICK_FUNCTION(linalg_pinv, ".atol_rtol_float",
              (const Tensor& self, optional<double> atol WICK_DEFAULT(nullopt), optional<double> rtol = nullopt,
               bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_pinv_out, ".atol_rtol_float_out",
              (Tensor& out, const Tensor& self, optional<double> atol WICK_DEFAULT(nullopt),
               optional<double> rtol = nullopt, bool hermitian = false) -> Tensor&);
WICK_FUNCTION(linalg_pinv, "", (const Tensor& self, double rcond, bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_pinv_out, ".out",
              (Tensor& out, const Tensor& self, double rcond, bool hermitian = false) -> Tensor&);
WICK_FUNCTION(linalg_pinv, ".rcond_tensor",
              (const Tensor& self, const Tensor& rcond, bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_pinv_out, ".out_rcond_tensor",
              (Tensor& out, const Tensor& self, const Tensor& rcond, bool hermitian = false) -> Tensor&);

WICK_DOC("`linalg_pinv`.");
WICK_FUNCTION(pinverse, "", (const Tensor& self, double rcond = 1e-15) -> Tensor);

WICK_DOC("The number of singular values that `linalg_pinv` would keep.");
WICK_FUNCTION(linalg_matrix_rank, ".atol_rtol_tensor",
              (const Tensor& input, const optional<Tensor>& atol = nullopt, const optional<Tensor>& rtol = nullopt,
               bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_matrix_rank_out, ".atol_rtol_tensor_out",
              (Tensor& out, const Tensor& input, const optional<Tensor>& atol = nullopt,
               const optional<Tensor>& rtol = nullopt, bool hermitian = false) -> Tensor&);
WICK_FUNCTION(linalg_matrix_rank, ".atol_rtol_float",
              (const Tensor& self, optional<double> atol WICK_DEFAULT(nullopt), optional<double> rtol = nullopt,
               bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_matrix_rank_out, ".atol_rtol_float_out",
              (Tensor& out, const Tensor& self, optional<double> atol WICK_DEFAULT(nullopt),
               optional<double> rtol = nullopt, bool hermitian = false) -> Tensor&);
WICK_FUNCTION(linalg_matrix_rank, "", (const Tensor& self, double tol, bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_matrix_rank_out, ".out",
              (Tensor& out, const Tensor& self, double tol, bool hermitian = false) -> Tensor&);
WICK_FUNCTION(linalg_matrix_rank, ".tol_tensor",
              (const Tensor& input, const Tensor& tol, bool hermitian = false) -> Tensor);
WICK_FUNCTION(linalg_matrix_rank_out, ".out_tol_tensor",
              (Tensor& out, const Tensor& input, const Tensor& tol, bool hermitian = false) -> Tensor&);

WICK_DOC("The condition number in a norm of `linalg_matrix_norm`, by default the 2-norm.");
WICK_FUNCTION(linalg_cond, "", (const Tensor& self, const optional<Scalar>& p = nullopt) -> Tensor);
WICK_FUNCTION(linalg_cond_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& p = nullopt) -> Tensor&);
WICK_FUNCTION(linalg_cond, ".p_str", (const Tensor& self, std::string_view p) -> Tensor);
WICK_FUNCTION(linalg_cond_out, ".p_str_out", (Tensor& out, const Tensor& self, std::string_view p) -> Tensor&);

WICK_DOC("The X with A X = B, where B holds matrices or vectors, and LAPACK's `info`.");
WICK_FUNCTION(linalg_solve_ex, "",
              (const Tensor& A, const Tensor& B, bool left = true, bool check_errors = false)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_solve_ex_out, ".out",
              (Tensor& result, Tensor& info, const Tensor& A, const Tensor& B, bool left = true,
               bool check_errors = false) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("`linalg_solve_ex` that throws for a singular matrix.");
WICK_FUNCTION(linalg_solve, "", (const Tensor& A, const Tensor& B, bool left = true) -> Tensor);
WICK_FUNCTION(linalg_solve_out, ".out", (Tensor& out, const Tensor& A, const Tensor& B, bool left = true) -> Tensor&);

WICK_DOC("The inverse, and LAPACK's `info`.");
WICK_FUNCTION(linalg_inv_ex, "", (const Tensor& A, bool check_errors = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_inv_ex_out, ".inverse",
              (Tensor& inverse, Tensor& info, const Tensor& A, bool check_errors = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The inverse. It throws for a singular matrix.");
WICK_FUNCTION(linalg_inv, "", (const Tensor& A) -> Tensor);
WICK_FUNCTION(linalg_inv_out, ".out", (Tensor& out, const Tensor& A) -> Tensor&);

WICK_DOC("`linalg_inv`.");
WICK_FUNCTION(inverse, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(inverse_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("`linalg_solve` that reads one triangle of the matrix. A zero on its diagonal gives infinities or NaN.");
WICK_FUNCTION(linalg_solve_triangular, "",
              (const Tensor& self, const Tensor& B, bool upper, bool left = true, bool unitriangular = false)
                  -> Tensor);
WICK_FUNCTION(linalg_solve_triangular_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& B, bool upper, bool left = true,
               bool unitriangular = false) -> Tensor&);

WICK_DOC("`linalg_solve_triangular` with B first, and a copy of A.");
WICK_FUNCTION(triangular_solve, "",
              (const Tensor& self, const Tensor& A, bool upper = true, bool transpose = false,
               bool unitriangular = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(triangular_solve_out, ".X",
              (Tensor& X, Tensor& M, const Tensor& self, const Tensor& A, bool upper = true, bool transpose = false,
               bool unitriangular = false) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("`linalg_solve` for A or its adjoint, from what `linalg_lu_factor` gave.");
WICK_FUNCTION(linalg_lu_solve, "",
              (const Tensor& LU, const Tensor& pivots, const Tensor& B, bool left = true, bool adjoint = false)
                  -> Tensor);
WICK_FUNCTION(linalg_lu_solve_out, ".out",
              (Tensor& out, const Tensor& LU, const Tensor& pivots, const Tensor& B, bool left = true,
               bool adjoint = false) -> Tensor&);

WICK_DOC("`linalg_lu_solve` with B first.");
WICK_FUNCTION(lu_solve, "", (const Tensor& self, const Tensor& LU_data, const Tensor& LU_pivots) -> Tensor);
WICK_FUNCTION(lu_solve_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& LU_data, const Tensor& LU_pivots) -> Tensor&);

WICK_DOC("Solves A X = self, from the Cholesky factor of A.");
WICK_FUNCTION(cholesky_solve, "", (const Tensor& self, const Tensor& input2, bool upper = false) -> Tensor);
WICK_FUNCTION(cholesky_solve_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& input2, bool upper = false) -> Tensor&);

WICK_DOC("The inverse of A, from its Cholesky factor.");
WICK_FUNCTION(cholesky_inverse, "", (const Tensor& self, bool upper = false) -> Tensor);
WICK_FUNCTION(cholesky_inverse_out, ".out", (Tensor& out, const Tensor& self, bool upper = false) -> Tensor&);

WICK_DOC(
    "The shortest X that minimises |A X - B|, the squared residuals, the rank and the singular values. The default "
    "driver \"gelsy\" gives only X and the rank, \"gels\" needs full rank and gives X and the residuals, and \"gelsd\" "
    "and \"gelss\" give all. Residuals are empty unless A is tall and of full rank.");
WICK_FUNCTION(linalg_lstsq, "",
              (const Tensor& self, const Tensor& b, optional<double> rcond = nullopt,
               optional<std::string_view> driver = nullopt)
                  ->std::tuple<Tensor, Tensor, Tensor, Tensor>);
WICK_FUNCTION(linalg_lstsq_out, ".out",
              (Tensor & solution, Tensor& residuals, Tensor& rank, Tensor& singular_values, const Tensor& self,
               const Tensor& b, optional<double> rcond = nullopt, optional<std::string_view> driver = nullopt)
                  ->std::tuple<Tensor&, Tensor&, Tensor&, Tensor&>);

WICK_DOC("The inverse under `tensordot` over the first `ind` dimensions.");
WICK_FUNCTION(linalg_tensorinv, "", (const Tensor& self, int64_t ind = 2) -> Tensor);
WICK_FUNCTION(linalg_tensorinv_out, ".out", (Tensor& out, const Tensor& self, int64_t ind = 2) -> Tensor&);

WICK_DOC("The X whose `tensordot` with `self` is `other`. The `dims` of `self` are first moved to the end.");
WICK_FUNCTION(linalg_tensorsolve, "",
              (const Tensor& self, const Tensor& other, OptionalIntArrayRef dims = nullopt) -> Tensor);
WICK_FUNCTION(linalg_tensorsolve_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, OptionalIntArrayRef dims = nullopt) -> Tensor&);

WICK_DOC("The determinant.");
WICK_FUNCTION(linalg_det, "", (const Tensor& A) -> Tensor);
WICK_FUNCTION(linalg_det_out, ".out", (Tensor& out, const Tensor& A) -> Tensor&);

WICK_DOC("`linalg_det`.");
WICK_FUNCTION(det, "", (const Tensor& self) -> Tensor);

WICK_DOC("The sign of the determinant, and the logarithm of its absolute value.");
WICK_FUNCTION(linalg_slogdet, "", (const Tensor& A) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(linalg_slogdet_out, ".out",
              (Tensor& sign, Tensor& logabsdet, const Tensor& A) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("`linalg_slogdet`.");
WICK_FUNCTION(slogdet, "", (const Tensor& self) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(slogdet_out, ".out",
              (Tensor& sign, Tensor& logabsdet, const Tensor& self) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The logarithm of the determinant, which is NaN for a negative one.");
WICK_FUNCTION(logdet, "", (const Tensor& self) -> Tensor);

WICK_DOC("The matrix multiplied by itself. A negative power is one of the inverse.");
WICK_FUNCTION(linalg_matrix_power, "", (const Tensor& self, int64_t n) -> Tensor);
WICK_FUNCTION(linalg_matrix_power_out, ".out", (Tensor& out, const Tensor& self, int64_t n) -> Tensor&);

WICK_DOC("`linalg_matrix_power`.");
WICK_FUNCTION(matrix_power, "", (const Tensor& self, int64_t n) -> Tensor);
WICK_FUNCTION(matrix_power_out, ".out", (Tensor& out, const Tensor& self, int64_t n) -> Tensor&);

WICK_DOC("The exponential, by scaling and squaring. A matrix that is not finite gives NaN.");
WICK_FUNCTION(linalg_matrix_exp, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(linalg_matrix_exp_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("`linalg_matrix_exp`.");
WICK_FUNCTION(matrix_exp, "", (const Tensor& self) -> Tensor);

}  // namespace wick

namespace wick::ops {

/// A^-1 B, for one triangle of A. With `unit`, its diagonal counts as ones.
WICK_PRIMITIVE(solve_triangular, Op<Tensor(const Tensor& a, const Tensor& b, bool upper, bool unit)>);

/// A^-1 B or A^-H B, from what `lu` gave for A. `a` itself only receives the gradient.
WICK_PRIMITIVE(solve,
               Op<Tensor(const Tensor& a, const Tensor& packed, const Tensor& pivots, const Tensor& b, bool adjoint)>);

/// These are computed from `lu`. The second gives the sign, and the logarithm of the absolute value.
WICK_PRIMITIVE(determinant, Op<Tensor(const Tensor& self)>);
WICK_PRIMITIVE(log_determinant, Op<std::tuple<Tensor, Tensor>(const Tensor& self)>);

/// A copy of `value`, with the derivative of the pseudoinverse of `self`.
WICK_PRIMITIVE(pseudoinverse, Op<Tensor(const Tensor& self, const Tensor& value)>);

/// By QR, which needs full rank; by QR with exchanges of columns; or by the SVD.
enum class LeastSquares : int8_t { Qr, PivotedQr, Svd };

/// The shortest X that minimises |A X - B|, the int64 ranks, and the singular values, which are 0 unless the method
/// finds them.
WICK_PRIMITIVE(
    least_squares,
    Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor& a, const Tensor& b, double rcond, LeastSquares method)>);

}  // namespace wick::ops
