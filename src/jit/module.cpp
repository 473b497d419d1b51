#include <wick/core/grad_mode.h>
#include <wick/jit/module.h>

#include "src/io/errors.h"
#include "src/io/limits.h"
#include "src/jit/nesting.h"
#include "src/jit/object.h"
#include "src/jit/python.h"
#include "src/jit/script/script_file.h"
#include "src/jit/types.h"
#include "src/nn/convert_in_place.h"

#include <iostream>
#include <unordered_set>

namespace wick::jit {
namespace {

using Attribute = ivalue::Object::Attribute;
using AttributeVisitor = FunctionRef<void(const std::string& name, const Attribute&)>;

/// Visits a module's own attributes and then those of its descendants. A shared tensor or module is visited once.
class TreeWalk {
 public:
  TreeWalk(const ObjectPtr& root, bool recurse, AttributeVisitor visit) : recurse_(recurse), visit_(visit) {
    seen_.insert(root.get());
    walk(*root, "");
  }

 private:
  void walk(const ivalue::Object& module, const std::string& prefix) {
    const Nesting nesting(depth_, io::kMaxNesting, "modules");
    for (const auto& attribute : module.attributes) {
      const IValue& value = attribute->value;
      const bool is_weight = attribute->role != Role::Other && value.isTensor();
      if (value.isModule() || (is_weight && !seen_.insert(identity_of(value)).second)) continue;
      visit_(prefix + attribute.key(), *attribute);
    }
    for (const auto& attribute : module.attributes) {
      if (!attribute->value.isModule() || !seen_.insert(identity_of(attribute->value)).second) continue;
      visit_(prefix + attribute.key(), *attribute);
      if (recurse_) walk(*attribute->value.toObject(), prefix + attribute.key() + '.');
    }
  }

  bool recurse_;
  AttributeVisitor visit_;
  std::unordered_set<const void*> seen_;
  uint64_t depth_ = 0;
};

void for_each_attribute(const ObjectPtr& root, bool recurse, AttributeVisitor visit) {
  const TreeWalk walk(root, recurse, visit);
}

std::vector<NameTensor> tensors_with(Role role, const ObjectPtr& root, bool recurse) {
  std::vector<NameTensor> found;
  for_each_attribute(root, recurse, [&](const std::string& name, const Attribute& attribute) {
    if (attribute.role == role && attribute.value.isTensor()) found.push_back({name, attribute.value.toTensor()});
  });
  return found;
}

std::vector<NameModule> descendants(const ObjectPtr& root, bool recurse) {
  std::vector<NameModule> found;
  for_each_attribute(root, recurse, [&](const std::string& name, const Attribute& attribute) {
    if (attribute.value.isModule()) found.push_back({name, attribute.value.toModule()});
  });
  return found;
}

template <class T>
std::vector<T> without_names(const std::vector<Named<T>>& all) {
  std::vector<T> values;
  values.reserve(all.size());
  for (const Named<T>& each : all) values.push_back(each.value);
  return values;
}

void convert_tensors(const ObjectPtr& root, optional<Device> device, optional<ScalarType> dtype, bool non_blocking) {
  nn::require_parameter_dtype(dtype);
  const NoGradGuard no_grad;
  for_each_attribute(root, true, [&](const std::string& /*name*/, const Attribute& attribute) {
    if (attribute.role != Role::Other && attribute.value.isTensor())
      nn::convert_in_place(attribute.value.toTensor(), device, dtype, non_blocking);
  });
}

IValue checked_value(const char* op, const ivalue::Object& owner, const std::string& name, const Type& type,
                     const IValue& value) {
  const optional<IValue> fitting = conformed(value, type, *owner.type().program);
  if (!fitting)
    fail(op, "{} has the type {}, but the value is {}; pass one of that type", name, type.str(), describe_type(value));
  return *fitting;
}

void add_attribute(const char* op, ivalue::Object& owner, const std::string& name, const Field& field,
                   const IValue& value) {
  const Attribute added{field, checked_value(op, owner, name, *field.type, value)};
  if (Attribute* existing = owner.attributes.find(name)) {
    check(existing->role == field.role, op, "{} is an attribute of another kind; choose another name", name);
    existing->value = checked_value(op, owner, name, *existing->type, value);
  } else {
    owner.attributes.insert(name, added);
  }
}

ObjectPtr empty_module(const std::string& name) {
  const auto program = std::make_shared<Program>();
  program->write = write_script;
  const Class& type = program->classes.emplace(name, Class{program.get(), name, Class::Kind::Module}).first->second;
  return std::make_shared<ivalue::Object>(type);
}

}  // namespace

Module::Module() : Module("Module") {}
Module::Module(const std::string& name) : object_(empty_module(name)) {}
Module::Module(ObjectPtr object) : object_(std::move(object)) {
  check(object_ != nullptr, "jit::Module", "the object is null; take one from a loaded module");
}
Module::Module(const Module& other) = default;
Module& Module::operator=(const Module& other) = default;
Module::~Module() = default;

IValue Module::forward(Stack inputs, const Kwargs& keywords) const {
  return get_method("forward")(std::move(inputs), keywords);
}

IValue Module::operator()(Stack inputs) const {
  for (const std::string& hook : object_->type().pre_hooks) {
    const IValue changed = run_method(hook, ivalue::Tuple::create(inputs));
    if (!changed.isNone()) inputs = changed.isTuple() ? changed.toTupleRef().elements().vec() : Stack(1, changed);
  }
  IValue output = forward(inputs);
  for (const std::string& hook : object_->type().hooks) {
    const IValue changed = run_method(hook, ivalue::Tuple::create(inputs), output);
    if (!changed.isNone()) output = changed;
  }
  return output;
}

Method Module::get_method(const std::string& name) const {
  return in_name_of("get_method", [&] { return Method(*this, object_->method(name)); });
}

optional<Method> Module::find_method(const std::string& name) const {
  return object_->type().methods.contains(name) ? optional(get_method(name)) : nullopt;
}

std::vector<Method> Module::get_methods() const {
  std::vector<Method> methods;
  for (const auto& method : object_->type().methods) methods.push_back(get_method(method.key()));
  return methods;
}

bool Module::hasattr(const std::string& name) const {
  return object_->attributes.contains(name) || object_->type().constants.contains(name);
}

IValue Module::attr(const std::string& name) const {
  return in_name_of("attr", [&] { return object_->get(name); });
}

IValue Module::attr(const std::string& name, IValue or_else) const {
  return hasattr(name) ? attr(name) : std::move(or_else);
}

void Module::setattr(const std::string& name, const IValue& value) {
  check(!object_->type().constants.contains(name), "setattr",
        "{} is a constant; change it in Python, and save the model again", name);
  Attribute& attribute = in_name_of("setattr", [&]() -> Attribute& { return object_->attribute(name); });
  attribute.value = attribute.type ? checked_value("setattr", *object_, name, *attribute.type, value) : value;
}

void Module::register_parameter(const std::string& name, const Tensor& tensor, bool is_buffer) {
  add_attribute("register_parameter", *object_, name,
                {type_named("Tensor"), is_buffer ? Role::Buffer : Role::Parameter}, tensor);
}

void Module::register_module(const std::string& name, const Module& module) {
  for (const Module& each : module.modules())
    check(each.object_ != object_, "register_module", "{} would contain itself; register a clone", name);
  add_attribute("register_module", *object_, name, {type_named("Any")}, module.object_);
}

void Module::register_attribute(const std::string& name, TypePtr type, const IValue& value) {
  check(type != nullptr, "register_attribute", "the type is null; pass one such as TensorType::get()");
  add_attribute("register_attribute", *object_, name, {std::move(type)}, value);
}

parameter_list Module::parameters(bool recurse) const { return without_names(named_parameters(recurse)); }
buffer_list Module::buffers(bool recurse) const { return without_names(named_buffers(recurse)); }
attribute_list Module::attributes(bool recurse) const { return without_names(named_attributes(recurse)); }
module_list Module::children() const { return without_names(named_children()); }
module_list Module::modules() const { return without_names(named_modules()); }

named_parameter_list Module::named_parameters(bool recurse) const {
  return tensors_with(Role::Parameter, object_, recurse);
}
named_buffer_list Module::named_buffers(bool recurse) const { return tensors_with(Role::Buffer, object_, recurse); }
named_module_list Module::named_children() const { return descendants(object_, false); }

named_attribute_list Module::named_attributes(bool recurse) const {
  named_attribute_list found;
  for_each_attribute(object_, recurse, [&](const std::string& name, const Attribute& attribute) {
    found.push_back({name, attribute.value});
  });
  return found;
}

named_module_list Module::named_modules() const {
  named_module_list all = descendants(object_, true);
  all.insert(all.begin(), {"", *this});
  return all;
}

void Module::apply(const std::function<void(Module&)>& function) {
  for (Module& each : modules()) function(each);
}

void Module::train(bool on) {
  for (const Module& each : modules()) {
    if (Attribute* training = each.object_->attributes.find("training")) training->value = on;
  }
}

// A frozen module has no such attribute.
bool Module::is_training() const { return attr("training", false).toBool(); }

void Module::to(Device device, ScalarType dtype, bool non_blocking) {
  convert_tensors(object_, device, dtype, non_blocking);
}
void Module::to(ScalarType dtype, bool non_blocking) { convert_tensors(object_, nullopt, dtype, non_blocking); }
void Module::to(Device device, bool non_blocking) { convert_tensors(object_, device, nullopt, non_blocking); }

Module Module::clone(bool inplace) const {
  return inplace ? deep_copy(object_, [](const Tensor& tensor) { return tensor; }).toModule() : deepcopy();
}

Module Module::deepcopy(optional<Device> device) const {
  const auto copy_tensor = [device](const Tensor& tensor) {
    return tensor.detach()
        .to(TensorOptions().device(device), false, /*copy=*/true)
        .requires_grad_(tensor.requires_grad());
  };
  return deep_copy(object_, copy_tensor).toModule();
}

Module Module::copy() const { return std::make_shared<ivalue::Object>(*object_); }

std::shared_ptr<ClassType> Module::type() const { return std::make_shared<ClassType>(object_->type().name); }

std::string Module::dump_to_str(bool with_methods, bool with_attributes, bool with_parameters) const {
  std::string text;
  for (const auto& [path, module] : named_modules()) {
    text += fmt::format("{}: {}\n", path.empty() ? "self" : path, module.object_->type().name);
    for (const auto& attribute : module.object_->attributes) {
      if (!attribute->value.isModule() && (attribute->role == Role::Parameter ? with_parameters : with_attributes))
        text += fmt::format("  {} = {}\n", attribute.key(), python_repr(attribute->value));
    }
    for (const Method& method : with_methods ? module.get_methods() : std::vector<Method>())
      text += str("  ", method.getSchema(), '\n');
  }
  return text;
}

void Module::dump(bool with_methods, bool with_attributes, bool with_parameters) const {
  std::cout << dump_to_str(with_methods, with_attributes, with_parameters);
}

std::vector<std::string> missing_operators(const Module& module) {
  const std::set<std::string>& names = module._ivalue()->type().program->missing_operators;
  return {names.begin(), names.end()};
}

}  // namespace wick::jit
