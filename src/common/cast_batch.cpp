#include "src/common/cast_batch.h"

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/core/modes.h"

#include <algorithm>

namespace wick {

bool CastBatch::may_take(const Tensor& tensor) {
  return tensor.defined() && tensor.is_cuda() && tensor.is_floating_point() && tensor.spec().is_dense() &&
         !is_active(modes::kDefer);
}

void CastBatch::offer(const Tensor& tensor, ScalarType dtype) {
  if (count_ == sources_.size() || !may_take(tensor) || tensor.scalar_type() == dtype || !isFloatingType(dtype)) return;
  if (count_ > 0 && (dtype != dtype_ || tensor.device() != sources_[0].device())) return;
  if (std::ranges::any_of(sources_, [&tensor](const Tensor& source) { return source.is_same(tensor); })) return;
  dtype_ = dtype;
  sources_[count_++] = tensor;
}

Tensor CastBatch::result_for(const Tensor& tensor) {
  for (size_t i = 0; count_ > 1 && i < count_; ++i) {
    if (!sources_[i].is_same(tensor)) continue;
    if (!results_[i].defined())
      std::tie(results_[0], results_[1], results_[2]) =
          ops::cast_together(sources_[0], sources_[1], sources_[2], dtype_);
    return results_[i];
  }
  return {};
}

}  // namespace wick
