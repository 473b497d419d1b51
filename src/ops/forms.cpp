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

void copy_to_outs(TensorList outs, ArrayRef<TensorList> inputs, TensorList results) {
  for (size_t i = 0; i < outs.size(); ++i) {
    require(results[i].defined(), "result {} is not computed for these arguments; use the functional form", i);
    require(can_cast(results[i].scalar_type(), outs[i].scalar_type()),
            "result {} is {} and cannot be written to a tensor of {}; pass a tensor of its dtype", i,
            results[i].scalar_type(), outs[i].scalar_type());
    require_distinct_elements(outs[i]);
    for (const Tensor& other : outs.slice(0, i)) require_apart(outs[i], other);
    for (const TensorList tensors : inputs) {
      for (const Tensor& input : tensors) require_same_or_apart(outs[i], input);
    }
  }
  for (size_t i = 0; i < outs.size(); ++i)
    ops::copy.out(outs[i], results[i], results[i].spec().dense_like(results[i].scalar_type()));
}

Tensor& copy_in_place(const Tensor& self, const Tensor& result) {
  return ops::copy.in_place(self, result, result.spec().dense_like(result.scalar_type()));
}

Tensor kept_from(const Tensor& self, const Tensor& argument, bool records) {
  require_same_or_apart(self, argument);
  return records && argument.defined() && argument.is_alias_of(self) ? argument.clone() : argument;
}

}  // namespace wick::forms
