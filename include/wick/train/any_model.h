#pragma once

#include <wick/compile.h>

namespace wick::detail {

/// The module behind each form of model. For anything else there is no overload.
template <IsModule M>
M& module_of(M& module) {
  return module;
}
template <IsModule M>
M& module_of(const std::shared_ptr<M>& module) {
  if (module == nullptr) throw_empty_holder(typeid(M));
  return *module;
}
template <IsModule M>
M& module_of(const nn::ModuleHolder<M>& holder) {
  return *holder.ptr();
}
template <IsModule M>
M& module_of(const Compiled<M>& compiled) {
  return *compiled.module();
}

template <class Model>
concept IsModel = requires(Model& model) {
  { module_of(model) } -> std::convertible_to<nn::Module&>;
};

/// The object whose `forward` runs the model.
template <class Model>
auto& callee_of(Model& model) {
  if constexpr (kIsInstanceOf<std::remove_const_t<Model>, Compiled>) {
    return model;
  } else {
    return module_of(model);
  }
}

template <size_t>
using TensorArgument = const Tensor&;

/// A reference to a model from some tensors to a tensor: a module, a holder, a `shared_ptr`, or what `compile` made of
/// one.
class AnyModel {
 public:
  /// The sequence has a position for each input. It is empty if the inputs have already failed to compile.
  template <class Model, size_t... kPositions>
  AnyModel(Model& model, std::index_sequence<kPositions...> /*inputs*/) {
    constexpr bool kIsModel = IsModel<Model>;
    constexpr bool kTakesTheInputs = requires(Model& m) {
      { module_of(m).forward(std::declval<TensorArgument<kPositions>>()...) } -> std::convertible_to<Tensor>;
    };
    static_assert(kIsModel,
                  "the model must be an nn::Module that is not const, its holder or shared_ptr, or what compile made "
                  "of one");
    static_assert(kTakesTheInputs || !kIsModel || sizeof...(kPositions) == 0,
                  "the model's forward must take one Tensor for each tensor of a batch's data, and return one Tensor. "
                  "For a forward of several inputs, make the data a std::tuple of Tensors");
    if constexpr (kIsModel && kTakesTheInputs) {
      module_ = &module_of(model);
      forward_ = [callee = &callee_of(model)]([[maybe_unused]] TensorList inputs) -> Tensor {
        return callee->forward(inputs[kPositions]...);
      };
    }
  }

  nn::Module& module() const { return *module_; }
  Tensor operator()(TensorList inputs) const { return forward_(inputs); }

 private:
  nn::Module* module_ = nullptr;
  std::function<Tensor(TensorList)> forward_;
};

template <size_t kInputCount, class Model>
AnyModel model_taking(Model& model) {
  return {model, std::make_index_sequence<kInputCount>()};
}

}  // namespace wick::detail
