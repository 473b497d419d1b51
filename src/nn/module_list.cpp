#include <wick/nn/module_list.h>

#include "src/core/check.h"
#include "src/nn/clones.h"

namespace wick::nn {

ModuleListImpl::ModuleListImpl() = default;

void ModuleListImpl::add(size_t position, const std::shared_ptr<Module>& module) {
  check(position <= size(), "ModuleList", "position {} is past the end of {} modules; use a lower one", position,
        size());
  // The module is registered at the end, which checks it, and is then swapped forward to its position.
  modules_.push_back(register_module(std::to_string(size()), module));
  for (size_t later = size() - 1; later > position; --later) {
    replace_module(std::to_string(later), modules_[later - 1]);
    replace_module(std::to_string(later - 1), module);
  }
}

void ModuleListImpl::on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module) {
  size_t position = 0;
  while (position < size() && std::to_string(position) != name) ++position;
  if (position == size()) return;
  if (module != nullptr) {
    modules_[position] = module;
    return;
  }
  // The later modules move forward by one position.
  const std::vector later(begin() + static_cast<std::ptrdiff_t>(position) + 1, end());
  modules_.resize(position);
  for (size_t i = 1; i <= later.size(); ++i) unregister_module(std::to_string(position + i));
  extend(later);
}

std::shared_ptr<Module> ModuleListImpl::ptr(size_t position) const {
  check(position < size(), "ModuleList", "there is no position {} among {} modules; use a lower one", position, size());
  return modules_[position];
}

std::shared_ptr<Module> ModuleListImpl::clone(const optional<Device>& device) const {
  auto copy = std::make_shared<ModuleListImpl>();
  copy->train(is_training());
  Clones clones(device);
  for (const auto& module : modules_) copy->push_back(clones.of(*module));
  return copy;
}

void ModuleListImpl::pretty_print(std::ostream& out) const { out << "torch::nn::ModuleList"; }

ModuleDictImpl::ModuleDictImpl() : modules_("module") {}
ModuleDictImpl::ModuleDictImpl(const Pairs& modules) : ModuleDictImpl() { update(modules); }
ModuleDictImpl::ModuleDictImpl(const Modules& modules) : ModuleDictImpl() { update(modules); }

void ModuleDictImpl::set(const std::string& key, const std::shared_ptr<Module>& module) {
  if (contains(key)) {
    replace_module(key, module);
  } else {
    modules_.insert(key, register_module(key, module));
  }
}

void ModuleDictImpl::on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module) {
  if (!contains(name)) return;
  if (module == nullptr) return modules_.erase(name);
  modules_[name] = module;
}

void ModuleDictImpl::update(const Pairs& modules) {
  for (const auto& [key, module] : modules) set(key, module);
}

std::shared_ptr<Module> ModuleDictImpl::pop(const std::string& key) {
  std::shared_ptr<Module> module = (*this)[key];
  unregister_module(std::string(key));  // A copy, since it may be the very key that is erased.
  return module;
}

void ModuleDictImpl::clear() {
  for (const std::string& key : keys()) unregister_module(key);
}

bool ModuleDictImpl::contains(const std::string& key) const { return modules_.contains(key); }
std::vector<std::string> ModuleDictImpl::keys() const { return modules_.keys(); }
std::vector<std::shared_ptr<Module>> ModuleDictImpl::values() const { return modules_.values(); }
ModuleDictImpl::Pairs ModuleDictImpl::items() const { return modules_.pairs(); }

std::shared_ptr<Module> ModuleDictImpl::operator[](const std::string& key) const {
  return in_name_of("ModuleDict", [&] { return modules_[key]; });
}

std::shared_ptr<Module> ModuleDictImpl::clone(const optional<Device>& device) const {
  auto copy = std::make_shared<ModuleDictImpl>();
  copy->train(is_training());
  Clones clones(device);
  for (const auto& item : modules_) copy->set(item.key(), clones.of(**item));
  return copy;
}

void ModuleDictImpl::pretty_print(std::ostream& out) const { out << "torch::nn::ModuleDict"; }

}  // namespace wick::nn
