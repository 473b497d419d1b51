#pragma once

#include "kernels/cpu/correlation.h"
#include "kernels/cpu/images.h"
#include "kernels/cpu/simd/gemm/register_epilogue.h"

namespace wick::cpu::WICK_SIMD {

/// Where the weights of a correlation lie.
template <class T>
struct Filters {
  T* data;
  int64_t group_stride;
  int64_t target_stride;
  int64_t source_stride;
  int64_t tap_stride;

  /// Those from that target and source of a group on, as one image whose channels are the targets, whose rows are the
  /// sources and whose columns are the taps.
  Images<T> from(int64_t group, int64_t target, int64_t source) const {
    return Images<T>{data, {group_stride, target_stride, source_stride, tap_stride}}.from(group, target, source);
  }
};

/// A part of the target.
struct TargetBlock {
  Span images;
  Span channels;
  Span rows;
  Span columns;
};

/// A callback for each part of the target, made when that part is complete and still in the cache.
using FinishImages = FunctionRef<void(const TargetBlock&)>;

/// The tensors of a correlation, of which a kernel writes one. The target is contiguous or channels last.
template <class T>
struct Operands {
  Images<T> source;
  Filters<T> weight;
  Images<T> target;
  /// One value for each channel of the target, or null.
  const T* bias = nullptr;
  /// If not null, the one group's weights as the algorithm has packed them, and `weight` is not read.
  T* packed = nullptr;
  const FinishImages* finish = nullptr;
  /// If not null, it does what `finish` does, and a kernel may apply it instead.
  const RegisterEpilogue<T>* in_registers = nullptr;
};

/// The operands of one group, as if there were no others.
inline Operands<float> group_of(const Operands<float>& all, const Correlation& shape, int64_t group) {
  Operands<float> operands{all.source.from(0, group * shape.sources), all.weight,
                           all.target.from(0, group * shape.targets),
                           all.bias ? all.bias + (group * shape.targets) : nullptr, all.packed};
  operands.weight.data += group * all.weight.group_stride;
  return operands;
}

}  // namespace wick::cpu::WICK_SIMD
