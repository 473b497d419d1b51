#pragma once

#include <wick/autograd/function.h>

#include <memory>

namespace wick::autograd {

class NodeImpl;

/// What the node of a custom function asks of that function, whichever language it is written in.
class WICK_API CustomFunction {
 public:
  CustomFunction() = default;
  CustomFunction(const CustomFunction&) = delete;
  CustomFunction& operator=(const CustomFunction&) = delete;
  virtual ~CustomFunction();

  /// The string must never be freed, since a tensor remembers who last wrote to it.
  virtual const std::string& name() const = 0;
  /// From a gradient for each output, one for each argument.
  virtual variable_list backward(AutogradContext* context, variable_list& gradients) = 0;
};

using ForwardPass = FunctionRef<variable_list(const std::shared_ptr<AutogradContext>&)>;

/// Runs `forward`, and makes a node that owns `function` the history of its outputs. The context is a part of that
/// node, so the function may keep only a weak pointer to it.
WICK_API variable_list apply_function(std::unique_ptr<CustomFunction> function,
                                      const detail::FunctionArguments& arguments, ForwardPass forward);

/// Null for a node of any other kind.
WICK_API CustomFunction* custom_function_of(const NodeImpl& node);

}  // namespace wick::autograd
