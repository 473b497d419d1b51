#pragma once

#include <wick/compile.h>

namespace wick::detail {

/// A reference to a model from a tensor to a tensor: a module, a holder, a `shared_ptr`, or what `compile` made of one.
class AnyModel {
 public:
  template <IsModule M>
  AnyModel(M& module) : module_(&module), forward_([&module](const Tensor& input) { return module.forward(input); }) {}
  template <class M>
  AnyModel(const std::shared_ptr<M>& module) : AnyModel(pointee(module)) {}
  template <class M>
  AnyModel(const nn::ModuleHolder<M>& holder) : AnyModel(*holder.ptr()) {}
  template <IsModule M>
  AnyModel(const Compiled<M>& compiled) : module_(compiled.module().get()), forward_(compiled) {}

  nn::Module& module() const { return *module_; }
  Tensor operator()(const Tensor& input) const { return forward_(input); }

 private:
  template <class M>
  static M& pointee(const std::shared_ptr<M>& module) {
    if (module == nullptr) throw_empty_holder(typeid(M));
    return *module;
  }

  nn::Module* module_;
  std::function<Tensor(const Tensor&)> forward_;
};

}  // namespace wick::detail
