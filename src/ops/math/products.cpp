// Products that are composed of `matmul` and `mul`.

#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// beta * self + alpha * product. A `beta` of 0 ignores even a NaN.
Tensor scaled_sum(const Tensor& self, const Tensor& product, const Scalar& beta, const Scalar& alpha) {
  require(broadcast_sizes(self.sizes(), product.sizes()) == product.sizes(),
          "self {} does not broadcast to the product's sizes {}", self.sizes(), product.sizes());
  const Tensor term =
      beta.toBool() ? self : self.masked_fill(scalar_tensor(true, TensorOptions(kBool).device(kCPU)), 0);
  return add(alpha.isIntegral(true) && alpha.toLong() == 1 ? product : product * alpha, term, beta);
}

/// The product of the matrices from `first` to `last`, which `splits` says where to divide.
Tensor chain_product(TensorList matrices, const std::vector<std::vector<size_t>>& splits, size_t first, size_t last) {
  if (first == last) return matrices[first];
  const size_t split = splits[first][last];
  return mm(chain_product(matrices, splits, first, split), chain_product(matrices, splits, split + 1, last));
}

/// For each stretch of a chain of matrices, the last one of the left factor in its cheapest product.
std::vector<std::vector<size_t>> cheapest_splits(TensorList matrices) {
  const size_t count = matrices.size();
  std::vector costs(count, std::vector<double>(count));
  std::vector splits(count, std::vector<size_t>(count));
  for (size_t reach = 1; reach < count; ++reach) {
    for (size_t first = 0, last = reach; last < count; ++first, ++last) {
      const auto area = static_cast<double>(matrices[first].size(0)) * static_cast<double>(matrices[last].size(1));
      for (size_t split = first; split < last; ++split) {
        const double cost =
            costs[first][split] + costs[split + 1][last] + (area * static_cast<double>(matrices[split].size(1)));
        if (split == first || cost < costs[first][last])
          std::tie(costs[first][last], splits[first][last]) = std::pair(cost, split);
      }
    }
  }
  return splits;
}

/// The tensor as a matrix, with the dimensions `summed` along its columns. The other sizes are appended to `kept`.
Tensor with_summed_last(const Tensor& tensor, const Dims& summed, Dims& kept) {
  Dims order;
  Dims sizes;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (std::ranges::count(summed, dim) > 0) continue;
    order.push_back(dim);
    sizes.push_back(tensor.size(dim));
  }
  kept.append(sizes);
  order.append(summed);
  const Tensor ordered = tensor.permute(order);
  return ordered.reshape({count_of(sizes), count_of(ordered.sizes().slice(sizes.size()))});
}

}  // namespace

WICK_AUTOCAST_COMPOSITE_FORMS(
    addmv, Tags::AutocastLowOnGpu, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT),
    (const Tensor& self, const Tensor& mat, const Tensor& vec, const Scalar& beta, const Scalar& alpha)->Tensor) {
  require_rank("self", self, 0, 1);
  require_rank("vec", vec, 1, 1);
  return addmm(with_a_dim(self).unsqueeze(1), mat, vec.unsqueeze(1), beta, alpha).squeeze(1);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    addbmm, Tags::AutocastLow, (METHOD, IN_PLACE_METHOD, OUT),
    (const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Scalar& beta, const Scalar& alpha)->Tensor) {
  require(
      batch1.dim() == 3 && batch2.dim() == 3 && batch1.size(0) == batch2.size(0) && batch1.size(2) == batch2.size(1),
      "cannot multiply {} by {}: they must be [b, m, k] and [b, k, n]", batch1.sizes(), batch2.sizes());
  return addmm(self, batch1.transpose(0, 1).flatten(1), batch2.flatten(0, 1), beta, alpha);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    addr, Tags::AutocastLowOnGpu, (METHOD, IN_PLACE_METHOD, OUT),
    (const Tensor& self, const Tensor& vec1, const Tensor& vec2, const Scalar& beta, const Scalar& alpha)->Tensor) {
  if (self.scalar_type() == kBool) return scaled_sum(self, outer(vec1, vec2), beta.toBool(), alpha.toBool());
  return scaled_sum(self, outer(vec1, vec2), beta, alpha);
}

WICK_AUTOCAST_COMPOSITE_FORMS(vdot, Tags::AutocastWidest, (METHOD, OUT),
                              (const Tensor& self, const Tensor& other)->Tensor) {
  return dot(self.conj(), other);
}

WICK_AUTOCAST_COMPOSITE_FORMS(linalg_vecdot, Tags::AutocastLow, (OUT),
                              (const Tensor& x, const Tensor& y, int64_t dim)->Tensor) {
  require_floating_or_complex("x", x.scalar_type());
  require_dtype("y", y, x.scalar_type());
  return (x.conj() * y).sum(dim);
}

WICK_COMPOSITE_FORMS(inner, (METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor) {
  if (self.dim() == 0 || other.dim() == 0) return self * other;
  require(self.size(-1) == other.size(-1), "the last dimensions of {} and {} differ; make them equal", self.sizes(),
          other.sizes());
  return tensordot(self, other, -1, -1);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    tensordot, Tags::AutocastWidest, (OUT),
    (const Tensor& self, const Tensor& other, IntArrayRef dims_self, IntArrayRef dims_other)->Tensor) {
  require(dims_self.size() == dims_other.size(), "{} and {} differ in length; name the dimensions in pairs", dims_self,
          dims_other);
  const Dims left_dims = wrap_dims(dims_self, self.dim());
  const Dims right_dims = wrap_dims(dims_other, other.dim());
  Tensor left = self;
  Tensor right = other;
  for (size_t i = 0; i < left_dims.size(); ++i) {
    const int64_t a = self.size(left_dims[i]);
    const int64_t b = other.size(right_dims[i]);
    require(a == b || a == 1 || b == 1, "dimension {} of {} does not fit dimension {} of {}; make them equal",
            left_dims[i], self.sizes(), right_dims[i], other.sizes());
    if (a == 1 && b != 1) right = right.sum(right_dims[i], true, right.scalar_type());
    if (b == 1 && a != 1) left = left.sum(left_dims[i], true, left.scalar_type());
  }
  Dims sizes;
  const Tensor rows = with_summed_last(left, left_dims, sizes);
  const Tensor columns = with_summed_last(right, right_dims, sizes).t();
  return mm(rows, columns).view(sizes);
}

WICK_COMPOSITE_FORMS(kron, (METHOD, OUT), (const Tensor& self, const Tensor& other)->Tensor) {
  const int64_t rank = std::max(self.dim(), other.dim());
  const auto size_of = [rank](const Tensor& x, int64_t dim) { return dim + x.dim() < rank ? 1 : x.size(dim - rank); };
  Dims outer_sizes;
  Dims inner_sizes;
  Dims sizes;
  for (int64_t dim = 0; dim < rank; ++dim) {
    outer_sizes.append({size_of(self, dim), 1});
    inner_sizes.append({1, size_of(other, dim)});
    sizes.push_back(checked_mul(size_of(self, dim), size_of(other, dim)));
  }
  return (self.contiguous().view(outer_sizes) * other.contiguous().view(inner_sizes)).reshape(sizes);
}

WICK_COMPOSITE_FORMS(linalg_cross, (OUT), (const Tensor& self, const Tensor& other, int64_t dim)->Tensor) {
  require(self.dim() == other.dim() && self.size(dim) == 3 && other.size(dim) == 3,
          "{} and {} need one rank, and 3 elements along dimension {}", self.sizes(), other.sizes(), dim);
  require_dtype("other", other, self.scalar_type());
  const std::vector<Tensor> a = widen(self).unbind(dim);
  const std::vector<Tensor> b = widen(other).unbind(dim);
  const auto minor = [&](size_t i, size_t j) { return (a[i] * b[j]).sub_(a[j] * b[i]); };
  return stack({minor(1, 2), minor(2, 0), minor(0, 1)}, dim).to(self.scalar_type());
}

WICK_AUTOCAST_COMPOSITE_FORMS(cross, Tags::AutocastWidest, (METHOD, OUT),
                              (const Tensor& self, const Tensor& other, optional<int64_t> dim)->Tensor) {
  const int64_t* const first = std::find(self.sizes().begin(), self.sizes().end(), 3);
  require(dim || first != self.sizes().end(), "sizes {} have no dimension of size 3; pass vectors of that length",
          self.sizes());
  return linalg_cross(self, other, dim.value_or(first - self.sizes().begin()));
}

WICK_AUTOCAST_COMPOSITE_FORMS(trace, Tags::AutocastFloatOnCpu, (METHOD, OUT), (const Tensor& self)->Tensor) {
  require_rank("self", self, 2, 2);
  return self.diagonal().sum();
}

WICK_AUTOCAST_COMPOSITE(bilinear, Tags::AutocastWidest,
                        (const Tensor& input1, const Tensor& input2, const Tensor& weight, const optional<Tensor>& bias)
                            -> Tensor) {
  require(weight.dim() == 3 && input1.dim() > 0 && input2.dim() > 0 &&
              leading_sizes(input1, -1, weight.size(2)) == input2.sizes() && input1.size(-1) == weight.size(1),
          "the inputs {} and {} do not fit weight {}: they must be [..., m], [..., n] and [out, m, n]", input1.sizes(),
          input2.sizes(), weight.sizes());
  const Tensor halfway = linear(input2, weight.flatten(0, 1)).unflatten(-1, {weight.size(0), weight.size(1)});
  Tensor result = matmul(halfway, input1.unsqueeze(-1)).squeeze(-1);
  if (!or_undefined(bias).defined()) return result;
  require_sizes("bias", *bias, weight.size(0));
  return result + *bias;
}

WICK_COMPOSITE_FORMS(linalg_multi_dot, (OUT), (TensorList tensors)->Tensor) {
  require(tensors.size() >= 2, "there are {} tensors; pass two or more", tensors.size());
  std::vector<Tensor> matrices = tensors.vec();
  Dims added;
  if (tensors.front().dim() == 1) added.push_back(0);
  if (tensors.back().dim() == 1) added.push_back(1);
  for (const int64_t dim : added) {
    Tensor& vector = dim == 0 ? matrices.front() : matrices.back();
    vector = vector.unsqueeze(dim);
  }
  for (const Tensor& matrix : matrices) require_rank("a factor", matrix, 2, 2);
  return chain_product(matrices, cheapest_splits(matrices), 0, matrices.size() - 1).squeeze(added);
}

WICK_COMPOSITE_FORMS(chain_matmul, (OUT), (TensorList matrices)->Tensor) {
  for (const Tensor& matrix : matrices) require_rank("a factor", matrix, 2, 2);
  return matrices.size() == 1 ? matrices[0].clone() : linalg_multi_dot(matrices);
}

}  // namespace wick
