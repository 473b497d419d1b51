#include "src/nn/convert_in_place.h"

#include "src/autograd/stored_grad.h"
#include "src/core/check.h"

namespace wick::nn {

void require_parameter_dtype(optional<Dtype> dtype) {
  if (dtype && isIntegralType(*dtype, true))
    fail("Module::to", "parameters cannot be {}; pass a floating or complex dtype", *dtype);
}

void convert_in_place(const Tensor& tensor, optional<Device> device, optional<Dtype> dtype, bool non_blocking) {
  if (!tensor.defined()) return;
  // A complex tensor takes only the precision of a real dtype, and so keeps its imaginary parts.
  if (dtype && !tensor.is_floating_point()) dtype = tensor.is_complex() ? optional(toComplexType(*dtype)) : nullopt;
  const TensorOptions options = TensorOptions().device(device).dtype(dtype);
  const Tensor converted = tensor.to(options, non_blocking);
  if (converted.is_same(tensor)) return;
  const Tensor grad = autograd::stored_grad(tensor).defined() ? tensor.grad().to(options, non_blocking) : Tensor();
  tensor.set_data(converted);
  if (grad.defined()) tensor.mutable_grad() = grad;
}

}  // namespace wick::nn
