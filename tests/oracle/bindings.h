#pragma once

#include "tests/oracle/convert.h"

#include <functional>
#include <map>

namespace wick::test {

using Tensors = std::vector<Tensor>;

/// Calls Wick as a case says. It may put other tensors in the arguments' places, whose gradients then count.
using Call = std::function<Tensors(Argument& arguments, Device device)>;

/// For each subject and form, the ways to spell the call. Each must do what PyTorch did.
using Bindings = std::multimap<std::pair<std::string, Case::Form>, Call>;

void bind_operators(Bindings& bindings);
void bind_layers(Bindings& bindings);

/// The defined tensors in whatever a call returns.
inline Tensors flattened(const Tensor& one) { return one.defined() ? Tensors{one} : Tensors(); }
inline Tensors flattened(Tensors several) { return several; }
inline Tensors flattened(bool truth) { return {scalar_tensor(truth, kBool)}; }

template <class A, class B>
Tensors flattened(const std::tuple<A, B>& two) {
  Tensors all = flattened(std::get<0>(two));
  std::ranges::copy(flattened(std::get<1>(two)), std::back_inserter(all));
  return all;
}

}  // namespace wick::test
