#include "kernels/common/matrix_product.h"

#include <algorithm>

namespace wick {
namespace {

// Dimensions count from the end here, 1 being the last, and those that a tensor lacks have size 1.

int64_t size_from_end(const TensorSpec& spec, int64_t dim) {
  return dim > spec.dim() ? 1 : spec.sizes[spec.dim() - dim];
}

int64_t stride_from_end(const TensorSpec& spec, int64_t dim, int64_t if_single) {
  return size_from_end(spec, dim) == 1 ? if_single : spec.strides[spec.dim() - dim];
}

}  // namespace

MatrixProduct::MatrixProduct(const TensorSpec& left, const TensorSpec& right)
    : rows(size_from_end(left, 2)), depth(size_from_end(left, 1)) {
  a.row_stride = stride_from_end(left, 2, 1);
  a.column_stride = stride_from_end(left, 1, 1);
  if (right.dim() == 1) {
    b.row_stride = stride_from_end(right, 1, 1);
  } else {
    columns = size_from_end(right, 1);
    b.row_stride = stride_from_end(right, 2, 1);
    b.column_stride = stride_from_end(right, 1, 1);
  }
  for (int64_t dim = std::max(left.dim(), right.dim()); dim > 2; --dim) {
    const int64_t size = std::max(size_from_end(left, dim), size_from_end(right, dim));
    if (size == 1) continue;
    batch.push_back(size);
    a.batch_strides.push_back(stride_from_end(left, dim, 0));
    b.batch_strides.push_back(stride_from_end(right, dim, 0));
  }
  fold_batch_into_rows();
}

void MatrixProduct::fold_batch_into_rows() {
  while (!batch.empty() && b.batch_strides.back() == 0) {
    if (rows == 1) a.row_stride = a.batch_strides.back();
    if (a.batch_strides.back() != rows * a.row_stride) return;
    rows *= batch.back();
    for (Dims* dims : {&batch, &a.batch_strides, &b.batch_strides}) dims->erase(dims->size() - 1);
  }
}

int64_t MatrixProduct::batch_count() const {
  int64_t count = 1;
  for (const int64_t size : batch) count *= size;
  return count;
}

int64_t MatrixProduct::offset_of(const Operand& operand, int64_t product) const {
  int64_t offset = 0;
  for (size_t dim = batch.size(); dim-- > 0; product /= batch[dim]) {
    offset += (product % batch[dim]) * operand.batch_strides[dim];
  }
  return offset;
}

}  // namespace wick
