#pragma once

#include "bench/cases/cases.h"

// The family `sweep`: ordinary calls of every family of functions, in the dtypes, layouts and shapes that people use.

namespace bench {

/// How to make an operand. Floats are uniform in (0.01, 1), and integers and bools in [0, `below`).
struct Operand {
  Sizes sizes;
  torch::ScalarType dtype = torch::kFloat;
  int64_t below = 100;
  MemoryFormat format = MemoryFormat::Contiguous;
};

inline Operand floats(Sizes sizes, torch::ScalarType dtype = torch::kFloat) { return {std::move(sizes), dtype}; }
inline Operand integers(Sizes sizes, int64_t below, torch::ScalarType dtype = torch::kLong) {
  return {std::move(sizes), dtype, below};
}
inline Operand bools(Sizes sizes) { return {std::move(sizes), torch::kBool, 2}; }
inline Operand channels_last(Operand operand) {
  operand.format = MemoryFormat::ChannelsLast;
  return operand;
}

using X = const std::vector<Tensor>&;
using Call = Tensor (*)(X operands);

void sweep(const std::string& name, const std::vector<Operand>& operands, Call call);
/// Adds a second case too, which goes on to the gradients of the floating operands.
void sweep_with_gradients(const std::string& name, const std::vector<Operand>& operands, Call call);

void add_element_sweep();
void add_array_sweep();
void add_layer_sweep();

}  // namespace bench
