#include "src/ops/linalg/matrices.h"

namespace wick {
using namespace matrices;
namespace {

TensorSpec solution_spec(const Tensor& a, const Tensor& b) {
  require_matrices("A", a);
  require_matrices("B", b);
  require_dtype("B", b, a.scalar_type());
  require(a.size(-2) == b.size(-2),
          "A {} and B {} do not make a system of equations; give them as many rows, or columns if left is false",
          a.sizes(), b.sizes());
  return column_major(broadcast_sizes(batch_of(a), batch_of(b)), a.size(-1), b.size(-1), a.scalar_type());
}

TensorSpec solve_triangular_rule(const Tensor& a, const Tensor& b, bool /*upper*/, bool /*unit*/) {
  require_square("A", a);
  return solution_spec(a, b);
}

TensorSpec solve_rule(const Tensor& a, const Tensor& packed, const Tensor& pivots, const Tensor& b, bool /*adjoint*/) {
  require_square("A", a);
  require_sizes("the factors", packed, a.sizes());
  require_sizes("pivots", pivots, leading_sizes(a, -1));
  require_dtype("pivots", pivots, kInt);
  return solution_spec(packed, b);
}

std::array<TensorSpec, 3> least_squares_rule(const Tensor& a, const Tensor& b, double /*rcond*/,
                                             ops::LeastSquares /*method*/) {
  const TensorSpec solution = solution_spec(a, b);
  Dims sizes = IntArrayRef(solution.sizes).slice(0, solution.dim() - 2);
  const TensorSpec ranks = TensorSpec::dense(sizes, kLong);
  sizes.push_back(smaller_side(a));
  return {solution, ranks, TensorSpec::dense(sizes, toRealValueType(a.scalar_type()))};
}

std::tuple<Tensor, Tensor> least_squares_gradients(const Tensor& grad, const Tensor& a, const Tensor& b,
                                                   const Tensor& x, double rcond) {
  const Tensor p = linalg_pinv(a, rcond);
  const Tensor of_b = matmul(p.mH(), grad);
  const Tensor by_residual = matmul(b - matmul(a, x), matmul(p, of_b).mH());
  const Tensor by_null_space = matmul(matmul(p.mH(), x), (grad - matmul(p, matmul(a, grad))).mH());
  return {by_residual + by_null_space - matmul(of_b, x.mH()), of_b};
}

bool holds_vectors(const Tensor& a, const Tensor& b) {
  return b.dim() == 1 || (a.dim() > 0 && b.sizes() == a.sizes().slice(0, a.dim() - 1));
}

Tensor solve_by_cholesky(const Tensor& b, const Tensor& factor, bool upper) {
  require_square("the factor", factor);
  const Tensor lower = upper ? factor.mH() : factor;
  return divide_left(lower.mH(), divide_left(lower, b, false), true);
}

}  // namespace

constinit decltype(ops::solve_triangular) ops::solve_triangular{
    "solve_triangular(a, b, upper, unit)", solve_triangular_rule, Tags::HandlesComplex,
    gradient("a", "grad, a, result, upper, unit",
             [](const Tensor& grad, const Tensor& a, const Tensor& x, bool upper, bool unit) {
               const Tensor whole = matmul(-divide_left(a.mH(), grad, !upper, unit), x.mH());
               return upper ? whole.triu(unit ? 1 : 0) : whole.tril(unit ? -1 : 0);
             }),
    gradient("b", "grad, a, upper, unit", [](const Tensor& grad, const Tensor& a, bool upper, bool unit) {
      return divide_left(a.mH(), grad, !upper, unit);
    })};

constinit decltype(ops::solve) ops::solve{
    "solve(a, packed, pivots, b, adjoint)", solve_rule, Tags::HandlesComplex | Tags::ChecksElements,
    gradient("a, b", "grad, a, packed, pivots, result, adjoint",
             [](const Tensor& grad, const Tensor& a, const Tensor& packed, const Tensor& pivots, const Tensor& x,
                bool adjoint) {
               const Tensor of_b = ops::solve(a, packed, pivots, grad, !adjoint);
               return std::tuple(adjoint ? matmul(-x, of_b.mH()) : matmul(-of_b, x.mH()), of_b);
             })};

constinit decltype(ops::least_squares) ops::least_squares{
    "least_squares(a, b, rcond, method) -> solution, ranks, singular_values", least_squares_rule,
    Tags::HandlesComplex | Tags::ChecksElements,
    gradient("a, b", "grad, a, b, solution, rcond",
             [](const Tensor& grad, const Tensor& a, const Tensor& b, const Tensor& x, double rcond) {
               return least_squares_gradients(grad, a, b, x, rcond);
             })};

WICK_AUTOCAST_COMPOSITE_FORMS(
    linalg_solve_ex, Tags::AutocastFloatOnCpu, (OUT_2),
    (const Tensor& A, const Tensor& B, bool left, bool check_errors)->std::tuple<Tensor, Tensor>) {
  require_square("A", A);
  const bool is_vector = holds_vectors(A, B);
  require(left || !is_vector, "B {} holds vectors, which left = false does not take; unsqueeze it", B.sizes());
  const auto [packed, pivots, info] = ops::lu(A.detach());
  if (check_errors) require_regular(info);
  if (is_vector) return {ops::solve(A, packed, pivots, B.unsqueeze(-1), false).squeeze(-1), info};
  return {left ? ops::solve(A, packed, pivots, B, false) : ops::solve(A, packed, pivots, B.mH(), true).mH(), info};
}

WICK_COMPOSITE_FORMS(linalg_solve, (OUT), (const Tensor& A, const Tensor& B, bool left)->Tensor) {
  return std::get<0>(linalg_solve_ex(A, B, left, true));
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_inv_ex, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& A, bool check_errors)->std::tuple<Tensor, Tensor>) {
  require_square("A", A);
  const auto [packed, pivots, info] = ops::lu(A.detach());
  if (check_errors) require_regular(info);
  return {ops::solve(A, packed, pivots, identity_for(A, A.size(-1)), false), info};
}

WICK_COMPOSITE_FORMS(linalg_inv, (OUT), (const Tensor& A)->Tensor) { return std::get<0>(linalg_inv_ex(A, true)); }

WICK_COMPOSITE_FORMS(inverse, (METHOD, OUT), (const Tensor& self)->Tensor) { return linalg_inv(self); }

WICK_COMPOSITE_FORMS(linalg_solve_triangular, (OUT),
                     (const Tensor& self, const Tensor& B, bool upper, bool left, bool unitriangular)->Tensor) {
  require_square("A", self);
  require_matrices("B", B);
  return left ? divide_left(self, B, upper, unitriangular) : divide_right(B, self, upper, unitriangular);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    triangular_solve, Tags::AutocastFloatOnCpu, (METHOD, OUT_2),
    (const Tensor& self, const Tensor& A, bool upper, bool transpose, bool unitriangular)->std::tuple<Tensor, Tensor>) {
  require_square("A", A);
  const Tensor solution = divide_left(transpose ? A.mT() : A, self, upper != transpose, unitriangular);
  return {solution, in_column_major(A.expand(sizes_with(solution, -1, A.size(-1))).clone())};
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    linalg_lu_solve, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& LU, const Tensor& pivots, const Tensor& B, bool left, bool adjoint)->Tensor) {
  require_square("LU", LU);
  require_matrices("B", B);
  if (!left) return linalg_lu_solve(LU, pivots, B.mH(), true, !adjoint).mH();
  if (!records_gradient({LU, B})) return ops::solve(LU, LU, pivots, B, adjoint);
  solve_rule(LU, LU, pivots, B, adjoint);
  const Tensor order = ops::row_order(pivots, LU.size(-1));
  if (adjoint)
    return in_column_major(
        rows_in_order(divide_left(LU.mH(), divide_left(LU.mH(), B, false), true, true), order.argsort(-1)));
  return divide_left(LU, divide_left(LU, rows_in_order(B, order), false, true), true);
}

WICK_COMPOSITE_FORMS(lu_solve, (METHOD, OUT),
                     (const Tensor& self, const Tensor& LU_data, const Tensor& LU_pivots)->Tensor) {
  return linalg_lu_solve(LU_data, LU_pivots, self);
}

WICK_AUTOCAST_COMPOSITE_FORMS(cholesky_solve, Tags::AutocastFloatOnCpu, (METHOD, OUT),
                              (const Tensor& self, const Tensor& input2, bool upper)->Tensor) {
  return solve_by_cholesky(self, input2, upper);
}

WICK_AUTOCAST_COMPOSITE_FORMS(cholesky_inverse, Tags::AutocastFloatOnCpu, (METHOD, OUT),
                              (const Tensor& self, bool upper)->Tensor) {
  require_square("the factor", self);
  require_regular(
      ((diagonals(self.detach()) == 0) * (positions_for(self, self.size(-1)) + 1)).sum(-1).clamp_max(self.size(-1)));
  return solve_by_cholesky(identity_for(self, self.size(-1)), self, upper);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_lstsq, Tags::AutocastFloatOnCpu, (OUT_4),
                              (const Tensor& self, const Tensor& b, optional<double> rcond,
                               optional<std::string_view> driver)
                                  ->std::tuple<Tensor, Tensor, Tensor, Tensor>) {
  require_matrices("A", self);
  const std::string_view name = driver.value_or("gelsy");
  require(name == "gels" || name == "gelsy" || name == "gelsd" || name == "gelss",
          R"(driver is "{}"; use "gels", "gelsy", "gelsd" or "gelss")", name);
  using enum ops::LeastSquares;
  const ops::LeastSquares method = name == "gels" ? Qr : name == "gelsy" ? PivotedQr : Svd;
  const bool is_vector = holds_vectors(self, b);
  const Tensor right = is_vector ? b.unsqueeze(-1) : b;
  const double usual =
      machine_epsilon(self.scalar_type()) * static_cast<double>(std::max(self.size(-2), self.size(-1)));
  const auto [solution, ranks, values] = ops::least_squares(self, right, rcond.value_or(usual), method);
  const deferral::ReaderName reader("linalg_lstsq");
  const bool has_residuals =
      method != PivotedQr && self.size(-2) > self.size(-1) && (ranks == self.size(-1)).all().item<bool>();
  return {is_vector ? solution.squeeze(-1) : solution,
          has_residuals ? (matmul(self, solution) - right).abs().square().sum(-2) : values.new_empty(0),
          method == Qr ? ranks.new_empty(0) : ranks, method == Svd ? values : values.new_empty(0)};
}

WICK_COMPOSITE_FORMS(linalg_tensorinv, (OUT), (const Tensor& self, int64_t ind)->Tensor) {
  require(ind > 0 && ind <= self.dim(), "ind is {}; use 1 to {}", ind, self.dim());
  Dims sizes = self.sizes().slice(ind);
  const int64_t columns = count_of(sizes);
  sizes.append(leading_sizes(self, ind));
  return linalg_inv(self.reshape({count_of(leading_sizes(self, ind)), columns})).reshape(sizes);
}

WICK_COMPOSITE_FORMS(linalg_tensorsolve, (OUT),
                     (const Tensor& self, const Tensor& other, OptionalIntArrayRef dims)->Tensor) {
  Dims ends;
  for (int64_t i = dims.has_value() ? std::ssize(*dims) : 0; i > 0; --i) ends.push_back(-i);
  const Tensor moved = ends.empty() ? self : self.movedim(*dims, ends);
  require_rank("self", moved, other.dim());
  const IntArrayRef sizes = moved.sizes().slice(other.dim());
  return linalg_solve(moved.reshape({other.numel(), count_of(sizes)}), other.flatten()).reshape(sizes);
}

}  // namespace wick
