#pragma once

#include <wick/autograd/backward.h>
#include <wick/core/function_ref.h>
#include <wick/core/ivalue.h>

#include <unordered_map>

namespace wick::autograd {

using tensor_list = std::vector<Tensor>;

class FunctionNode;

/// The state that a custom function's `forward` passes to its `backward`.
class WICK_API AutogradContext {
 public:
  AutogradContext(const AutogradContext&) = delete;
  AutogradContext& operator=(const AutogradContext&) = delete;

  /// Saves tensors for `backward`. `get_saved_variables` throws if one of them has been changed in place since.
  void save_for_backward(variable_list tensors);
  variable_list get_saved_variables() const;
  /// Names the inputs that `forward` changed in place. It must return them.
  void mark_dirty(const variable_list& inputs);
  /// Names the outputs that have no gradient.
  void mark_non_differentiable(const variable_list& outputs);
  /// Whether `backward` gets zeros, as it does by default, or an undefined tensor for an output that went unused.
  void set_materialize_grads(bool value);
  /// Whether an input's gradient is wanted. Only tensors count toward `position`.
  bool needs_input_grad(size_t position) const;

  std::unordered_map<std::string, IValue> saved_data;

 private:
  friend class FunctionNode;
  explicit AutogradContext(FunctionNode& node);

  FunctionNode& node_;
};

}  // namespace wick::autograd

namespace wick::detail {

/// The arguments of a custom function, with each `TensorList` spread out. A vector of tensors is one argument that
/// gets no gradient, as in LibTorch.
struct FunctionArguments {
  template <class T>
  void add(const T& argument) {
    if constexpr (std::is_same_v<T, Tensor>) {
      is_tensor.push_back(true);
      tensors.push_back(argument);
    } else if constexpr (std::is_same_v<T, optional<Tensor>>) {
      argument && argument->defined() ? add(*argument) : is_tensor.push_back(false);
    } else if constexpr (std::is_same_v<T, TensorList>) {
      for (const Tensor& tensor : argument) add(tensor);
    } else {
      is_tensor.push_back(false);
    }
  }

  std::vector<bool> is_tensor;
  std::vector<Tensor> tensors;
};

using CustomForward = FunctionRef<std::vector<Tensor>(autograd::AutogradContext*)>;
using CustomBackward = std::vector<Tensor> (*)(autograd::AutogradContext*, std::vector<Tensor>&);

WICK_API std::vector<Tensor> apply_function(const std::type_info& function, const FunctionArguments& arguments,
                                            CustomForward forward, CustomBackward backward);

}  // namespace wick::detail

namespace wick::autograd {

/// The base of a function with a hand-written gradient. `Derived` has two static methods:
///
///   Tensor forward(AutogradContext*, arguments...)                     it may also return a `variable_list`
///   variable_list backward(AutogradContext*, variable_list gradients)  from one for each output, one for each argument
///
/// `forward` runs with gradients off. `backward` returns an undefined tensor for an argument that has no gradient.
template <class Derived>
struct Function {
  template <class... Args>
  static auto apply(Args&&... arguments) {
    using Result = decltype(Derived::forward(nullptr, std::forward<Args>(arguments)...));
    constexpr bool kIsSingle = std::is_convertible_v<Result, Tensor>;
    detail::FunctionArguments listed;
    (listed.add(arguments), ...);
    variable_list outputs = detail::apply_function(
        typeid(Derived), listed,
        [&](AutogradContext* context) {
          return variable_list{Derived::forward(context, std::forward<Args>(arguments)...)};
        },
        [](AutogradContext* context, variable_list& gradients) -> variable_list {
          return Derived::backward(context, gradients);
        });
    if constexpr (kIsSingle) {
      return Tensor(std::move(outputs.front()));
    } else {
      return outputs;
    }
  }
};

}  // namespace wick::autograd
