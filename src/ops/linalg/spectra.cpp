// Singular values and eigenvalues, and what follows from them.

#include "src/ops/linalg/matrices.h"

namespace wick {
using namespace matrices;
namespace {

using MaybeGradient = const optional<Tensor>&;

std::array<TensorSpec, 3> svd_rule(const Tensor& self, bool has_vectors, bool is_full) {
  require_matrices("A", self);
  const auto count = [&](int64_t all) { return !has_vectors ? 0 : is_full ? all : smaller_side(self); };
  return {column_major_like(self, self.size(-2), count(self.size(-2))),
          TensorSpec::dense(leading_sizes(self, -2, smaller_side(self)), toRealValueType(self.scalar_type())),
          column_major_like(self, count(self.size(-1)), self.size(-1))};
}

template <bool kIsHermitian>
std::array<TensorSpec, 2> eigen_rule(const Tensor& self, bool has_vectors) {
  require_square("A", self);
  const ScalarType dtype = kIsHermitian ? self.scalar_type() : toComplexType(self.scalar_type());
  return {TensorSpec::dense(leading_sizes(self, -1), kIsHermitian ? toRealValueType(dtype) : dtype),
          column_major(batch_of(self), self.size(-1), has_vectors ? self.size(-1) : 0, dtype)};
}

Tensor skew(const Tensor& x) { return x - x.mH(); }

/// values[column] - values[row], with 1 on the diagonal.
Tensor gaps_between(const Tensor& values) {
  return values.unsqueeze(-2) - values.unsqueeze(-1) + identity_for(values, values.size(-1));
}

Tensor svd_gradient(MaybeGradient of_all_u, const Tensor& of_s, MaybeGradient of_all_vh, const Tensor& all_u,
                    const Tensor& s, const Tensor& all_vh) {
  const int64_t k = s.size(-1);
  const Tensor u = all_u.narrow(-1, 0, k);
  const Tensor vh = all_vh.narrow(-2, 0, k);
  if (!of_all_u && !of_all_vh) return matmul(u * of_s.unsqueeze(-2), vh);
  const Tensor of_u = of_all_u ? of_all_u->narrow(-1, 0, k) : zeros_like(u);
  const Tensor of_vh = of_all_vh ? of_all_vh->narrow(-2, 0, k) : zeros_like(vh);
  const Tensor left = matmul(u.mH(), of_u);
  const Tensor right = matmul(of_vh, vh.mH());
  const Tensor turns = ((skew(left) * s.unsqueeze(-2)) - (s.unsqueeze(-1) * skew(right))) / gaps_between(s.square());
  // Only the phases of complex vectors put anything on the diagonal.
  const Tensor diagonal = u.is_complex() ? of_s + (diagonals(skew(left)) / (2 * s)) : of_s;
  Tensor result = matmul(u, matmul(diagonal_scatter(turns, diagonal.to(turns.scalar_type()), 0, -2, -1), vh));
  if (of_all_u && u.size(-2) > k) result = result + matmul((of_u - matmul(u, left)) / s.unsqueeze(-2), vh);
  if (of_all_vh && vh.size(-1) > k) result = result + matmul(u, (of_vh - matmul(right, vh)) / s.unsqueeze(-1));
  return result;
}

Tensor eigh_gradient(const Tensor& of_values, MaybeGradient of_vectors, const Tensor& values, const Tensor& vectors) {
  if (!of_vectors) return matmul(vectors * of_values.unsqueeze(-2), vectors.mH());
  const Tensor turns = skew(matmul(vectors.mH(), *of_vectors)) / (2 * gaps_between(values));
  return matmul(vectors, matmul(diagonal_scatter(turns, of_values.to(turns.scalar_type()), 0, -2, -1), vectors.mH()));
}

Tensor eig_gradient(const Tensor& of_values, MaybeGradient of_vectors, const Tensor& values, const Tensor& vectors) {
  const Tensor adjoint = vectors.mH();
  Tensor middle = diag_embed(of_values);
  if (of_vectors) {
    // The vectors have length 1, so the part of their gradient along themselves does not count.
    const Tensor along_all = matmul(adjoint, *of_vectors);
    const Tensor turns = along_all - matmul(adjoint, vectors * real(diagonals(along_all)).unsqueeze(-2));
    middle = diagonal_scatter(turns / gaps_between(values.conj()), of_values, 0, -2, -1);
  }
  return std::get<0>(linalg_solve_ex(adjoint, matmul(middle, adjoint)));
}

std::tuple<Tensor, Tensor> hermitian_eigen(const Tensor& self, std::string_view triangle, bool has_vectors) {
  require(triangle == "L" || triangle == "U" || triangle == "l" || triangle == "u", R"(UPLO is "{}"; use "L" or "U")",
          triangle);
  require_square("A", self);
  return ops::eigh(triangle == "U" || triangle == "u" ? self.mH() : self, has_vectors);
}

/// The size up to which a singular value counts as 0, for each matrix.
Tensor negligible_size(const Tensor& self, const Tensor& sizes, const Tensor& atol, const Tensor& rtol) {
  const Tensor absolute = atol.defined() ? atol.detach() : sizes.new_zeros({});
  const double usual =
      machine_epsilon(self.scalar_type()) * static_cast<double>(std::max(self.size(-2), self.size(-1)));
  const Tensor relative = rtol.defined() ? rtol.detach() : where(absolute > 0, 0, sizes.new_full({}, usual));
  return maximum(absolute, relative * (sizes.size(-1) > 0 ? sizes.amax(-1) : sizes.sum(-1))).unsqueeze(-1);
}

Tensor tolerance_for(const Tensor& self, optional<double> value) {
  return value ? self.new_full({}, *value, kDouble) : Tensor();
}

TensorSpec pseudoinverse_rule(const Tensor& self, const Tensor& value) {
  require_sizes("the pseudoinverse", value, leading_sizes(self, -2, {self.size(-1), self.size(-2)}));
  return TensorSpec::dense(value.sizes(), value.scalar_type());
}

/// This holds at a constant rank. Unlike the gradient of the SVD, it is finite where singular values are equal.
Tensor pseudoinverse_gradient(const Tensor& grad, const Tensor& a, const Tensor& p) {
  const Tensor forth = matmul(grad.mH(), p);
  const Tensor back = matmul(p, grad.mH());
  const Tensor tall = matmul(grad.mH() - matmul(a, back), matmul(p, p.mH()));
  const Tensor wide = matmul(p.mH(), matmul(p, grad.mH() - matmul(forth, a)));
  return tall + wide - matmul(p.mH(), back.mH());
}

}  // namespace

constinit decltype(ops::svd) ops::svd{
    "svd(self, has_vectors, is_full) -> u, s, vh", svd_rule, Tags::HandlesComplex | Tags::ChecksElements,
    gradient("self", "grad_u, grad_s, grad_vh, u, s, vh",
             [](MaybeGradient of_u, const Tensor& of_s, MaybeGradient of_vh, const Tensor& u, const Tensor& s,
                const Tensor& vh) { return svd_gradient(of_u, of_s, of_vh, u, s, vh); })};

constinit decltype(ops::eigh) ops::eigh{
    "eigh(self, has_vectors) -> values, vectors", eigen_rule<true>, Tags::HandlesComplex | Tags::ChecksElements,
    gradient("self", "grad_values, grad_vectors, values, vectors",
             [](const Tensor& of_values, MaybeGradient of_vectors, const Tensor& values, const Tensor& vectors) {
               return eigh_gradient(of_values, of_vectors, values, vectors);
             })};

constinit decltype(ops::eig) ops::eig{
    "eig(self, has_vectors) -> values, vectors", eigen_rule<false>, Tags::HandlesComplex | Tags::ChecksElements,
    gradient("self", "grad_values, grad_vectors, values, vectors",
             [](const Tensor& of_values, MaybeGradient of_vectors, const Tensor& values, const Tensor& vectors) {
               return eig_gradient(of_values, of_vectors, values, vectors);
             })};

constinit decltype(ops::pseudoinverse) ops::pseudoinverse{
    "pseudoinverse(self, value)", pseudoinverse_rule, Tags::HandlesComplex,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& self, const Tensor& result) {
      return pseudoinverse_gradient(grad, self, result);
    })};

WICK_AUTOCAST_COMPOSITE_FORMS(
    linalg_svd, Tags::AutocastFloatOnCpu, (OUT_3),
    (const Tensor& A, bool full_matrices, optional<std::string_view> driver)->std::tuple<Tensor, Tensor, Tensor>) {
  require(!driver, "LAPACK has no driver \"{}\"; leave it out", driver.value_or(""));
  return ops::svd(A, true, full_matrices);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_svdvals, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& A, optional<std::string_view> driver)->Tensor) {
  require(!driver, "LAPACK has no driver \"{}\"; leave it out", driver.value_or(""));
  return std::get<1>(ops::svd(A, records_gradient({A}), false));
}

WICK_COMPOSITE_FORMS(svd, (METHOD, OUT_3),
                     (const Tensor& self, bool some, bool compute_uv)->std::tuple<Tensor, Tensor, Tensor>) {
  if (!compute_uv) {
    const Tensor values = linalg_svdvals(self);
    const auto zeros_of = [&self](int64_t size) { return self.new_zeros(leading_sizes(self, -2, {size, size})); };
    return {zeros_of(self.size(-2)), values, zeros_of(self.size(-1))};
  }
  const auto [u, s, vh] = linalg_svd(self, !some);
  return {u, s, vh.mH()};
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_eigh, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& self, std::string_view UPLO)->std::tuple<Tensor, Tensor>) {
  return hermitian_eigen(self, UPLO, true);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_eigvalsh, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& self, std::string_view UPLO)->Tensor) {
  return std::get<0>(hermitian_eigen(self, UPLO, records_gradient({self})));
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_eig, Tags::AutocastFloatOnCpu, (OUT_2),
                              (const Tensor& self)->std::tuple<Tensor, Tensor>) {
  return ops::eig(self, true);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_eigvals, Tags::AutocastFloatOnCpu, (OUT), (const Tensor& self)->Tensor) {
  return std::get<0>(ops::eig(self, records_gradient({self})));
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    linalg_pinv, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, const optional<Tensor>& atol, const optional<Tensor>& rtol, bool hermitian)->Tensor) {
  Tensor u, values, vh;  // NOLINT(readability-isolate-declaration)
  if (hermitian) {
    std::tie(values, u) = linalg_eigh(self.detach());
    vh = u.mH();
  } else {
    std::tie(u, values, vh) = linalg_svd(self.detach(), false);
  }
  const Tensor counts = values.abs() > negligible_size(self, values.abs(), or_undefined(atol), or_undefined(rtol));
  return ops::pseudoinverse(self, matmul(vh.mH() * where(counts, values.reciprocal(), 0).unsqueeze(-2), u.mH()));
}

WICK_COMPOSITE_FORMS(linalg_pinv, (OUT),
                     (const Tensor& self, optional<double> atol, optional<double> rtol, bool hermitian)->Tensor) {
  return linalg_pinv(self, optional(tolerance_for(self, atol)), optional(tolerance_for(self, rtol)), hermitian);
}

WICK_COMPOSITE_FORMS(linalg_pinv, (OUT), (const Tensor& self, double rcond, bool hermitian)->Tensor) {
  return linalg_pinv(self, optional(0.0), optional(rcond), hermitian);
}

WICK_COMPOSITE_FORMS(linalg_pinv, (OUT), (const Tensor& self, const Tensor& rcond, bool hermitian)->Tensor) {
  return linalg_pinv(self, optional<Tensor>(), optional(rcond), hermitian);
}

WICK_COMPOSITE_FORMS(pinverse, (METHOD), (const Tensor& self, double rcond)->Tensor) {
  return linalg_pinv(self, rcond);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    linalg_matrix_rank, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& input, const optional<Tensor>& atol, const optional<Tensor>& rtol, bool hermitian)->Tensor) {
  const Tensor sizes = hermitian ? linalg_eigvalsh(input.detach()).abs() : linalg_svdvals(input.detach());
  return (sizes > negligible_size(input, sizes, or_undefined(atol), or_undefined(rtol))).sum(-1);
}

WICK_COMPOSITE_FORMS(linalg_matrix_rank, (OUT),
                     (const Tensor& self, optional<double> atol, optional<double> rtol, bool hermitian)->Tensor) {
  return linalg_matrix_rank(self, optional(tolerance_for(self, atol)), optional(tolerance_for(self, rtol)), hermitian);
}

WICK_COMPOSITE_FORMS(linalg_matrix_rank, (OUT), (const Tensor& self, double tol, bool hermitian)->Tensor) {
  return linalg_matrix_rank(self, optional(tol), optional(0.0), hermitian);
}

WICK_COMPOSITE_FORMS(linalg_matrix_rank, (OUT), (const Tensor& input, const Tensor& tol, bool hermitian)->Tensor) {
  return linalg_matrix_rank(input, optional(tol), optional(tolerance_for(input, 0.0)), hermitian);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_cond, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& self, const optional<Scalar>& p)->Tensor) {
  require_matrices("A", self);
  const double order = p.value_or(2).toDouble();
  if (smaller_side(self) == 0) return self.new_zeros(batch_of(self), toRealValueType(self.scalar_type()));
  if (std::abs(order) == 2) {
    const Tensor values = linalg_svdvals(self);
    return order > 0 ? values.select(-1, 0) / values.select(-1, -1) : values.select(-1, -1) / values.select(-1, 0);
  }
  const auto [inverse, info] = linalg_inv_ex(self);
  return (linalg_matrix_norm(self, order) * linalg_matrix_norm(inverse, order))
      .masked_fill(info != 0, std::numeric_limits<double>::infinity());
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_cond, Tags::AutocastFloatOnCpu, (OUT),
                              (const Tensor& self, std::string_view p)->Tensor) {
  const auto [inverse, info] = linalg_inv_ex(self);
  const Tensor is_singular = info != 0;
  return (linalg_matrix_norm(self, p) *
          linalg_matrix_norm(inverse.masked_fill(is_singular.unsqueeze(-1).unsqueeze(-1), 0), p))
      .masked_fill(is_singular, std::numeric_limits<double>::infinity());
}

}  // namespace wick
