#include <wick/dispatch/op.h>
#include <wick/ops/matrix.h>

#include "kernels/common/matrix_product.h"
#include "kernels/cuda/cublas.h"
#include "kernels/cuda/integer_products.h"
#include "kernels/cuda/kernels.h"

namespace wick::gpu {
namespace {

/// One side of a product as [batch, rows, columns]. It is a view unless its batch dimensions cannot be merged.
Tensor as_batch(const Tensor& tensor, const MatrixProduct& product, const MatrixProduct::Operand& operand, int64_t rows,
                int64_t columns) {
  Dims sizes = product.batch;
  Dims strides = operand.batch_strides;
  sizes.append({rows, columns});
  strides.append({operand.row_stride, operand.column_stride});
  return tensor.as_strided(sizes, strides).reshape({product.batch_count(), rows, columns});
}

/// A product with no empty size, as three batches of matrices.
struct Batches {
  Batches(const Tensor& out, const Tensor& a, const Tensor& b) {
    const MatrixProduct product(a.spec(), b.spec());
    left = as_batch(a, product, product.a, product.rows, product.depth);
    right = as_batch(b, product, product.b, product.depth, product.columns);
    sums = out.view({product.batch_count(), product.rows, product.columns});
  }

  Tensor left;
  Tensor right;
  Tensor sums;
};

/// The vector that `addend` adds to each row of `out`. It is undefined if the rows get different ones.
Tensor row_bias_of(const Tensor& addend, const Tensor& out) {
  if (addend.dim() == 0 || addend.size(-1) != out.size(-1) || addend.is_alias_of(out)) return {};
  if (addend.dim() == 1) return addend;
  return addend.size(0) == 1 || addend.stride(0) == 0 ? addend[0] : Tensor();
}

/// out = alpha * matmul(a, b) + beta * addend. The addend is undefined, or a vector or matrix that broadcasts to the
/// result.
void multiply(const Tensor& result, const Tensor& a, const Tensor& b, const Tensor& addend = {}, const Scalar& beta = 1,
              const Scalar& alpha = 1) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  const Tensor out = result.data();
  const bool has_product = a.size(-1) > 0 && alpha.toDouble() != 0;
  if (has_product && out.is_floating_point()) {
    const auto [left, right, sums] = Batches(out, a, b);
    if (!addend.defined()) return gemm(sums, left, right, alpha.toDouble(), 0);
    const Tensor bias = beta.toDouble() == 1 ? row_bias_of(addend, out) : Tensor();
    if (bias.defined() && gemm_with_bias(sums, left, right, alpha.toDouble(), bias)) return;
    out.copy_(addend);
    return gemm(sums, left, right, alpha.toDouble(), beta.toDouble());
  }

  if (addend.defined()) {
    out.copy_(addend);
    if (beta.toDouble() != 1) out.mul_(out.is_floating_point() ? beta : Scalar(beta.toLong()));
  } else {
    out.zero_();
  }
  if (!has_product) return;
  const auto [left, right, sums] = Batches(out, a, b);
  add_integer_product(sums, left, right, alpha.toLong());
}

void matmul_kernel(const Tensor& out, const Tensor& self, const Tensor& other) { multiply(out, self, other); }

void addmm_kernel(const Tensor& out, const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta,
                  const Scalar& alpha) {
  multiply(out, a, b, beta.toDouble() == 0 ? Tensor() : self, beta, alpha);
}

void linear_kernel(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias) {
  multiply(out, input, weight.t(), bias);
}

}  // namespace

void register_matrix_kernels() {
  set_kernel<matmul_kernel>(ops::matmul);
  set_kernel<addmm_kernel>(ops::addmm);
  set_kernel<linear_kernel>(ops::linear);
}

}  // namespace wick::gpu
