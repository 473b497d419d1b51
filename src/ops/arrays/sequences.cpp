// Factories of number sequences and of index lists.

#include <wick/ops.h>

#include "src/ops/factory.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

/// The indices of a part of a matrix in which row r has the columns from `starts[r]` up to `ends[r]`.
Tensor indices_between(const Tensor& starts, const Tensor& ends, const TensorOptions& options) {
  const Tensor lengths = ends - starts;
  const Tensor rows = repeat_interleave(lengths);
  const Tensor columns = positions_for(rows, rows.numel()).add_((ends - lengths.cumsum(0)).index_select(0, rows));
  return finish(stack({rows, columns}).to(options.dtype_opt().value_or(kLong)), options);
}

/// For each row, the column in which a diagonal crosses it, held within the matrix.
Tensor diagonal_columns(int64_t rows, int64_t columns, int64_t offset, int64_t shift, Device device) {
  require(rows >= 0 && columns >= 0, "the matrix is {} by {}; use 0 or more", rows, columns);
  return (arange(rows, device) + (std::clamp(offset, -rows - 1, columns) + shift)).clamp_(0, columns);
}

}  // namespace

WICK_COMPOSITE(logspace,
               (const Scalar& start, const Scalar& end, int64_t steps, double base, TensorOptions options) -> Tensor) {
  const bool is_complex = start.isComplex() || end.isComplex();
  const ScalarType dtype =
      options.dtype_opt().value_or(is_complex ? toComplexType(get_default_dtype()) : options.dtype().toScalarType());
  require(dtype != kBool && (!is_complex || isComplexType(dtype)),
          "{} cannot hold the powers from {} to {}; use another dtype", dtype, start, end);
  const auto exponent = [dtype](const Scalar& bound) {
    return isIntegralType(dtype, false) ? Scalar(bound.toLong()) : bound;
  };
  return finish(pow(base, linspace(exponent(start), exponent(end), steps,
                                   TensorOptions(widest_like(dtype)).device(device_for(options))))
                    .to(dtype),
                options);
}

WICK_FACTORY_OUT(logspace, (const Scalar& start, const Scalar& end, int64_t steps, double base));

WICK_COMPOSITE(logspace,
               (const Tensor& start, const Tensor& end, int64_t steps, double base, TensorOptions options) -> Tensor) {
  return logspace(start.item(), end.item(), steps, base, options);
}

WICK_FACTORY_OUT(logspace, (const Tensor& start, const Tensor& end, int64_t steps, double base));

WICK_COMPOSITE(logspace,
               (const Tensor& start, const Scalar& end, int64_t steps, double base, TensorOptions options) -> Tensor) {
  return logspace(start.item(), end, steps, base, options);
}

WICK_FACTORY_OUT(logspace, (const Tensor& start, const Scalar& end, int64_t steps, double base));

WICK_COMPOSITE(logspace,
               (const Scalar& start, const Tensor& end, int64_t steps, double base, TensorOptions options) -> Tensor) {
  return logspace(start, end.item(), steps, base, options);
}

WICK_FACTORY_OUT(logspace, (const Scalar& start, const Tensor& end, int64_t steps, double base));

WICK_COMPOSITE(range, (const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options) -> Tensor) {
  const double steps = std::floor((end.toDouble() - start.toDouble()) / step.toDouble());
  require(steps >= 0 && steps < 0x1p62,
          "steps of {} do not lead from {} to {}; use finite bounds and a step toward the end", step, start, end);
  return finish(ops::arange(static_cast<int64_t>(steps) + 1, options.dtype(), device_for(options), start, step),
                options);
}

WICK_FACTORY_OUT(range, (const Scalar& start, const Scalar& end, const Scalar& step));

WICK_COMPOSITE(range, (const Scalar& start, const Scalar& end, TensorOptions options) -> Tensor) {
  return range(start, end, 1, options);
}

WICK_COMPOSITE(tril_indices, (int64_t row, int64_t col, int64_t offset, TensorOptions options) -> Tensor) {
  const Tensor ends = diagonal_columns(row, col, offset, 1, device_for(options));
  return indices_between(zeros_like(ends), ends, options);
}

WICK_FACTORY_OUT(tril_indices, (int64_t row, int64_t col, int64_t offset));

WICK_COMPOSITE(triu_indices, (int64_t row, int64_t col, int64_t offset, TensorOptions options) -> Tensor) {
  const Tensor starts = diagonal_columns(row, col, offset, 0, device_for(options));
  return indices_between(starts, full_like(starts, col), options);
}

WICK_FACTORY_OUT(triu_indices, (int64_t row, int64_t col, int64_t offset));

}  // namespace wick
