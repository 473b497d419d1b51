#include "src/compile/stand_ins.h"

#include <wick/core/grad_mode.h>

#include "src/autograd/history.h"

#include <algorithm>
#include <numeric>

namespace wick::compiler {

StandIns::StandIns(TensorList originals) : originals_(originals) {
  // Whatever the caller's mode, since the function may turn gradients on.
  const AutoGradMode mode(true);
  for (const Tensor& original : originals) {
    Dims dims(original.defined() ? original.dim() : 0, 0);
    std::iota(dims.begin(), dims.end(), 0);
    tensors_.push_back(original.defined() ? original.permute(dims) : original);
  }
}

size_t StandIns::position_of(const Tensor& tensor) const {
  const auto found = std::ranges::find_if(tensors_, [&tensor](const Tensor& each) { return each.is_same(tensor); });
  return found == tensors_.end() || !tensor.defined() ? SIZE_MAX : found - tensors_.begin();
}

const Tensor& StandIns::original_of(const Tensor& tensor) const {
  const size_t position = position_of(tensor);
  return position == SIZE_MAX ? tensor : originals_[position];
}

void StandIns::pass_on_changes() const {
  for (size_t i = 0; i < tensors_.size(); ++i) {
    if (!tensors_[i].defined() || tensors_[i].impl().changes == 0) continue;
    const bool has_history = !originals_[i].is_leaf();
    autograd::Edge edge = autograd::edge_of(tensors_[i]);
    autograd::rebind(originals_[i], tensors_[i]);
    if (has_history && edge.step) autograd::set_edge(originals_[i], std::move(edge));
  }
}

}  // namespace wick::compiler
