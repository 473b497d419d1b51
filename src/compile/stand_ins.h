#pragma once

#include <wick/tensor.h>

#include <vector>

namespace wick::compiler {

/// A view of each argument, for the function to get in its place. A tensor that is passed twice, or that the function
/// also reaches by itself, can then be told apart in each of its roles.
class StandIns {
 public:
  explicit StandIns(TensorList originals);

  const std::vector<Tensor>& tensors() const { return tensors_; }
  /// The number of the argument that this stands for, or `SIZE_MAX`.
  size_t position_of(const Tensor& tensor) const;
  const Tensor& original_of(const Tensor& tensor) const;

  /// Does to each argument what `unsqueeze_`, `resize_` and their kin have done to its stand-in.
  void pass_on_changes() const;

 private:
  TensorList originals_;
  std::vector<Tensor> tensors_;
};

}  // namespace wick::compiler
