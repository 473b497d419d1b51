#pragma once

#include <wick/tensor.h>

namespace wick::data {
namespace example {

using NoTarget = void;

}  // namespace example

/// An input and its target.
template <class Data = Tensor, class Target = Tensor>
struct Example {
  using DataType = Data;
  using TargetType = Target;

  Example() = default;
  Example(Data input, Target wanted) : data(std::move(input)), target(std::move(wanted)) {}

  Data data;
  Target target;
};

/// An input without a target. It converts implicitly to the input.
template <class Data>
struct Example<Data, example::NoTarget> {
  using DataType = Data;
  using TargetType = example::NoTarget;

  Example() = default;
  Example(Data input) : data(std::move(input)) {}

  operator Data&() { return data; }
  operator const Data&() const { return data; }

  Data data;
};

using TensorExample = Example<Tensor, example::NoTarget>;

}  // namespace wick::data
