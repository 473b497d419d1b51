#pragma once

#include <wick/tensor.h>

#include <array>

namespace wick {

/// Gathers casts that are due at the same moment, such as those of a layer's input, weight and bias under autocast, so
/// that a GPU makes them in one launch. The results have no history.
class CastBatch {
 public:
  /// Whether it could take this tensor. Within `compile` a cast is better left alone, to be fused or folded.
  static bool may_take(const Tensor& tensor);

  /// Takes the cast if there is room, and if it is to the dtype and on the device of the earlier ones.
  void offer(const Tensor& tensor, ScalarType dtype);

  /// The result of a cast that it took, and otherwise an undefined tensor. The first call makes them all. A single cast
  /// gains nothing, so it is not made.
  Tensor result_for(const Tensor& tensor);

 private:
  std::array<Tensor, 3> sources_;
  std::array<Tensor, 3> results_;
  size_t count_ = 0;
  ScalarType dtype_ = ScalarType::Undefined;
};

}  // namespace wick
