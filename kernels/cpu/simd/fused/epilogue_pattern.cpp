#include "kernels/cpu/simd/fused/epilogue_pattern.h"

#include <wick/dispatch/op.h>
#include <wick/ops.h>

#include <algorithm>
#include <cmath>

#include "kernels/cpu/simd/convert.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// The value of an operand that is the same number in every run. Otherwise NaN.
float fixed_number(const fusion::Task& task, size_t value) {
  float number = NAN;
  if (value >= task.operands.size()) return number;
  const detail::TensorImpl& operand = task.operands[value].impl();
  if (operand.wrapped_number && operand.data() != nullptr)
    convert(&number, kFloat, operand.data(), operand.spec().dtype, 1);
  return number;
}

}  // namespace

optional<EpiloguePattern> EpiloguePattern::match(const fusion::Task& task) {
  const Tensor& out = task.outputs[0];
  const auto is_like_out = [&out](const Tensor& tensor) {
    return tensor.scalar_type() == kFloat && tensor.spec().same_layout(out.spec());
  };
  const auto is_out = [&](const Tensor& tensor) {
    return is_like_out(tensor) && tensor.is_alias_of(out) && tensor.storage_offset() == out.storage_offset();
  };
  if (task.results.size() != 1 || !is_out(task.results[0])) return nullopt;

  // Each instruction must take the value that the one before it gave, and the first must take the sums.
  EpiloguePattern pattern;
  RegisterEpilogue<float>& bounds = pattern.bounds_;
  size_t current = std::ranges::find_if(task.operands, is_out) - task.operands.begin();
  size_t next = task.operands.size();
  for (const auto& [op, arguments, dtype] : task.program.instructions) {
    if (dtype != kFloat || bounds.clamps) return nullopt;
    if (op == &ops::add && !pattern.residual_.defined() && std::ranges::count(arguments, current) == 1) {
      pattern.residual_ = task.operands[arguments[arguments[0] == current ? 1 : 0]];
      if (!is_like_out(pattern.residual_) || pattern.residual_.is_alias_of(out)) return nullopt;
    } else if (arguments[0] == current && (op == &ops::relu || op == &ops::clamp_min || op == &ops::clamp)) {
      bounds.clamps = true;
      bounds.low = op == &ops::relu ? 0 : fixed_number(task, arguments[1]);
      if (op == &ops::clamp) bounds.high = fixed_number(task, arguments[2]);
    } else {
      return nullopt;
    }
    current = next++;
  }
  return std::isnan(bounds.low) || std::isnan(bounds.high) ? nullopt : optional(pattern);
}

RegisterEpilogue<float> EpiloguePattern::bind() const {
  RegisterEpilogue<float> epilogue = bounds_;
  if (residual_.defined()) epilogue.residual = static_cast<const float*>(residual_.impl().data());
  return epilogue;
}

}  // namespace wick::cpu::WICK_SIMD
