#include "kernels/cpu/simd/matrix.h"

#include <wick/dispatch/op.h>
#include <wick/ops/matrix.h>

#include "kernels/cpu/simd/gemm/integers.h"

namespace wick::cpu::WICK_SIMD {

void start_from_addend(const Tensor& out, const Epilogue& epilogue) {
  if (!epilogue.addend.defined()) {
    out.zero_();
    return;
  }
  out.copy_(epilogue.addend);
  if (epilogue.beta.toDouble() == 1) return;
  out.mul_(out.is_floating_point() ? epilogue.beta : Scalar(epilogue.beta.toLong()));
}

bool is_fused_bias(const Epilogue& epilogue, const MatrixProduct& product) {
  const Tensor& addend = epilogue.addend;
  return epilogue.beta.toDouble() == 1 && product.columns > 1 && addend.numel() == product.columns &&
         addend.size(-1) == product.columns && addend.stride(-1) == 1;
}

namespace {

template <class In>
void multiply_floating(const Tensor& out, const Tensor& a, const Tensor& b, const TensorSpec& b_spec,
                       const Epilogue& epilogue) {
  using T = Widened<In>;
  const MatrixProduct product(a.spec(), b_spec);
  GemmData<In> data{.a = a.data_ptr<In>(),
                    .b = b.data_ptr<In>(),
                    .out = out.data_ptr<T>(),
                    .alpha = static_cast<T>(epilogue.alpha.toDouble()),
                    .finish = epilogue.finish};
  Tensor bias;
  if (epilogue.addend.defined() && is_fused_bias(epilogue, product)) {
    bias = epilogue.addend.to(kScalarTypeOf<T>);
    data.addend = bias.data_ptr<T>();
  } else if (epilogue.addend.defined()) {
    start_from_addend(out, epilogue);
    data.addend = data.out;
  }
  trace_algorithm(gemm(product, data));
}

}  // namespace

void multiply(const Tensor& out, const Tensor& a, const Tensor& b, const TensorSpec& b_spec, const Epilogue& epilogue) {
  const ScalarType sum_type = out.is_floating_point()      ? widened(out.scalar_type())
                              : out.scalar_type() == kLong ? kLong
                                                           : kInt;
  const Tensor sums = sum_type == out.scalar_type() ? out : out.new_empty(out.sizes(), sum_type);
  if (a.size(-1) == 0 || epilogue.alpha.toDouble() == 0) {
    start_from_addend(sums, epilogue);
  } else if (out.is_floating_point()) {
    visit_floating(out.scalar_type(), [&]<class In> { multiply_floating<In>(sums, a, b, b_spec, epilogue); });
  } else {
    trace_algorithm("integer loops");
    start_from_addend(sums, epilogue);
    add_integer_product(sums, a.to(sum_type), b.as_strided(b_spec.sizes, b_spec.strides).to(sum_type),
                        epilogue.alpha.toLong());
  }
  if (!sums.is_same(out)) out.copy_(sums);
}

namespace {

/// A vector is cheap to copy, and the accurate summation of long dot products needs a contiguous one.
Tensor contiguous_if_vector(const Tensor& operand) { return operand.dim() == 1 ? operand.contiguous() : operand; }

void matmul_kernel(const Tensor& out, const Tensor& self, const Tensor& other) {
  const Tensor b = contiguous_if_vector(other);
  multiply(out, contiguous_if_vector(self), b, b.spec(), {});
}

void addmm_kernel(const Tensor& out, const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta,
                  const Scalar& alpha) {
  multiply(out, a, b, b.spec(), {beta.toDouble() == 0 ? Tensor() : self, beta, alpha});
}

void linear_kernel(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias) {
  multiply(out, input, weight, transposed(weight.spec()), {.addend = bias});
}

}  // namespace

void register_matrix_kernels() {
  ops::matmul.set_kernel(kCPU, matmul_kernel);
  ops::addmm.set_kernel(kCPU, addmm_kernel);
  ops::linear.set_kernel(kCPU, linear_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
