#pragma once

#include "tests/oracle/convert.h"

#include <functional>
#include <map>

namespace wick::test {

using Tensors = std::vector<Tensor>;

/// Calls Wick as a case says. It may put other tensors in the arguments' places, whose gradients then count.
using Call = std::function<Tensors(Argument& arguments, Device device)>;

/// The call for a subject that is a function, such as "add.Tensor". Throws if the function table lacks that form.
Call function_call(const std::string& subject, Case::Form form);

/// The calls for the layers, optimizers and schedulers. A subject may have several, each of which must agree.
using LayerCalls = std::multimap<std::string, Call>;
LayerCalls layer_calls();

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
