// Determinants, powers and exponentials of matrices.

#include "src/ops/linalg/matrices.h"

#include <cmath>

namespace wick {
using namespace matrices;
namespace {

TensorSpec determinant_rule(const Tensor& self) {
  require_square("A", self);
  return TensorSpec::dense(batch_of(self), self.scalar_type());
}

std::array<TensorSpec, 2> log_determinant_rule(const Tensor& self) {
  const TensorSpec signs = determinant_rule(self);
  return {signs, signs.dense_like(toRealValueType(self.scalar_type()))};
}

Tensor per_matrix(const Tensor& numbers) { return numbers.unsqueeze(-1).unsqueeze(-1); }
Tensor inverse_adjoint(const Tensor& self) { return std::get<0>(linalg_inv_ex(self)).mH(); }

/// The cofactors are det(A) A^-T. For a singular matrix they come from the SVD, in which nothing is divided.
Tensor determinant_gradient(const Tensor& grad, const Tensor& self, const Tensor& result) {
  const Tensor is_singular = per_matrix(result == 0);
  const deferral::ReaderName name("the gradient of det");
  if (!is_singular.any().item<bool>()) return per_matrix(grad * result.conj()) * inverse_adjoint(self);
  const Tensor identity = identity_for(self, self.size(-1));
  const auto [u, s, vh] = linalg_svd(where(is_singular, self, diag_embed(positions_for(self, self.size(-1)) + 1)));
  const Tensor others = s.unsqueeze(-2).expand(self.sizes()).masked_fill(identity != 0, 1).prod(-1);
  const Tensor by_svd = per_matrix((u.det() * vh.det()).conj()) * matmul(u * others.unsqueeze(-2), vh);
  return per_matrix(grad) *
         where(is_singular, by_svd, per_matrix(result.conj()) * inverse_adjoint(where(is_singular, identity, self)));
}

/// Taylor's series for matrices whose norm is at most 1, by Horner's rule in their fourth power.
Tensor small_exponential(const Tensor& x) {
  constexpr int kBlock = 4;
  const int degree = toRealValueType(x.scalar_type()) == kDouble ? 20 : 12;
  const Tensor square = matmul(x, x);
  const std::array powers{identity_for(x, x.size(-1)), x, square, matmul(square, x), matmul(square, square)};
  const auto coefficient = [](int k) { return 1 / std::tgamma(k + 1); };
  Tensor sum = powers[kBlock] * coefficient(degree);
  for (int first = degree - kBlock; first >= 0; first -= kBlock) {
    for (int k = kBlock - 1; k >= 0; --k) sum.add_(powers[k], coefficient(first + k));
    if (first > 0) sum = matmul(sum, powers[kBlock]);
  }
  return sum;
}

}  // namespace

constinit decltype(ops::determinant) ops::determinant{
    "determinant(self)", determinant_rule, Tags::HandlesComplex,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& self, const Tensor& result) {
      return determinant_gradient(grad, self, result);
    })};

constinit decltype(ops::log_determinant) ops::log_determinant{
    "log_determinant(self) -> sign, size", log_determinant_rule, Tags::HandlesComplex,
    gradient("self", "grad_sign, grad_size, self, sign",
             [](const Tensor& of_sign, const Tensor& of_size, const Tensor& self, const Tensor& sign) {
               return per_matrix(self.is_complex() ? wick::complex(of_size, imag(of_sign * sign.conj())) : of_size) *
                      inverse_adjoint(self);
             })};

WICK_COMPOSITE_FORMS(linalg_det, (OUT), (const Tensor& A)->Tensor) { return ops::determinant(A); }

WICK_COMPOSITE_FORMS(det, (METHOD), (const Tensor& self)->Tensor) { return ops::determinant(self); }

WICK_COMPOSITE_FORMS(linalg_slogdet, (OUT_2), (const Tensor& A)->std::tuple<Tensor, Tensor>) {
  return ops::log_determinant(A);
}

WICK_COMPOSITE_FORMS(slogdet, (METHOD, OUT_2), (const Tensor& self)->std::tuple<Tensor, Tensor>) {
  return ops::log_determinant(self);
}

WICK_COMPOSITE_FORMS(logdet, (METHOD), (const Tensor& self)->Tensor) {
  const auto [sign, size] = ops::log_determinant(self);
  return self.is_complex() ? sign.log() + size : where(sign < 0, std::numeric_limits<double>::quiet_NaN(), size);
}

WICK_COMPOSITE_FORMS(linalg_matrix_power, (OUT), (const Tensor& self, int64_t n)->Tensor) {
  require(self.dim() >= 2 && self.size(-2) == self.size(-1), "A has sizes {} but must hold square matrices",
          self.sizes());
  if (n == 0) return self.clone(MemoryFormat::Contiguous).copy_(identity_for(self, self.size(-1)));
  Tensor base = n < 0 ? linalg_inv(self) : self;
  Tensor product;
  for (uint64_t bits = n < 0 ? -static_cast<uint64_t>(n) : n; bits != 0; bits /= 2) {
    if (bits % 2 == 1) product = product.defined() ? matmul(product, base) : base;
    if (bits > 1) base = matmul(base, base);
  }
  return n == 1 ? self.clone(MemoryFormat::Contiguous) : product;
}

WICK_COMPOSITE_FORMS(matrix_power, (METHOD, OUT), (const Tensor& self, int64_t n)->Tensor) {
  return linalg_matrix_power(self, n);
}

WICK_COMPOSITE_FORMS(linalg_matrix_exp, (OUT), (const Tensor& self)->Tensor) {
  require_floating_or_complex("A", self.scalar_type());
  const Tensor x = widen(self);
  require_square("A", x);
  if (x.numel() == 0) return self.clone();
  const Tensor norms = per_matrix(x.detach().abs().sum(-2).amax(-1));
  const Tensor halvings = norms.log2().ceil_().clamp_min_(0).nan_to_num_(0, 0, 0);
  Tensor result =
      small_exponential(x * where(norms.isfinite(), (-halvings).exp2(), std::numeric_limits<double>::quiet_NaN()));
  const deferral::ReaderName name("linalg_matrix_exp");
  for (int64_t i = 0, fewest = halvings.min().item<int64_t>(), most = halvings.max().item<int64_t>(); i < most; ++i)
    result = i < fewest ? matmul(result, result) : where(halvings > i, matmul(result, result), result);
  return result.contiguous().to(self.scalar_type());
}

WICK_COMPOSITE_FORMS(matrix_exp, (METHOD), (const Tensor& self)->Tensor) { return linalg_matrix_exp(self); }

}  // namespace wick
