// The factorizations into triangular and orthogonal matrices.

#include "src/ops/linalg/matrices.h"

namespace wick {
using namespace matrices;
namespace {

std::array<TensorSpec, 3> lu_rule(const Tensor& self) {
  require_matrices("A", self);
  return {column_major_like(self, self.size(-2), self.size(-1)),
          TensorSpec::dense(leading_sizes(self, -2, smaller_side(self)), kInt),
          TensorSpec::dense(batch_of(self), kInt)};
}

TensorSpec row_order_rule(const Tensor& pivots, int64_t rows) {
  require_dtype("pivots", pivots, kInt);
  require(pivots.dim() > 0 && pivots.size(-1) <= rows, "pivots {} do not fit {} rows; pass those of linalg_lu_factor",
          pivots.sizes(), rows);
  return TensorSpec::dense(leading_sizes(pivots, -1, rows), kLong);
}

std::array<TensorSpec, 2> cholesky_rule(const Tensor& self) {
  require_square("A", self);
  return {column_major_like(self, self.size(-1), self.size(-1)), TensorSpec::dense(batch_of(self), kInt)};
}

std::array<TensorSpec, 2> reflectors_rule(const Tensor& self) {
  const std::array<TensorSpec, 3> like_lu = lu_rule(self);
  return {like_lu[0], like_lu[1].dense_like(self.scalar_type())};
}

std::array<TensorSpec, 2> qr_rule(const Tensor& self, int64_t columns) {
  require_matrices("A", self);
  require(columns == 0 || columns == smaller_side(self) || columns == self.size(-2),
          "Q cannot have {} columns for sizes {}", columns, self.sizes());
  return {column_major_like(self, self.size(-2), columns),
          column_major_like(self, std::max(columns, smaller_side(self)), self.size(-1))};
}

Tensor unit_lower(const Tensor& packed) {
  return packed.narrow(-1, 0, smaller_side(packed)).tril(-1) +
         eye(packed.size(-2), smaller_side(packed), packed.options());
}

/// The rows or the columns beyond the leading square follow from that square by one triangular solve.
Tensor lu_gradient(const Tensor& grad, const Tensor& packed, const Tensor& pivots) {
  const int64_t k = smaller_side(packed);
  const auto block = [k](const Tensor& all, bool is_below, bool is_right) {
    return all.slice(-2, is_below ? k : 0, is_below ? INT64_MAX : k)
        .slice(-1, is_right ? k : 0, is_right ? INT64_MAX : k);
  };
  const Tensor square = block(packed, false, false);
  const Tensor adjoint = square.mH();
  const Tensor of_right = divide_left(adjoint, block(grad, false, true), true, true);
  const Tensor of_below = divide_right(block(grad, true, false), adjoint, false);
  const Tensor of_lower = (block(grad, false, false) - matmul(of_right, block(packed, false, true).mH())).tril(-1);
  const Tensor of_upper = (block(grad, false, false) - matmul(block(packed, true, false).mH(), of_below)).triu();
  const Tensor middle =
      matmul(unit_lower(square).mH(), of_lower).tril(-1) + matmul(of_upper, square.triu().mH()).triu();
  const Tensor of_square = divide_right(divide_left(adjoint, middle, true, true), adjoint, false);
  const Tensor permuted = packed.size(-2) > k ? cat({of_square, of_below}, -2) : cat({of_square, of_right}, -1);
  return rows_in_order(permuted, ops::row_order(pivots, packed.size(-2)).argsort(-1));
}

/// The Hermitian matrix that has the lower triangle of `x`.
Tensor mirrored(const Tensor& x) { return x.tril(-1) + x.tril(-1).mH() + diag_embed(real(diagonals(x))); }

Tensor cholesky_gradient(const Tensor& grad, const Tensor& lower) {
  return divide_right(divide_left(lower.mH(), mirrored(matmul(lower.mH(), grad)) / 2, true), lower, false);
}

Tensor qr_gradient(const Tensor& of_q, const Tensor& of_r, const Tensor& q, const Tensor& r) {
  const int64_t k = q.size(-1);
  require(k == smaller_side(r) && k == r.size(-2),
          R"(only the mode "reduced" has a derivative for these sizes; use it)");
  if (r.size(-1) > k) {
    // The further columns of R are Q^H times those of A.
    const Tensor of_rest = matmul(q, of_r.slice(-1, k));
    const Tensor more = matmul(matmul(q, r.slice(-1, k)), of_r.slice(-1, k).mH());
    return cat({qr_gradient(of_q + more, of_r.narrow(-1, 0, k), q, r.narrow(-1, 0, k)), of_rest}, -1);
  }
  return divide_right(of_q + matmul(q, mirrored(matmul(r, of_r.mH()) - matmul(of_q.mH(), q))), r.mH(), false);
}

/// The product of the reflections I - tau v v^H is I - V T V^H for a triangular T. This applies it, or its adjoint.
Tensor reflected(const Tensor& packed, const Tensor& tau, const Tensor& other, bool adjoint) {
  require_matrices("the input", packed);
  require(tau.dim() == packed.dim() - 1 && leading_sizes(tau, -1) == batch_of(packed) &&
              tau.size(-1) <= smaller_side(packed),
          "tau {} does not fit the reflectors {}; pass what geqrf gave", tau.sizes(), packed.sizes());
  const Tensor vectors = unit_lower(packed.narrow(-1, 0, tau.size(-1)));
  const Tensor scales = tau.unsqueeze(-1);
  const Tensor coupling = scales * matmul(vectors.mH(), vectors);
  const Tensor parts = matmul(vectors.mH(), other);
  return other - matmul(vectors, adjoint ? scales.conj() * divide_left(coupling.mH(), parts, false, true)
                                         : divide_left(coupling, scales * parts, true, true));
}

}  // namespace

constinit decltype(ops::lu) ops::lu{
    "lu(self) -> packed, pivots, info", lu_rule, Tags::HandlesComplex,
    gradient("self", "grad, packed, pivots", [](const Tensor& grad, const Tensor& packed, const Tensor& pivots) {
      return lu_gradient(grad, packed, pivots);
    })};

constinit decltype(ops::row_order) ops::row_order{"row_order(pivots, rows)", row_order_rule, Tags::ChecksElements,
                                                  kNotDifferentiable};

constinit decltype(ops::cholesky) ops::cholesky{
    "cholesky(self) -> lower, info", cholesky_rule, Tags::HandlesComplex,
    gradient("self", "grad, lower",
             [](const Tensor& grad, const Tensor& lower) { return cholesky_gradient(grad, lower); })};

constinit decltype(ops::reflectors) ops::reflectors{"reflectors(self) -> packed, tau", reflectors_rule,
                                                    Tags::HandlesComplex, kNoDerivative};

constinit decltype(ops::qr) ops::qr{"qr(self, columns) -> q, r", qr_rule, Tags::HandlesComplex,
                                    gradient("self", "grad_q, grad_r, q, r",
                                             [](const Tensor& of_q, const Tensor& of_r, const Tensor& q,
                                                const Tensor& r) { return qr_gradient(of_q, of_r, q, r); })};

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_lu_factor_ex, Tags::AutocastFloatOnCpu, (OUT_3),
                              (const Tensor& A, bool pivot, bool check_errors)->std::tuple<Tensor, Tensor, Tensor>) {
  require(pivot, "LAPACK always exchanges rows; leave pivot true");
  const auto [packed, pivots, info] = ops::lu(A);
  if (check_errors) require_regular(info);
  return {packed, pivots, info};
}

WICK_COMPOSITE_FORMS(linalg_lu_factor, (OUT_2), (const Tensor& A, bool pivot)->std::tuple<Tensor, Tensor>) {
  const auto [packed, pivots, info] = linalg_lu_factor_ex(A, pivot, true);
  return {packed, pivots};
}

WICK_COMPOSITE_FORMS(lu_unpack, (OUT_3),
                     (const Tensor& LU_data, const Tensor& LU_pivots, bool unpack_data, bool unpack_pivots)
                         ->std::tuple<Tensor, Tensor, Tensor>) {
  require_matrices("LU_data", LU_data);
  const Tensor none = LU_data.new_empty(0);
  if (unpack_pivots) require_sizes("LU_pivots", LU_pivots, leading_sizes(LU_data, -2, smaller_side(LU_data)));
  const int64_t rows = LU_data.size(-2);
  return {unpack_pivots ? (ops::row_order(LU_pivots, rows).unsqueeze(-2) == positions_for(LU_data, rows).unsqueeze(1))
                              .to(LU_data.scalar_type())
                        : none,
          unpack_data ? unit_lower(LU_data) : none,
          unpack_data ? LU_data.narrow(-2, 0, smaller_side(LU_data)).triu() : none};
}

WICK_COMPOSITE_FORMS(linalg_lu, (OUT_3), (const Tensor& A, bool pivot)->std::tuple<Tensor, Tensor, Tensor>) {
  const auto [packed, pivots, info] = linalg_lu_factor_ex(A, pivot);
  return lu_unpack(packed, pivots);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_cholesky_ex, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& self, bool upper, bool check_errors)->std::tuple<Tensor, Tensor>) {
  require_square("A", self);
  const auto [lower, info] = ops::cholesky(upper ? self.mH() : self);
  if (check_errors)
    require_no_fault(info, "is not positive, so the matrix is not positive definite; add a little to its diagonal");
  return {upper ? in_column_major(lower.mH()) : lower, info};
}

WICK_COMPOSITE_FORMS(linalg_cholesky, (OUT), (const Tensor& self, bool upper)->Tensor) {
  return std::get<0>(linalg_cholesky_ex(self, upper, true));
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_qr, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& A, std::string_view mode)->std::tuple<Tensor, Tensor>) {
  require(mode == "reduced" || mode == "complete" || mode == "r", R"(mode is "{}"; use "reduced", "complete" or "r")",
          mode);
  require_matrices("A", A);
  const auto [q, r] = ops::qr(A, mode == "complete"                           ? A.size(-2)
                                 : mode == "reduced" || records_gradient({A}) ? smaller_side(A)
                                                                              : 0);
  return {mode == "r" ? A.new_empty(0) : q, r};
}

WICK_AUTOCAST_COMPOSITE_FORMS(geqrf, Tags::AutocastFloatOnCpu, (METHOD, OUT_2),
                              (const Tensor& self)->std::tuple<Tensor, Tensor>) {
  return ops::reflectors(self);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_householder_product, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& input, const Tensor& tau)->Tensor) {
  require(input.dim() >= 2 && input.size(-2) >= input.size(-1),
          "input {} must hold matrices that are no wider than tall", input.sizes());
  return in_column_major(reflected(input, tau, eye(input.size(-2), input.size(-1), input.options()), false));
}

WICK_COMPOSITE_FORMS(orgqr, (METHOD, OUT), (const Tensor& self, const Tensor& input2)->Tensor) {
  return linalg_householder_product(self, input2);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    ormqr, Tags::AutocastFloatOnCpu, (METHOD, OUT),
    (const Tensor& self, const Tensor& input2, const Tensor& input3, bool left, bool transpose)->Tensor) {
  require_matrices("input3", input3);
  return in_column_major(left ? reflected(self, input2, input3, transpose)
                              : reflected(self, input2, input3.mH(), !transpose).mH());
}

}  // namespace wick
