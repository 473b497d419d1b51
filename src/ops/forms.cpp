#include "src/ops/forms.h"

namespace wick::forms {

Tensor& copy_to_out(Tensor& out, Overlap allowed, ArrayRef<TensorList> inputs, FunctionRef<Tensor()> compute) {
  for (const TensorList tensors : inputs) {
    for (const Tensor& input : tensors) {
      if (allowed == Overlap::Identical) require_same_or_apart(out, input);
      if (allowed == Overlap::None) require_apart(out, input);
    }
  }
  const autocast::Override off;
  const Tensor result = compute();
  ops::copy.out(out, result, result.spec().dense_like(result.scalar_type()));
  return out;
}

}  // namespace wick::forms
