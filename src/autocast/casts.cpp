#include "src/autocast/casts.h"

#include <wick/core/grad_mode.h>

#include "src/autocast/weight_cache.h"
#include "src/core/new_tensor.h"
#include "src/dispatch/modes.h"

#include <algorithm>

namespace wick::autocast {
namespace {

bool has(Tags policy, Tags tag) { return (static_cast<int>(policy) & static_cast<int>(tag)) != 0; }

/// Whether autocast may convert the tensor. It leaves float64 alone, since a program chooses that on purpose.
bool is_eligible(const State& state, const Tensor& tensor) {
  return tensor.defined() && tensor.is_floating_point() && tensor.scalar_type() != kDouble &&
         !tensor.impl().wrapped_number && state.on(tensor.device().type());
}

optional<ScalarType> dtype_in(const State& state, Tags policy, const Tensor& tensor) {
  if (!is_eligible(state, tensor)) return nullopt;
  if (has(policy, Tags::AutocastLow) || (has(policy, Tags::AutocastLowOnGpu) && !tensor.is_cpu()))
    return state.on(tensor.device().type());
  if (has(policy, tensor.is_cpu() ? Tags::AutocastFloatOnCpu : Tags::AutocastFloatOnGpu)) return kFloat;
  return nullopt;
}

}  // namespace

optional<ScalarType> dtype_for(Tags policy, const Tensor& tensor) { return dtype_in(state(), policy, tensor); }

void Casts::see(TensorList tensors) {
  if (!has(policy_, Tags::AutocastWidest)) return;
  for (const Tensor& tensor : tensors) {
    if (!is_eligible(state_, tensor)) continue;
    widest_ = widest_.value_or(tensor.scalar_type()) == tensor.scalar_type() ? tensor.scalar_type() : kFloat;
  }
}

optional<ScalarType> Casts::new_dtype(const Tensor& tensor) const {
  const optional<ScalarType> dtype =
      widest_ && is_eligible(state_, tensor) ? widest_ : dtype_in(state_, policy_, tensor);
  return dtype && dtype != tensor.scalar_type() ? dtype : nullopt;
}

void Casts::expect(TensorList tensors) {
  const WeightCache* const cache = WeightCache::outermost();
  for (const Tensor& tensor : tensors) {
    const optional<ScalarType> dtype = CastBatch::may_take(tensor) ? new_dtype(tensor) : nullopt;
    if (dtype && (cache == nullptr || !cache->holds(tensor, *dtype))) batch_.offer(tensor, *dtype);
  }
}

Tensor Casts::operator()(const Tensor& tensor) const {
  const optional<ScalarType> dtype = new_dtype(tensor);
  if (!dtype) return tensor;
  Tensor copy = batch_.result_for(tensor);
  WeightCache* const cache = WeightCache::outermost();
  if (cache != nullptr && dtype != kFloat && WeightCache::may_keep(tensor)) copy = cache->convert(tensor, *dtype, copy);
  if (!copy.defined()) return tensor.to(*dtype);
  // Each use gets its own autograd edge to the tensor, so that the uses' gradients are summed in the tensor's dtype.
  Tensor use = alias_of(copy, copy.spec());
  if (GradMode::is_enabled() && tensor.requires_grad()) autograd::forward_gradient(use, tensor);
  return use;
}

std::vector<Tensor> Casts::operator()(TensorList tensors) const {
  std::vector<Tensor> converted(tensors.size());
  std::ranges::transform(tensors, converted.begin(), std::cref(*this));
  return converted;
}

std::vector<IValue> Casts::operator()(ArrayRef<IValue> arguments) const {
  std::vector<IValue> converted;
  converted.reserve(arguments.size());
  for (const IValue& argument : arguments) {
    const std::vector<Tensor> tensors = (*this)(argument.tensors());
    const bool is_single = argument.isTensor();
    converted.push_back(tensors.empty() ? argument : is_single ? IValue(tensors[0]) : IValue(TensorList(tensors)));
  }
  return converted;
}

void cast_call(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void(ArrayRef<IValue>)> proceed) {
  Casts casts(call.op.tags());
  for (const TensorList tensors : call.inputs) casts.see(tensors);
  for (const TensorList tensors : call.inputs) casts.expect(tensors);
  proceed(casts(arguments));
}

}  // namespace wick::autocast
