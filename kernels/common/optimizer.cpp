#include "kernels/common/optimizer.h"

#include "src/core/visit_dtype.h"

#include <algorithm>
#include <cmath>

namespace wick {

AdamCoefficients::AdamCoefficients(int64_t step, double lr, double first_beta, double second_beta, double epsilon,
                                   double decay, bool decoupled)
    : beta1(first_beta),
      beta2(second_beta),
      eps(epsilon),
      weight_decay(decoupled ? 0 : decay),
      shrink(decoupled ? 1 - (lr * decay) : 1),
      step_size(lr / (1 - std::pow(beta1, step))),
      root_scale(1 / std::sqrt(1 - std::pow(beta2, step))) {}

FlatOperands::FlatOperands(std::initializer_list<const Tensor*> tensors) {
  std::copy(tensors.begin(), tensors.end(), originals_.begin());
  const Tensor& param = *originals_[0];
  const TensorSpec flat = param.spec().dense_like(widened(param.scalar_type()));
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Tensor& original = *originals_[i];
    if (!original.defined() || (original.scalar_type() == flat.dtype && original.spec().same_layout(flat))) continue;
    copies_[i] = original.new_empty_strided(flat.sizes, flat.strides, flat.dtype).copy_(original);
  }
}

void FlatOperands::write_back() const {
  constexpr size_t kGrad = 1;
  for (size_t i = 0; i < kCapacity; ++i) {
    // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
    if (i != kGrad && copies_[i].defined()) originals_[i]->data().copy_(copies_[i]);
  }
}

}  // namespace wick
