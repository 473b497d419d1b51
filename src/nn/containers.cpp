#include <wick/nn/containers.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

#include <algorithm>

namespace wick::nn {

SequentialImpl::SequentialImpl() = default;

SequentialImpl::SequentialImpl(std::initializer_list<NamedAnyModule> modules) {
  for (const NamedAnyModule& named : modules) append(named.name(), named.module());
}

SequentialImpl::SequentialImpl(const OrderedDict<std::string, AnyModule>& modules) {
  for (const auto& named : modules) append(named.key(), named.value());
}

void SequentialImpl::append(std::string name, AnyModule module) {
  register_module(name, module.ptr());
  modules_.push_back(std::move(module));
  names_.push_back(std::move(name));
}

void SequentialImpl::on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module) {
  const auto named = std::find(names_.begin(), names_.end(), name);
  if (named == names_.end()) return;
  const auto changed = modules_.begin() + (named - names_.begin());
  if (module == nullptr) {
    modules_.erase(changed);
    names_.erase(named);
    return;
  }
  // An `AnyModule` can only call the type of module that it was made from.
  const Module& replacement = *module;
  check(typeid(replacement) == changed->type_info(), "replace_module",
        "'{}' of a Sequential is a {} and cannot become a {}; build a new Sequential", name,
        type_name(changed->type_info()), type_name(typeid(replacement)));
  changed->module_ = module;
}

AnyValue SequentialImpl::run(AnyValue* values, size_t count) const {
  check(!is_empty(), "Sequential", "it has no modules; add some with push_back");
  AnyValue result = modules_.front().call(values, count);
  for (size_t i = 1; i < size(); ++i) result = modules_[i].call(&result, 1);
  return result;
}

SequentialImpl::Iterator SequentialImpl::begin() { return modules_.begin(); }
SequentialImpl::ConstIterator SequentialImpl::begin() const { return modules_.begin(); }
SequentialImpl::Iterator SequentialImpl::end() { return modules_.end(); }
SequentialImpl::ConstIterator SequentialImpl::end() const { return modules_.end(); }

const AnyModule& SequentialImpl::module_at(size_t position) const {
  check(position < size(), "Sequential", "there is no position {} among {} modules; use a lower one", position, size());
  return modules_[position];
}

std::shared_ptr<Module> SequentialImpl::ptr(size_t position) const { return module_at(position).ptr(); }
std::shared_ptr<Module> SequentialImpl::operator[](size_t position) const { return ptr(position); }

std::shared_ptr<Module> SequentialImpl::clone(const optional<Device>& device) const {
  auto copy = std::make_shared<SequentialImpl>();
  copy->train(is_training());
  for (size_t i = 0; i < size(); ++i) {
    // A module that the chain uses twice is one module in the copy too.
    size_t first = 0;
    while (modules_[first].module_ != modules_[i].module_) ++first;
    copy->append(names_[i], first < i ? copy->modules_[first] : modules_[i].clone(device));
  }
  return copy;
}

void SequentialImpl::pretty_print(std::ostream& out) const { out << "torch::nn::Sequential"; }

Sequential::Sequential() = default;

Sequential::Sequential(std::initializer_list<NamedAnyModule> modules)
    : ModuleHolder(std::make_shared<SequentialImpl>(modules)) {}

FunctionalImpl::FunctionalImpl(Function function) : function_(std::move(function)) {
  check(function_ != nullptr, "Functional", "the function is empty; pass one from a tensor to a tensor");
}

Tensor FunctionalImpl::forward(Tensor input) { return function_(std::move(input)); }
Tensor FunctionalImpl::operator()(Tensor input) { return function_(std::move(input)); }
void FunctionalImpl::pretty_print(std::ostream& out) const { out << "torch::nn::Functional()"; }

}  // namespace wick::nn
