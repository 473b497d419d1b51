// The operators that move, add or multiply complex arrays. Most are the real operator on a view that has the two parts
// in a last dimension.

#include <wick/ops.h>

#include "kernels/composed/devices.h"
#include "src/common/reduction.h"

namespace wick::cpu {
namespace {

Tensor pairs_of(const Tensor& out) { return view_as_real(out.data()); }
/// An operand, with the dtype and the device of `out`.
Tensor pairs_for(const Tensor& out, const Tensor& operand) { return view_as_real(operand.to(out.options())); }
Tensor as_vector_if_scalar(const Tensor& tensor) { return tensor.dim() == 0 ? tensor.unsqueeze(0) : tensor; }

/// The same index for both parts.
Tensor index_of_pairs(const Tensor& index) {
  Dims sizes = as_vector_if_scalar(index).sizes();
  sizes.push_back(2);
  return index.unsqueeze(-1).expand(sizes);
}

/// The pairs of an output that starts as `self`, which it may be.
Tensor pairs_to_update(const Tensor& out, const Tensor& self) {
  if (!out.is_alias_of(self)) write_output(out, self);
  return pairs_of(as_vector_if_scalar(out));
}

void copy_complex(const Tensor& out, const Tensor& source, const TensorSpec& /*spec*/) {
  if (out.scalar_type() == kBool) return write_output(out, (real(source) != 0) | (imag(source) != 0));
  if (!out.is_complex()) return write_output(out, real(source));
  if (source.is_complex()) {
    // One complex64 moves as one int64, which spares the short inner loop.
    if (out.scalar_type() == kComplexFloat && source.scalar_type() == kComplexFloat)
      return write_output(out.view(kLong), source.view(kLong));
    return write_output(pairs_of(out), view_as_real(source));
  }
  const Tensor re = source.to(out.device(), toRealValueType(out.scalar_type()));
  ops::complex.out(out.data(), re.expand(out.sizes()), re.new_zeros({}));
}

void fill_complex(const Tensor& out, const TensorSpec& /*spec*/, Device /*device*/, const Scalar& value) {
  const std::complex<double> number = value.toComplexDouble();
  pairs_of(out).fill_(number.real());
  if (number != 0.0) imag(out.data()).fill_(number.imag());
}

template <auto& kOp, class... Operands>
void pairwise(const Tensor& out, const Operands&... operands) {
  kOp.out(pairs_of(out), pairs_for(out, operands)...);
}

void where_complex(const Tensor& out, const Tensor& condition, const Tensor& self, const Tensor& other) {
  ops::where.out(pairs_of(out), condition.to(out.device()).unsqueeze(-1), pairs_for(out, self), pairs_for(out, other));
}

void masked_fill_complex(const Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& value) {
  const Tensor pairs = pairs_to_update(out, self);
  const Tensor parts = view_as_real(value.to(out.scalar_type()));
  for (const int64_t part : {0, 1}) pairs.select(-1, part).masked_fill_(mask, parts[part]);
}

void cat_complex(const Tensor& out, TensorList tensors, int64_t dim) {
  int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    write_output(out.narrow(dim, start, tensor.size(dim)), tensor);
    start += tensor.size(dim);
  }
}

/// For an operator whose other arguments would not fit a tensor with one more dimension.
template <auto& kOp, class... Arguments>
void each_part(const Tensor& out, const Tensor& self, Arguments... arguments) {
  ops::complex.out(out.data(), kOp(real(self), arguments...), kOp(imag(self), arguments...));
}

/// Shortens the last dimension without changing its sum. Unlike the parts' own sums, this reads whole vectors.
Tensor folded(const Tensor& terms) {
  constexpr int64_t kWidth = 64;
  const int64_t whole = terms.size(-1) / kWidth * kWidth;
  if (whole < 2 * kWidth) return terms;
  const Tensor sums =
      view_as_complex(view_as_real(terms.slice(-1, 0, whole).unflatten(-1, {-1, kWidth})).sum(-3).contiguous());
  sums.slice(-1, 0, terms.size(-1) - whole).add_(terms.slice(-1, whole));
  return sums;
}

template <auto& kOp>
void reduce_complex(const Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype) {
  const Tensor terms = self.to(dtype);
  if (!terms.is_complex()) return kOp.out(out.data(), terms, dims, keepdim, dtype);
  if (terms.numel() == 0) return each_part<kOp>(out, terms, dims, keepdim, toRealValueType(dtype));
  if (out.numel() == 1 && terms.dim() > 1 && terms.is_contiguous())
    return reduce_complex<kOp>(out, terms.flatten(), {}, keepdim, dtype);
  Tensor sums = terms;
  // The outer dimensions come first, since each part of a row is then a column like any other.
  const Dims reduced = reduced_flags(terms.sizes().size(), dims);
  Dims outer;
  for (int64_t dim = 0; dim + 1 < terms.dim(); ++dim) {
    if (reduced[dim] != 0) outer.push_back(dim);
  }
  if (!outer.empty()) sums = view_as_complex(view_as_real(sums).sum(outer, true).contiguous());
  if (terms.dim() > 0 && reduced.back() != 0) sums = view_as_complex(view_as_real(folded(sums)).sum(-2).contiguous());
  write_output(out, sums.reshape(out.sizes()));
  if (&kOp == &ops::mean) view_as_real(out.data()).div_(terms.numel() / out.numel());
}

template <auto& kOp>
void truth_complex(const Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim) {
  kOp.out(out.data(), self.to(kBool), dims, keepdim);
}

void cumsum_complex(const Tensor& out, const Tensor& self, int64_t dim, ScalarType dtype) {
  const Tensor terms = self.to(dtype);
  if (!terms.is_complex()) return ops::cumsum.out(out.data(), terms, dim, dtype);
  each_part<ops::cumsum>(out, terms, dim, toRealValueType(dtype));
}

/// Scans the products of neighbouring pairs, which is half as long a line, and fills in the rest.
void multiply_through(const Tensor& line, int64_t dim) {
  const int64_t length = line.size(dim);
  if (length < 2) return;
  const Tensor odd = line.slice(dim, 1, length, 2);
  const Tensor pairs = odd * line.slice(dim, 0, length - 1, 2);
  multiply_through(pairs, dim);
  odd.copy_(pairs);
  line.slice(dim, 2, length, 2).mul_(pairs.narrow(dim, 0, (length - 1) / 2));
}

void cumprod_complex(const Tensor& out, const Tensor& self, int64_t dim, ScalarType /*dtype*/) {
  multiply_through(as_vector_if_scalar(out.data().copy_(self)), dim);
}

void gather_complex(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index) {
  ops::gather.out(pairs_of(as_vector_if_scalar(out)), view_as_real(as_vector_if_scalar(self)), dim,
                  index_of_pairs(index));
}

void require_linear(ops::Put put) {
  require(put == ops::Put::Assign || put == ops::Put::Add,
          "complex values can only be assigned or added; convert them to real ones");
}

void scatter_complex(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
                     ops::Put put) {
  require_linear(put);
  const Tensor pairs = pairs_to_update(out, self);
  ops::scatter.in_place(pairs, pairs, dim, index_of_pairs(index), view_as_real(as_vector_if_scalar(values)), put);
}

void index_complex(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps) {
  ops::index.out(pairs_of(out), view_as_real(self), dim, indices, wraps);
}

void index_put_complex(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps,
                       const Tensor& values, ops::Put put) {
  require_linear(put);
  const Tensor pairs = pairs_to_update(out, self);
  ops::index_put.in_place(pairs, pairs, dim, indices, wraps, pairs_for(out, values), put);
}

void embedding_complex(const Tensor& out, const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                       bool /*scale_grad_by_freq*/) {
  index_complex(out, weight, 0, indices, false);
}

/// One real product: the pairs of a row of `a` meet the pairs of b and of i * b.
Tensor complex_product(const Tensor& a, const Tensor& b) {
  if (b.dim() == 1) return complex_product(a, b.unsqueeze(1)).squeeze(-1);
  const Tensor turned = view_as_real(stack({b, b * std::complex<double>(0, 1)}, -2)).flatten(-2).flatten(-3, -2);
  return view_as_complex(ops::matmul(view_as_real(a).flatten(-2), turned).unflatten(-1, {b.size(-1), 2}));
}

void matmul_complex(const Tensor& out, const Tensor& a, const Tensor& b) { write_output(out, complex_product(a, b)); }

void addmm_complex(const Tensor& out, const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta,
                   const Scalar& alpha) {
  const Tensor product = complex_product(a, b).mul_(alpha);
  write_output(out, beta.toBool() ? product.add_(self, beta) : product);
}

void linear_complex(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias) {
  const Tensor product = complex_product(input, weight.t());
  write_output(out, bias.defined() ? product.add_(bias) : product);
}

}  // namespace

void register_complex_array_kernels() {
  set_composed_complex_kernel(ops::copy, copy_complex);
  set_composed_complex_kernel(ops::fill, fill_complex);
  set_composed_complex_kernel(ops::add, pairwise<ops::add>);
  set_composed_complex_kernel(ops::sub, pairwise<ops::sub>);
  set_composed_complex_kernel(ops::neg, pairwise<ops::neg>);
  set_composed_complex_kernel(ops::where, where_complex);
  set_composed_complex_kernel(ops::masked_fill, masked_fill_complex);
  set_composed_complex_kernel(ops::cat, cat_complex);
  set_composed_complex_kernel(ops::flip, [](const Tensor& out, const Tensor& self, IntArrayRef dims) {
    ops::flip.out(pairs_of(out), view_as_real(self), dims);
  });
  set_composed_complex_kernel(ops::band, each_part<ops::band>);
  set_composed_complex_kernel(ops::pad, each_part<ops::pad>);
  set_composed_complex_kernel(ops::sum, reduce_complex<ops::sum>);
  set_composed_complex_kernel(ops::mean, reduce_complex<ops::mean>);
  set_composed_complex_kernel(ops::all, truth_complex<ops::all>);
  set_composed_complex_kernel(ops::any, truth_complex<ops::any>);
  set_composed_complex_kernel(ops::cumsum, cumsum_complex);
  set_composed_complex_kernel(ops::cumprod, cumprod_complex);
  set_composed_complex_kernel(ops::gather, gather_complex);
  set_composed_complex_kernel(ops::scatter, scatter_complex);
  set_composed_complex_kernel(ops::index, index_complex);
  set_composed_complex_kernel(ops::index_put, index_put_complex);
  set_composed_complex_kernel(ops::embedding, embedding_complex);
  set_composed_complex_kernel(ops::matmul, matmul_complex);
  set_composed_complex_kernel(ops::addmm, addmm_complex);
  set_composed_complex_kernel(ops::linear, linear_complex);
}

}  // namespace wick::cpu
