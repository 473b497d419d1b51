#pragma once

#include <wick/core/tensor_spec.h>

namespace wick {

/// A `matmul` of any ranks, as a batch of products [rows, depth] by [depth, columns] whose results follow one another.
struct MatrixProduct {
  struct Operand {
    int64_t row_stride = 1;
    int64_t column_stride = 1;
    /// One for each size in `batch`, and 0 where the operand is broadcast.
    Dims batch_strides;
  };

  /// Batch dimensions over which `right` is broadcast become more rows wherever the strides of `left` allow.
  /// The stride along a size of 1 is given as 1. The result must not be empty.
  MatrixProduct(const TensorSpec& left, const TensorSpec& right);

  int64_t batch_count() const;
  /// Where the operand's matrix for one product of the batch starts.
  int64_t offset_of(const Operand& operand, int64_t product) const;

  int64_t rows = 1;
  int64_t columns = 1;
  int64_t depth = 1;
  Dims batch;
  Operand a;
  Operand b;

 private:
  void fold_batch_into_rows();
};

}  // namespace wick
