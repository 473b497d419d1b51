#pragma once

#include <string_view>

#include "kernels/common/matrix_product.h"
#include "kernels/cpu/work.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu::WICK_SIMD {

/// A callback for each part of the result, made when that part is complete and still in the cache. The rows of a batch
/// are numbered consecutively.
using FinishMatrix = FunctionRef<void(Span rows, Span columns)>;

/// The data of a `MatrixProduct`: out = alpha * a b + addend.
template <class In>
struct GemmData {
  const In* a = nullptr;
  const In* b = nullptr;
  Widened<In>* out = nullptr;
  /// Null, or `out` itself, or else one contiguous row for all, in which case there is more than one column.
  const Widened<In>* addend = nullptr;
  Widened<In> alpha = 1;
  /// Null unless there is more than one column.
  const FinishMatrix* finish = nullptr;
};

/// Multiplies floating matrices that are not empty, on all threads. Returns the name of the algorithm.
template <class In>
std::string_view gemm(const MatrixProduct& product, const GemmData<In>& data);

}  // namespace wick::cpu::WICK_SIMD
