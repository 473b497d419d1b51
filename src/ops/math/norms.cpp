#include <wick/ops/norms.h>

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "src/common/pieces.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

TensorSpec distances_rule(const Tensor& x1, const Tensor& x2, double p) {
  require(x1.dim() == 3 && x2.dim() == 3 && x1.size(0) == x2.size(0) && x1.size(2) == x2.size(2),
          "the points {} and {} must be [..., m, d] and [..., n, d]", x1.sizes(), x2.sizes());
  require_floating("x1", x1.scalar_type());
  require_dtype("x2", x2, x1.scalar_type());
  require(p >= 0, "p is {}; use 0 or more", p);
  return TensorSpec::dense({x1.size(0), x1.size(1), x2.size(1)}, x1.scalar_type());
}

TensorSpec distances_backward_rule(const Tensor& grad_output, const Tensor& x1, const Tensor& x2, const Tensor& result,
                                   double p) {
  const TensorSpec expected = distances_rule(x1, x2, p);
  require_sizes("grad_output", grad_output, expected.sizes);
  require_sizes("result", result, expected.sizes);
  return TensorSpec::dense(x1.sizes(), x1.scalar_type());
}

/// The gradient of `x1`. One that will be differentiated in turn is composed, and keeps every difference in memory.
Tensor distances_gradient(const Tensor& grad, const Tensor& x1, const Tensor& x2, const Tensor& result, double p) {
  if (!GradMode::is_enabled()) return ops::distances_backward(grad, x1, x2, result, p);
  if (p == 0) return zeros_like(x1);
  const Tensor differences = widen(x1).unsqueeze(2) - widen(x2).unsqueeze(1);
  const Tensor lengths = result.unsqueeze(3);
  Tensor slopes = where(lengths == 0, 0, differences / where(lengths == 0, 1, lengths));
  if (std::isinf(p)) {
    slopes = differences.sign() * (differences.abs().to(result.scalar_type()) == lengths);
  } else if (p != 2) {
    slopes = slopes.sign() * where(slopes == 0, 1, slopes).abs().pow(p - 1);
  }
  return (slopes * grad.unsqueeze(3)).sum(2).to(x1.scalar_type());
}

/// |a|^2 - 2ab + |b|^2 as one matrix product, which is quick but loses the digits of small distances.
Tensor euclidean_by_product(const Tensor& a, const Tensor& b) {
  const Tensor a_squares = a.square().sum(-1, true);
  const Tensor b_squares = b.square().sum(-1, true);
  const Tensor squares =
      matmul(cat({-2 * a, a_squares, ones_like(a_squares)}, -1), cat({b, ones_like(b_squares), b_squares}, -1).mT());
  if (!squares.requires_grad()) return squares.clamp_min_(0).sqrt_();
  return where(squares <= 0, 0, where(squares <= 0, 1, squares).sqrt());
}

Tensor in_norm_dtype(const Tensor& self, optional<ScalarType> dtype) {
  require_floating_or_complex("the input", self.scalar_type());
  if (!dtype) return self;
  require(isComplexType(*dtype) == self.is_complex() && promote_types(self.scalar_type(), *dtype) == dtype,
          "{} is not a wider form of {}; pass one, or convert with .to()", *dtype, self.scalar_type());
  return self.to(*dtype);
}

/// Applies `reduce` to the matrices in two dimensions, which it finds last.
Tensor over_matrices(const Tensor& self, IntArrayRef dims, bool keepdim, optional<ScalarType> dtype,
                     FunctionRef<Tensor(const Tensor&)> reduce) {
  require_rank("the input", self, 2);
  require(dims.size() == 2, "dim is {}; name two dimensions", dims);
  const Dims axes = wrap_dims(dims, self.dim());
  Tensor norms = reduce(in_norm_dtype(self, dtype).movedim(axes, {-2, -1}));
  return keepdim ? norms.unsqueeze(std::min(axes[0], axes[1])).unsqueeze(std::max(axes[0], axes[1])) : norms;
}

}  // namespace

constinit decltype(ops::distances) ops::distances{
    "distances(x1, x2, p)", distances_rule, Tags::None,
    gradient("x1", "grad, x1, x2, result, p",
             [](const Tensor& grad, const Tensor& x1, const Tensor& x2, const Tensor& result, double p) {
               return distances_gradient(grad, x1, x2, result, p);
             }),
    gradient("x2", "grad, x1, x2, result, p",
             [](const Tensor& grad, const Tensor& x1, const Tensor& x2, const Tensor& result, double p) {
               // NOLINTNEXTLINE(readability-suspicious-call-argument)
               return distances_gradient(grad.mT(), x2, x1, result.mT(), p);
             })};

constinit decltype(ops::distances_backward) ops::distances_backward{
    "distances_backward(grad_output, x1, x2, result, p)", distances_backward_rule, Tags::None, kNoDerivative};

WICK_COMPOSITE_FORMS(linalg_vector_norm, (OUT),
                     (const Tensor& self, const Scalar& ord, OptionalIntArrayRef dim, bool keepdim,
                      optional<ScalarType> dtype)
                         ->Tensor) {
  return norm(in_norm_dtype(self, dtype), ord, dim, keepdim);
}

WICK_COMPOSITE_FORMS(
    linalg_matrix_norm, (OUT),
    (const Tensor& self, const Scalar& ord, IntArrayRef dim, bool keepdim, optional<ScalarType> dtype)->Tensor) {
  const double order = ord.toDouble();
  const double size = std::abs(order);
  require(size == 1 || size == 2 || std::isinf(size), "the order is {}; use 1, 2 or infinity, or minus one of those",
          order);
  return over_matrices(self, dim, keepdim, dtype, [&](const Tensor& matrices) {
    const Tensor sizes = size == 2 ? linalg_svdvals(matrices) : matrices.abs().sum(size == 1 ? -2 : -1);
    if (order > 0 && sizes.size(-1) == 0) return sizes.sum(-1);
    return order > 0 ? sizes.amax(-1) : sizes.amin(-1);
  });
}

WICK_COMPOSITE_FORMS(
    linalg_matrix_norm, (OUT),
    (const Tensor& self, std::string_view ord, IntArrayRef dim, bool keepdim, optional<ScalarType> dtype)->Tensor) {
  require(ord == "fro" || ord == "nuc", R"(the order is "{}"; use "fro", "nuc" or a number)", ord);
  return over_matrices(self, dim, keepdim, dtype, [&](const Tensor& matrices) {
    return ord == "fro" ? norm(matrices, 2, {-2, -1}) : linalg_svdvals(matrices).sum(-1);
  });
}

WICK_COMPOSITE_FORMS(linalg_norm, (OUT),
                     (const Tensor& self, const optional<Scalar>& ord, OptionalIntArrayRef dim, bool keepdim,
                      optional<ScalarType> dtype)
                         ->Tensor) {
  const auto count = dim.has_value() ? static_cast<int64_t>(dim.size()) : self.dim();
  require((!ord && !dim.has_value()) || count == 1 || count == 2, "there are {} dimensions to reduce; name one or two",
          count);
  if (!ord || count == 1) return linalg_vector_norm(self, ord.value_or(2), dim, keepdim, dtype);
  return linalg_matrix_norm(self, *ord, dim.has_value() ? Dims(dim) : Dims{0, 1}, keepdim, dtype);
}

WICK_COMPOSITE_FORMS(linalg_norm, (OUT),
                     (const Tensor& self, std::string_view ord, OptionalIntArrayRef dim, bool keepdim,
                      optional<ScalarType> dtype)
                         ->Tensor) {
  if (!dim.has_value()) require_rank("the input", self, 2, 2);
  return linalg_matrix_norm(self, ord, dim.has_value() ? Dims(dim) : Dims{0, 1}, keepdim, dtype);
}

WICK_AUTOCAST_COMPOSITE_FORMS(frobenius_norm, Tags::AutocastFloatOnGpu, (OUT),
                              (const Tensor& self, IntArrayRef dim, bool keepdim)->Tensor) {
  require(dim.size() <= 2, "dim is {}; name at most two dimensions", dim);
  return norm(self, 2, dim, keepdim);
}

WICK_AUTOCAST_COMPOSITE_FORMS(nuclear_norm, Tags::AutocastFloatOnGpu, (OUT),
                              (const Tensor& self, bool keepdim)->Tensor) {
  return linalg_norm(self, "nuc", nullopt, keepdim);
}

WICK_AUTOCAST_COMPOSITE_FORMS(nuclear_norm, Tags::AutocastFloatOnGpu, (OUT),
                              (const Tensor& self, IntArrayRef dim, bool keepdim)->Tensor) {
  return linalg_matrix_norm(self, "nuc", dim, keepdim);
}

WICK_AUTOCAST_COMPOSITE_FORMS(renorm, Tags::AutocastFloatOnGpu, (METHOD, IN_PLACE_METHOD, OUT),
                              (const Tensor& self, const Scalar& p, int64_t dim, const Scalar& maxnorm)->Tensor) {
  require_rank("self", self, 2);
  require(p.toDouble() > 0 && maxnorm.toDouble() >= 0,
          "p is {} and maxnorm is {}; use more than 0 for p, and no less for maxnorm", p, maxnorm);
  Dims others;
  for (int64_t other = 0; other < self.dim(); ++other) others.push_back(other);
  others.erase(wrap_dim(dim, self.dim()));
  // PyTorch's margin, which keeps a scaled norm from rounding to more than the limit.
  constexpr double kMargin = 1e-7;
  const Tensor sizes = norm(widen(self), p, others, true);
  return (self * where(sizes > maxnorm, maxnorm / (sizes + kMargin), 1)).to(self.scalar_type());
}

WICK_AUTOCAST_COMPOSITE_FORMS(dist, Tags::AutocastFloatOnGpu, (METHOD, OUT),
                              (const Tensor& self, const Tensor& other, const Scalar& p)->Tensor) {
  return norm(self - other, p);
}

WICK_COMPOSITE(pairwise_distance, (const Tensor& x1, const Tensor& x2, double p, double eps, bool keepdim) -> Tensor) {
  return norm(x1 - x2 + eps, p, -1, keepdim);
}

WICK_AUTOCAST_COMPOSITE(cdist, Tags::AutocastFloat,
                        (const Tensor& x1, const Tensor& x2, double p, optional<int64_t> compute_mode) -> Tensor) {
  require(x1.dim() >= 2 && x2.dim() >= 2 && x1.size(-1) == x2.size(-1),
          "the points {} and {} must be [..., m, d] and [..., n, d]", x1.sizes(), x2.sizes());
  const int64_t how = compute_mode.value_or(0);
  require(how >= 0 && how <= 2, "compute_mode is {}; use 0, 1 or 2", how);
  require_floating("x1", x1.scalar_type());
  constexpr int64_t kMostRowsWithoutProduct = 25;
  if (p == 2 && (how == 1 || (how == 0 && std::max(x1.size(-2), x2.size(-2)) > kMostRowsWithoutProduct))) {
    require_dtype("x2", x2, x1.scalar_type());
    return euclidean_by_product(widen(x1), widen(x2)).to(x1.scalar_type());
  }
  Dims sizes = broadcast_sizes(leading_sizes(x1, -2), leading_sizes(x2, -2));
  const auto batched = [&sizes](const Tensor& x) {
    Dims expanded = sizes;
    expanded.append({x.size(-2), x.size(-1)});
    return x.expand(expanded).reshape({count_of(sizes), x.size(-2), x.size(-1)});
  };
  const Tensor distances = ops::distances(batched(x1), batched(x2), p);
  sizes.append({x1.size(-2), x2.size(-2)});
  return distances.view(sizes);
}

WICK_AUTOCAST_COMPOSITE(pdist, Tags::AutocastFloatOnGpu, (const Tensor& self, double p) -> Tensor) {
  require_rank("self", self, 2, 2);
  const int64_t count = self.size(0);
  // A few rows at a time, against themselves and the later ones. Few enough that little is computed twice.
  const int64_t step = std::max<int64_t>(count / 16, 64);
  std::vector<Tensor> parts;
  for (int64_t first = 0; first == 0 || first < count; first += step) {
    const Tensor block =
        ops::distances(self.slice(0, first, first + step).unsqueeze(0), self.slice(0, first).unsqueeze(0), p)[0];
    parts.push_back(block.flatten().slice(0, 0, 0));
    for (int64_t row = 0; row < block.size(0); ++row) parts.push_back(block[row].slice(0, row + 1));
  }
  return cat(parts);
}

}  // namespace wick
