#pragma once

#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"

// What the factorizations and the solvers share.

namespace wick::matrices {

inline void require_matrices(std::string_view name, const Tensor& tensor) {
  require_rank(name, tensor, 2);
  const ScalarType precision = toRealValueType(tensor.scalar_type());
  require(precision == kFloat || precision == kDouble, "{} is {}; convert it to float32, float64 or a complex dtype",
          name, tensor.scalar_type());
  // LAPACK counts its workspace in 32 bits too.
  require(std::max(tensor.size(-2), tensor.size(-1)) <= INT32_MAX && tensor.size(-2) * tensor.size(-1) <= INT32_MAX,
          "{} has sizes {}, but a matrix may have at most 2^31 - 1 elements", name, tensor.sizes());
}

inline void require_square(std::string_view name, const Tensor& tensor) {
  require_matrices(name, tensor);
  require(tensor.size(-2) == tensor.size(-1), "{} has sizes {} but must hold square matrices", name, tensor.sizes());
}

inline Dims batch_of(const Tensor& tensor) { return leading_sizes(tensor, -2); }
inline int64_t smaller_side(const Tensor& tensor) { return std::min(tensor.size(-2), tensor.size(-1)); }

inline TensorSpec column_major(Dims batch, int64_t rows, int64_t columns, ScalarType dtype) {
  batch.append({columns, rows});
  TensorSpec spec = TensorSpec::dense(batch, dtype);
  std::swap(spec.sizes[batch.size() - 2], spec.sizes.back());
  std::swap(spec.strides[batch.size() - 2], spec.strides.back());
  return spec;
}

inline TensorSpec column_major_like(const Tensor& model, int64_t rows, int64_t columns) {
  return column_major(batch_of(model), rows, columns, model.scalar_type());
}
inline Tensor in_column_major(const Tensor& tensor) { return tensor.mT().contiguous().mT(); }
inline Tensor identity_for(const Tensor& model, int64_t size) { return eye(size, model.options()); }
inline Tensor diagonals(const Tensor& tensor) { return tensor.diagonal(0, -2, -1); }

/// These are A^-1 B and B A^-1 for one triangle of A.
inline Tensor divide_left(const Tensor& a, const Tensor& b, bool upper, bool unit = false) {
  return ops::solve_triangular(a, b, upper, unit);
}
inline Tensor divide_right(const Tensor& b, const Tensor& a, bool upper, bool unit = false) {
  return ops::solve_triangular(a.mT(), b.mT(), !upper, unit).mT();
}

/// Rows in the `order` that `ops::row_order` gives.
inline Tensor rows_in_order(const Tensor& rows, const Tensor& order) {
  Dims sizes = broadcast_sizes(batch_of(rows), leading_sizes(order, -1));
  sizes.append({rows.size(-2), rows.size(-1)});
  return rows.expand(sizes).gather(-2, order.unsqueeze(-1).expand(sizes));
}

/// Throws if an `info` is not 0. `fault` says what that means, and what to do.
inline void require_no_fault(const Tensor& info, std::string_view fault) {
  const deferral::ReaderName name("checking a factorization");
  if (!info.any().item<bool>()) return;
  const auto first = (info.flatten() != 0).to(kByte).argmax().item<int64_t>();
  reject_as(Error::Kind::LinAlg, "{}the pivot in row {} {}",
            info.dim() > 0 ? fmt::format("in matrix {} of the batch, ", first) : "",
            info.flatten()[first].item<int64_t>() - 1, fault);
}

inline void require_regular(const Tensor& info) {
  require_no_fault(info, "is 0, so the matrix is singular; use linalg_pinv or linalg_lstsq");
}

}  // namespace wick::matrices
