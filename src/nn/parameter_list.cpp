#include <wick/nn/parameter_list.h>

#include <wick/ops/create.h>

namespace wick::detail {

template <class Derived>
std::shared_ptr<nn::Module> ParameterContainer<Derived>::clone(const optional<Device>& device) const {
  auto copy = std::make_shared<Derived>();
  for (const auto& item : *this) copy->add(item.key(), empty_like(*item).requires_grad_(item->requires_grad()));
  copy->copy_registered(*this, device);
  return copy;
}

template <class Derived>
Tensor& ParameterContainer<Derived>::add(std::string name, const Tensor& tensor) {
  return this->register_parameter(std::move(name), tensor, tensor.requires_grad());
}

template class ParameterContainer<nn::ParameterListImpl>;
template class ParameterContainer<nn::ParameterDictImpl>;

}  // namespace wick::detail

namespace wick::nn {

ParameterListImpl::ParameterListImpl() = default;

void ParameterListImpl::append(const Tensor& tensor) { add(std::to_string(size()), tensor); }
Tensor& ParameterListImpl::at(size_t position) { return entries()[std::to_string(position)]; }
const Tensor& ParameterListImpl::at(size_t position) const { return entries()[std::to_string(position)]; }

void ParameterListImpl::pretty_print(std::ostream& out) const { out << "torch::nn::ParameterList(" << size() << ')'; }

ParameterDictImpl::ParameterDictImpl() = default;
ParameterDictImpl::ParameterDictImpl(const OrderedDict<std::string, Tensor>& parameters) { update(parameters); }

Tensor& ParameterDictImpl::insert(std::string key, const Tensor& tensor) { return add(std::move(key), tensor); }

Tensor ParameterDictImpl::pop(const std::string& key) {
  Tensor tensor = get(key);
  entries().erase(key);
  return tensor;
}

void ParameterDictImpl::clear() { entries().clear(); }

bool ParameterDictImpl::contains(const std::string& key) const { return entries().contains(key); }
std::vector<std::string> ParameterDictImpl::keys() const { return entries().keys(); }
std::vector<Tensor> ParameterDictImpl::values() const { return entries().values(); }
Tensor& ParameterDictImpl::get(const std::string& key) { return entries()[key]; }
const Tensor& ParameterDictImpl::get(const std::string& key) const { return entries()[key]; }

void ParameterDictImpl::pretty_print(std::ostream& out) const { out << "torch::nn::ParameterDict(" << size() << ')'; }

}  // namespace wick::nn
