#pragma once

#include <wick/nn/loss.h>
#include <wick/ops/loss.h>

namespace wick::nn {

template <class... Enums>
Reduction::Reduction kind_of(const std::variant<Enums...>& reduction) {
  if (std::holds_alternative<enumtype::kMean>(reduction)) return Reduction::Mean;
  return std::holds_alternative<enumtype::kSum>(reduction) ? Reduction::Sum : Reduction::None;
}

/// A new handle to the class weights, so that converting or cloning the module leaves the caller's tensor alone.
inline Tensor own_handle(const Tensor& weight) { return weight.defined() ? weight.detach() : weight; }

}  // namespace wick::nn
