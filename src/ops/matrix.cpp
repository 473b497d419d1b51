#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/quantized.h>

#include "src/common/quantized_layout.h"
#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

void require_one_dtype(const Tensor& a, const Tensor& b) {
  require(a.scalar_type() == b.scalar_type(), "the operands are {} and {}; convert one with .to()", a.scalar_type(),
          b.scalar_type());
  require(a.scalar_type() != kBool, "bool is not supported; convert the operands with .to()");
}

/// The dimensions before the last two.
IntArrayRef batch_of(IntArrayRef sizes) { return sizes.slice(0, sizes.size() < 2 ? 0 : sizes.size() - 2); }

bool broadcasts_to(IntArrayRef sizes, IntArrayRef target) {
  if (sizes.size() > target.size()) return false;
  const IntArrayRef matched = target.slice(target.size() - sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != 1 && sizes[i] != matched[i]) return false;
  }
  return true;
}

TensorSpec matmul_rule(const Tensor& self, const Tensor& other) {
  require(self.dim() > 0 && other.dim() > 0, "cannot multiply {} by {}: each needs a dimension; use mul for a number",
          self.sizes(), other.sizes());
  require_one_dtype(self, other);
  const int64_t inner = other.size(other.dim() == 1 ? 0 : -2);
  require(self.size(-1) == inner, "cannot multiply {} by {}: inner sizes {} and {} differ", self.sizes(), other.sizes(),
          self.size(-1), inner);
  Dims sizes = broadcast_sizes(batch_of(self.sizes()), batch_of(other.sizes()));
  if (self.dim() > 1) sizes.push_back(self.size(-2));
  if (other.dim() > 1) sizes.push_back(other.size(-1));
  return TensorSpec::dense(sizes, self.scalar_type());
}

void require_ranks(const Tensor& a, int64_t a_rank, const Tensor& b, int64_t b_rank) {
  require(a.defined() && b.defined(), "an operand is undefined; give it a value first");
  require(a.dim() == a_rank && b.dim() == b_rank,
          "cannot multiply {} by {}: they need {} and {} dimensions; matmul takes any", a.sizes(), b.sizes(), a_rank,
          b_rank);
}

TensorSpec addmm_rule(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha) {
  require_ranks(a, 2, b, 2);
  const TensorSpec result = matmul_rule(a, b);
  require_one_dtype(self, a);
  require(broadcasts_to(self.sizes(), result.sizes), "self {} does not broadcast to the product's sizes {}",
          self.sizes(), result.sizes);
  const ScalarType factor_type = isIntegralType(self.scalar_type(), false) ? kLong : widest_like(self.scalar_type());
  require(beta.fits(factor_type) && alpha.fits(factor_type), "beta {} and alpha {} must fit {}", beta, alpha,
          factor_type);
  return result;
}

TensorSpec linear_rule(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  require(input.dim() > 0 && weight.dim() == 2 && input.size(-1) == weight.size(1),
          "input {} does not fit weight {}: they must be [..., in] and [out, in]", input.sizes(), weight.sizes());
  require_one_dtype(input, weight);
  if (bias.defined()) {
    require_one_dtype(input, bias);
    require(bias.sizes() == weight.sizes().slice(0, 1), "bias {} does not fit weight {}: it must be [{}]", bias.sizes(),
            weight.sizes(), weight.size(0));
  }
  Dims sizes = input.sizes();
  sizes.back() = weight.size(0);
  return TensorSpec::dense(sizes, input.scalar_type());
}

/// A matrix whose rows are those of every matrix in the batch.
Tensor stacked_rows(const Tensor& tensor) {
  if (tensor.dim() == 2) return tensor;
  int64_t rows = 1;
  for (int64_t dim = 0; dim + 1 < tensor.dim(); ++dim) rows = checked_mul(rows, tensor.size(dim));
  return tensor.reshape({rows, tensor.size(-1)});
}

Tensor transposed(const Tensor& matrices) { return matrices.transpose(-1, -2); }

/// The product of `a` and `b`, column-major if `like` is. A gradient with its tensor's layout accumulates without a
/// copy.
Tensor product_like(const TensorSpec& like, const Tensor& a, const Tensor& b) {
  const size_t rank = like.sizes.size();
  const bool by_columns = rank >= 2 && like.strides[rank - 2] == 1 && like.strides[rank - 1] > 1;
  return by_columns ? transposed(ops::matmul(transposed(b), transposed(a))) : ops::matmul(a, b);
}

Tensor matmul_self_gradient(const Tensor& grad, const TensorSpec& self, const Tensor& other) {
  if (other.dim() == 1) return grad.unsqueeze(-1) * other;
  if (self.dim() == 1) return ops::matmul(grad.unsqueeze(-2), transposed(other)).squeeze(-2);
  if (self.dim() == 2 && other.dim() > 2) {
    // Merging the batch into the inner dimension sums over it within one product, without a gradient for each matrix.
    return product_like(self, stacked_rows(transposed(grad)).t(), stacked_rows(transposed(other)));
  }
  return product_like(self, grad, transposed(other));
}

Tensor matmul_other_gradient(const Tensor& grad, const Tensor& self, const TensorSpec& other) {
  if (other.dim() == 1) return ops::matmul(grad.reshape({grad.numel()}), stacked_rows(self));
  if (self.dim() == 1) return product_like(other, self.unsqueeze(-1), grad.unsqueeze(-2));
  if (other.dim() == 2) return product_like(other, stacked_rows(self).t(), stacked_rows(grad));
  return product_like(other, transposed(self), grad);
}

Tensor scaled(const Tensor& tensor, const Scalar& factor) {
  return factor.toComplexDouble() == 1.0 ? tensor : tensor * factor;
}

/// `matmul` for operands of fixed ranks, which are not broadcast.
template <int64_t kRank, int64_t kOtherRank>
constexpr auto product_body = [](const auto& to, const Tensor& a, const Tensor& b) -> decltype(auto) {
  require_ranks(a, kRank, b, kOtherRank);
  require(batch_of(a.sizes()) == batch_of(b.sizes()),
          "cannot multiply {} by {}: the batch sizes differ; matmul broadcasts them", a.sizes(), b.sizes());
  return to(ops::matmul, a, b);
};

constexpr auto mm_body = product_body<2, 2>;
constexpr auto bmm_body = product_body<3, 3>;
constexpr auto mv_body = product_body<2, 1>;
constexpr auto dot_body = product_body<1, 1>;

}  // namespace

constinit decltype(ops::matmul) ops::matmul{
    "matmul(self, other)", matmul_rule, Tags::AutocastLow | Tags::Holomorphic,
    gradient("self", "grad, self, other",
             [](const Tensor& grad, const TensorSpec& self, const Tensor& other) {
               return matmul_self_gradient(grad, self, other);
             }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& self, const TensorSpec& other) {
      return matmul_other_gradient(grad, self, other);
    })};

constinit decltype(ops::addmm) ops::addmm{
    "addmm(self, a, b, beta, alpha)",
    addmm_rule,
    Tags::AutocastLow | Tags::Holomorphic,
    gradient("self", "grad, beta", [](const Tensor& grad, const Scalar& beta) { return scaled(grad, beta); }),
    gradient("a", "grad, a, b, alpha",
             [](const Tensor& grad, const TensorSpec& a, const Tensor& b, const Scalar& alpha) {
               return scaled(product_like(a, grad, b.t()), alpha);
             }),
    gradient("b", "grad, a, b, alpha",
             [](const Tensor& grad, const Tensor& a, const TensorSpec& b, const Scalar& alpha) {
               return scaled(product_like(b, a.t(), grad), alpha);
             })};

constinit decltype(ops::linear) ops::linear{
    "linear(input, weight, bias?)",
    linear_rule,
    Tags::AutocastLow | Tags::Holomorphic,
    gradient("input", "grad, weight",
             [](const Tensor& grad, const Tensor& weight) { return ops::matmul(grad, weight); }),
    gradient("weight", "grad, input, weight",
             [](const Tensor& grad, const Tensor& input, const TensorSpec& weight) {
               return product_like(weight, stacked_rows(grad).t(), stacked_rows(input));
             }),
    gradient("bias", "grad", [](const Tensor& grad) { return grad; })};

WICK_FUNCTIONAL_AND_OUT(matmul, ops::matmul, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(mm, mm_body, (const Tensor& self, const Tensor& mat2));
WICK_FUNCTIONAL_AND_OUT(bmm, bmm_body, (const Tensor& self, const Tensor& mat2));
WICK_FORMS(addmm, ops::addmm,
           (const Tensor& self, const Tensor& mat1, const Tensor& mat2, const Scalar& beta, const Scalar& alpha));

WICK_AUTOCAST_COMPOSITE(mv, Tags::AutocastLowOnGpu, (const Tensor& self, const Tensor& vec) -> Tensor) { return mv_body(forms::Functional{}, self, vec); }
WICK_OUT_FORM(mv, mv_body, (const Tensor& self, const Tensor& vec));

WICK_AUTOCAST_COMPOSITE(dot, Tags::AutocastWidest, (const Tensor& self, const Tensor& tensor) -> Tensor) { return dot_body(forms::Functional{}, self, tensor); }
WICK_OUT_FORM(dot, dot_body, (const Tensor& self, const Tensor& tensor));

WICK_AUTOCAST_COMPOSITE(baddbmm, Tags::AutocastLow,
                        (const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha)
                            -> Tensor) {
  const auto factor = [&a](const Scalar& value) {
    if (a.is_complex()) return Scalar(value.toComplexDouble());
    return a.is_floating_point() ? Scalar(value.toDouble()) : Scalar(value.toLong());
  };
  const Tensor product = bmm(a, b);
  require_one_dtype(self, a);
  require(broadcasts_to(self.sizes(), product.sizes()), "self {} does not broadcast to the product's sizes {}",
          self.sizes(), product.sizes());
  // A beta of 0 ignores even a NaN.
  const Tensor term =
      !beta.toBool() ? self.masked_fill(scalar_tensor(true, TensorOptions(kBool).device(kCPU)), 0) : self;
  return scaled(product, factor(alpha)).add_(term, factor(beta));
}

WICK_OUT_BY_COPY(baddbmm, Overlap::Identical,
                 (const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha));

WICK_COMPOSITE(outer, (const Tensor& self, const Tensor& vec2) -> Tensor) {
  require_ranks(self, 1, vec2, 1);
  return self.unsqueeze(1) * vec2;
}

WICK_OUT_BY_COPY(outer, Overlap::None, (const Tensor& self, const Tensor& vec2));

WICK_OUT_BY_COPY(linear, Overlap::Identical, (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias));

WICK_AUTOCAST_COMPOSITE(linear, Tags::AutocastLow,
                        (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias) -> Tensor) {
  const Tensor offset = bias.value_or(Tensor());
  require(input.defined() && weight.defined(), "the input or the weight is undefined; give it a value first");
  if (quantized::is_quantized(weight)) return ops::quantized_linear(input, weight, offset);
  if (weight.dim() == 2 && (!offset.defined() || offset.sizes() == weight.sizes().slice(0, 1))) {
    return ops::linear(input, weight, offset);
  }
  // A weight may also be a vector, and a bias anything that broadcasts to the result.
  Tensor product = weight.dim() == 1 ? matmul(input, weight) : ops::linear(input, weight, Tensor());
  if (!offset.defined()) return product;
  require_one_dtype(input, offset);
  require(broadcasts_to(offset.sizes(), product.sizes()), "bias {} does not broadcast to the result's sizes {}",
          offset.sizes(), product.sizes());
  return product + offset;
}

Tensor Tensor::matmul(const Tensor& other) const { return wick::matmul(*this, other); }
Tensor Tensor::mm(const Tensor& other) const { return wick::mm(*this, other); }
Tensor Tensor::bmm(const Tensor& other) const { return wick::bmm(*this, other); }
Tensor Tensor::mv(const Tensor& vector) const { return wick::mv(*this, vector); }
Tensor Tensor::dot(const Tensor& other) const { return wick::dot(*this, other); }

Tensor Tensor::outer(const Tensor& vec2) const { return wick::outer(*this, vec2); }

Tensor Tensor::baddbmm(const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha) const {
  return wick::baddbmm(*this, a, b, beta, alpha);
}

WICK_COMPOSITE_METHOD(baddbmm_, (const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta,
                                 const Scalar& alpha) -> Tensor&) {
  const autocast::Override off;
  // Autograd saves the factors, so one that shares memory with `self` must be copied before the write.
  const auto kept = [&self](const Tensor& factor) { return factor.is_alias_of(self) ? factor.clone() : factor; };
  const Tensor result = wick::baddbmm(self, kept(a), kept(b), beta, alpha);
  require_sizes("self", self, result.sizes());
  return self.copy_(result);
}

}  // namespace wick
