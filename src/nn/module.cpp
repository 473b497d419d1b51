#include <wick/nn/module.h>

#include <wick/core/grad_mode.h>

#include "src/autograd/clear_grad.h"
#include "src/autograd/stored_grad.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"
#include "src/core/type_name.h"
#include "src/nn/convert_in_place.h"
#include "src/nn/gradients.h"

#include <algorithm>
#include <unordered_set>

namespace wick {

void detail::throw_empty_holder(const std::type_info& module) {
  fail("ModuleHolder", "this holder of {} is empty; assign it a module first", type_name(module));
}

namespace nn {
namespace {

std::string join(const std::string& prefix, const std::string& name) {
  return prefix.empty() ? name : prefix + '.' + name;
}

struct Descendant {
  std::string name;
  std::shared_ptr<Module> module;
};

enum class Order : int8_t { ParentsFirst, ChildrenFirst };

void collect(const Module& parent, const std::string& prefix, Order order, std::unordered_set<const Module*>& seen,
             std::vector<Descendant>& found) {
  for (const auto& child : parent.named_children()) {
    if (!seen.insert(child->get()).second) continue;
    const Descendant descendant{join(prefix, child.key()), *child};
    if (order == Order::ParentsFirst) found.push_back(descendant);
    collect(**child, descendant.name, order, seen, found);
    if (order == Order::ChildrenFirst) found.push_back(descendant);
  }
}

/// Every module below `root`, once each.
std::vector<Descendant> descendants(const Module& root, const std::string& prefix = {},
                                    Order order = Order::ParentsFirst) {
  std::unordered_set<const Module*> seen;
  std::vector<Descendant> found;
  collect(root, prefix, order, seen, found);
  return found;
}

template <class Registered>
void check_reset_registered(const Registered& fresh, const Registered& original, const std::string& module) {
  check(fresh.size() == original.size(), "clone",
        "{} has {} of kind {}, but reset() registers {}; register all of them in reset()", module, original.size(),
        original.key_description(), fresh.size());
  for (const auto& item : original) {
    check(fresh.contains(item.key()), "clone", "reset() of {} does not register the {} '{}'; register it there", module,
          original.key_description(), item.key());
  }
}

void copy_tensor(const Tensor& fresh, const Tensor& original, const optional<Device>& device) {
  if (!original.defined()) return;
  fresh.requires_grad_(false);
  fresh.set_data(original.to(device.value_or(original.device()), /*non_blocking=*/false, /*copy=*/true));
  fresh.requires_grad_(original.requires_grad());
}

}  // namespace

Module::Module() : Module(std::string()) {}
Module::Module(std::string name)
    : parameters_("parameter"), buffers_("buffer"), children_("submodule"), name_(std::move(name)) {}
Module::Module(const Module& other) = default;
Module::Module(Module&& other) noexcept = default;
Module& Module::operator=(const Module& other) = default;
Module& Module::operator=(Module&& other) noexcept = default;
Module::~Module() = default;

const std::string& Module::name() const { return name_.empty() ? type_name(typeid(*this)) : name_; }

void Module::check_new_name(const char* op, const std::string& name) const {
  check(!name.empty() && name.find('.') == std::string::npos, op,
        "'{}' cannot be a name; choose one that is not empty and has no dot", name);
  check(!parameters_.contains(name) && !buffers_.contains(name) && !children_.contains(name), op,
        "{} already has something called '{}'; choose another name", this->name(), name);
}

void Module::check_child(const char* op, const std::shared_ptr<Module>& module) const {
  check(module != nullptr, op, "the module is null; construct it first");
  bool is_cycle = module.get() == this;
  for (const Descendant& below : descendants(*module)) is_cycle |= below.module.get() == this;
  check(!is_cycle, op, "{} would contain itself; register another module", name());
}

Tensor& Module::register_parameter(std::string name, Tensor tensor, bool requires_grad) {
  check_new_name("register_parameter", name);
  if (tensor.defined() && tensor.requires_grad() != requires_grad) {
    in_name_of("register_parameter", [&] { tensor.requires_grad_(requires_grad); });
  }
  return parameters_.insert(std::move(name), std::move(tensor));
}

Tensor& Module::register_buffer(std::string name, Tensor tensor, bool persistent) {
  check_new_name("register_buffer", name);
  if (!persistent) non_persistent_buffers_.push_back(name);
  return buffers_.insert(std::move(name), std::move(tensor));
}

void Module::add_child(std::string name, std::shared_ptr<Module> module) {
  check_new_name("register_module", name);
  check_child("register_module", module);
  children_.insert(std::move(name), std::move(module));
}

void Module::replace_child(const std::string& name, std::shared_ptr<Module> module) {
  check_child("replace_module", module);
  std::shared_ptr<Module>& child = in_name_of("replace_module", [&]() -> auto& { return children_[name]; });
  on_child_replaced(name, module);
  child = std::move(module);
}

void Module::unregister_module(const std::string& name) {
  in_name_of("unregister_module", [&] { children_.erase(name); });
  on_child_replaced(name, nullptr);
}

void Module::on_child_replaced(const std::string& /*name*/, const std::shared_ptr<Module>& /*module*/) {}

Module::Tensors Module::named_tensors(Tensors Module::* kind, bool recurse) const {
  Tensors found((this->*kind).key_description());
  std::unordered_set<const void*> seen;
  const auto add = [&](const std::string& prefix, const Module& owner) {
    for (const auto& tensor : owner.*kind) {
      if (!tensor->defined() || !seen.insert(tensor->unsafeGetTensorImpl()).second) continue;
      found.insert(join(prefix, tensor.key()), *tensor);
    }
  };
  add({}, *this);
  if (recurse) {
    for (const auto& [name, module] : descendants(*this)) add(name, *module);
  }
  return found;
}

std::vector<Tensor> Module::parameters(bool recurse) const { return named_parameters(recurse).values(); }
Module::Tensors Module::named_parameters(bool recurse) const { return named_tensors(&Module::parameters_, recurse); }
std::vector<Tensor> Module::buffers(bool recurse) const { return named_buffers(recurse).values(); }
Module::Tensors Module::named_buffers(bool recurse) const { return named_tensors(&Module::buffers_, recurse); }
std::vector<std::shared_ptr<Module>> Module::children() const { return named_children().values(); }

Module::Children Module::named_children() const {
  Children found(children_.key_description());
  std::unordered_set<const Module*> seen;
  for (const auto& child : children_) {
    if (seen.insert(child->get()).second) found.insert(child.key(), *child);
  }
  return found;
}

std::vector<std::shared_ptr<Module>> Module::modules(bool include_self) const {
  return named_modules({}, include_self).values();
}

Module::Children Module::named_modules(const std::string& name_prefix, bool include_self) const {
  Children found("module");
  if (include_self) found.insert(name_prefix, shared_self("modules"));
  for (const auto& [name, module] : descendants(*this, name_prefix)) found.insert(name, module);
  return found;
}

std::shared_ptr<Module> Module::shared_self(const char* op) const {
  const std::shared_ptr<const Module> self = weak_from_this().lock();
  check(self != nullptr, op,
        "no shared_ptr owns this {} (as none does during its constructor), so none can be handed out; "
        "create it with a holder or make_shared, or use modules(/*include_self=*/false)",
        name());
  return std::const_pointer_cast<Module>(self);
}

void Module::apply(const NamedModuleApplyFunction& function, const std::string& name_prefix) {
  for (const auto& [name, module] : descendants(*this, name_prefix, Order::ChildrenFirst)) function(name, *module);
  function(name_prefix, *this);
}

void Module::apply(const ConstNamedModuleApplyFunction& function, const std::string& name_prefix) const {
  for (const auto& [name, module] : descendants(*this, name_prefix, Order::ChildrenFirst)) function(name, *module);
  function(name_prefix, *this);
}

void Module::apply(const NamedModulePointerApplyFunction& function, const std::string& name_prefix) const {
  const std::shared_ptr<Module> self = shared_self("apply");
  for (const auto& [name, module] : descendants(*this, name_prefix, Order::ChildrenFirst)) function(name, module);
  function(name_prefix, self);
}

void Module::apply(const ModuleApplyFunction& function) {
  apply([&](const std::string& /*name*/, Module& module) { function(module); });
}

void Module::apply(const ConstModuleApplyFunction& function) const {
  apply([&](const std::string& /*name*/, const Module& module) { function(module); });
}

void Module::apply(const ModulePointerApplyFunction& function) const {
  apply([&](const std::string& /*name*/, const std::shared_ptr<Module>& module) { function(module); });
}

// The virtual functions reach each child through its own override, rather than through `descendants`.

void Module::train(bool on) {
  is_training_ = on;
  for (const auto& child : children_) (*child)->train(on);
}

void Module::zero_grad(bool set_to_none) {
  for (const auto& child : children_) (*child)->zero_grad(set_to_none);
  std::vector<Tensor> kept;
  for (const auto& parameter : parameters_) {
    if (const Tensor* grad = autograd::prepare_to_clear_grad(*parameter, set_to_none)) kept.push_back(*grad);
  }
  zero_each(kept);
}

void Module::to(Device device, Dtype dtype, bool non_blocking) {
  convert_own_tensors(device, dtype, non_blocking);
  for (const auto& child : children_) (*child)->to(device, dtype, non_blocking);
}

void Module::to(Dtype dtype, bool non_blocking) {
  convert_own_tensors(nullopt, dtype, non_blocking);
  for (const auto& child : children_) (*child)->to(dtype, non_blocking);
}

void Module::to(Device device, bool non_blocking) {
  convert_own_tensors(device, nullopt, non_blocking);
  for (const auto& child : children_) (*child)->to(device, non_blocking);
}

void Module::to_empty(Device device, bool recurse) {
  std::vector<Tensor> tensors = parameters(recurse);
  std::ranges::copy(buffers(recurse), std::back_inserter(tensors));
  // Each old storage is held until the end, so that no new one can get its address.
  std::unordered_map<const void*, std::pair<Storage, Storage>> old_and_new;
  in_name_of("to_empty", [&] {
    for (const Tensor& tensor : tensors) {
      const Storage& old = tensor.storage();
      if (!old_and_new.contains(&old.impl())) old_and_new.try_emplace(&old.impl(), old, Storage(old.nbytes(), device));
    }
  });
  for (const Tensor& tensor : tensors) {
    const auto found = old_and_new.find(&tensor.storage().impl());
    if (found == old_and_new.end()) continue;  // It is both a parameter and a buffer.
    autograd::prepare_to_clear_grad(tensor, /*set_to_none=*/true);
    tensor.set_data(tensor_on(found->second.second, tensor.spec()));
  }
}

void Module::convert_own_tensors(optional<Device> device, optional<Dtype> dtype, bool non_blocking) {
  require_parameter_dtype(dtype);
  const NoGradGuard no_grad;
  for (const auto& parameter : parameters_) convert_in_place(*parameter, device, dtype, non_blocking);
  for (const auto& buffer : buffers_) convert_in_place(*buffer, device, dtype, non_blocking);
}

void Module::pretty_print(std::ostream& out) const { out << name(); }

void Module::print_tree(std::ostream& out, const std::string& indent) const {
  pretty_print(out);
  if (children_.is_empty()) return;
  const std::string deeper = indent + "  ";
  out << "(\n";
  for (const auto& child : children_) {
    out << deeper << '(' << child.key() << "): ";
    (*child)->print_tree(out, deeper);
    out << '\n';
  }
  out << indent << ')';
}

std::ostream& operator<<(std::ostream& out, const Module& module) {
  module.print_tree(out, {});
  return out;
}

// Note [Cloning]: a module's members are handles to what it registered, and only its own `reset` can reach them. So a
// clone is a shallow copy that forgets what is registered, calls `reset` for fresh tensors and children, and then
// fills those in place.

std::shared_ptr<Module> Module::clone(const optional<Device>& /*device*/) const {
  fail("clone", "{} cannot be cloned; derive it from nn::Cloneable instead of nn::Module", name());
}

void Module::assign_from(Module& /*other*/) {
  fail("clone", "{} cannot be cloned as a child; derive it from nn::Cloneable instead of nn::Module", name());
}

void Module::clear_registered() {
  parameters_.clear();
  buffers_.clear();
  non_persistent_buffers_.clear();
  children_.clear();
}

void Module::copy_registered(const Module& original, const optional<Device>& device) {
  const NoGradGuard no_grad;
  for (const auto kind : {&Module::parameters_, &Module::buffers_}) {
    check_reset_registered(this->*kind, original.*kind, name());
    for (const auto& tensor : original.*kind) {
      const Tensor& fresh = (this->*kind)[tensor.key()];
      check(fresh.defined() == tensor->defined() && !(fresh.defined() && fresh.is_same(*tensor)), "clone",
            "reset() of {} does not make a new '{}'; create the tensor there", name(), tensor.key());
      copy_tensor(fresh, *tensor, device);
    }
  }
  check_reset_registered(children_, original.children_, name());
  for (const auto& child : original.children_) {
    Module& fresh = *children_[child.key()];
    const Module& source = **child;
    // A child with no parameters or buffers may be shared between the original and the clone.
    if (&fresh == &source && source.parameters().empty() && source.buffers().empty()) continue;
    check(&fresh != &source && typeid(fresh) == typeid(source), "clone",
          "reset() of {} does not make a new {} for '{}'; create it there", name(), source.name(), child.key());
    fresh.assign_from(*source.clone(device));
  }
}

}  // namespace nn
}  // namespace wick
