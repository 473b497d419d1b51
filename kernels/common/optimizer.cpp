#include "kernels/common/optimizer.h"

#include "src/core/visit_dtype.h"

namespace wick {
namespace {

bool is_flat_beside(const Tensor& param, const Tensor& tensor, ScalarType dtype) {
  if (tensor.scalar_type() != dtype) return false;
  if (param.is_contiguous()) return tensor.is_contiguous();
  return tensor.spec().same_layout(param.spec().dense_like(dtype));
}

}  // namespace

FlatOperands::FlatOperands(ArrayRef<TensorList> lists, size_t index, ScalarType dtype) : lists_(lists), index_(index) {
  const Tensor& param = lists[kParamList][index];
  for (size_t list = 0; list < lists.size(); ++list) {
    if (lists[list].empty()) continue;
    const Tensor& original = lists[list][index];
    const ScalarType wanted = list < kFirstStateList ? dtype : widened(dtype);
    if (!is_flat_beside(param, original, wanted)) {
      const TensorSpec flat = param.spec().dense_like(wanted);
      copies_[list] = original.new_empty_strided(flat.sizes, flat.strides, wanted).copy_(original);
    }
    data_[list] = (copies_[list].defined() ? copies_[list] : original).data_ptr();
  }
}

void FlatOperands::write_back() const {
  for (size_t list = 0; list < lists_.size(); ++list) {
    // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
    if (list != kGradList && copies_[list].defined()) lists_[list][index_].data().copy_(copies_[list]);
  }
}

}  // namespace wick
