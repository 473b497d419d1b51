#pragma once

#include <wick/jit/schema.h>

#include <functional>
#include <unordered_map>

namespace wick::detail {
class CompiledFunction;
}

namespace wick::jit {

class Method;
class Module;

using Stack = std::vector<IValue>;
using Kwargs = std::unordered_map<std::string, IValue>;
/// Files of the program's own that a model carries, such as its labels: their contents by their names.
using ExtraFilesMap = std::unordered_map<std::string, std::string>;

template <class T>
struct Named {
  std::string name;
  T value;
};
using NameTensor = Named<Tensor>;
using NameModule = Named<Module>;
using NameValue = Named<IValue>;

using parameter_list = std::vector<Tensor>;
using buffer_list = std::vector<Tensor>;
using module_list = std::vector<Module>;
using attribute_list = std::vector<IValue>;
using named_parameter_list = std::vector<NameTensor>;
using named_buffer_list = std::vector<NameTensor>;
using named_module_list = std::vector<NameModule>;
using named_attribute_list = std::vector<NameValue>;

/// A handle to a loaded model, or to one of its submodules. Copies share the model. Any number of threads may call one
/// whose methods do not change it. Listings go depth first, join names with dots, and show a shared tensor or module
/// once, under its first name.
class WICK_API Module {
 public:
  /// A module with no attributes and no methods, to be assigned to.
  Module();
  /// The same, as a container of tensors that `save` writes for Python's `torch.jit.load`.
  explicit Module(const std::string& name);
  Module(std::shared_ptr<ivalue::Object> object);
  // There is no move, which would leave a handle to nothing.
  Module(const Module& other);
  Module& operator=(const Module& other);
  ~Module();

  IValue forward(Stack inputs, const Kwargs& keywords = {}) const;
  /// `forward`, with the hooks that Python registered on this module.
  IValue operator()(Stack inputs) const;
  template <class... Args>
  IValue run_method(const std::string& name, Args&&... arguments) const;

  /// Throws if there is no such method.
  Method get_method(const std::string& name) const;
  optional<Method> find_method(const std::string& name) const;
  std::vector<Method> get_methods() const;

  bool hasattr(const std::string& name) const;
  /// Throws if there is no such attribute. A submodule is one too: see `IValue::toModule`.
  IValue attr(const std::string& name) const;
  IValue attr(const std::string& name, IValue or_else) const;
  /// Throws unless the attribute exists and the value has its type.
  void setattr(const std::string& name, const IValue& value);

  void register_parameter(const std::string& name, const Tensor& tensor, bool is_buffer);
  void register_buffer(const std::string& name, const Tensor& tensor) { register_parameter(name, tensor, true); }
  void register_module(const std::string& name, const Module& module);
  void register_attribute(const std::string& name, TypePtr type, const IValue& value);

  parameter_list parameters(bool recurse = true) const;
  named_parameter_list named_parameters(bool recurse = true) const;
  buffer_list buffers(bool recurse = true) const;
  named_buffer_list named_buffers(bool recurse = true) const;
  /// Everything that `attr` finds but constants: parameters, buffers, submodules and other values.
  attribute_list attributes(bool recurse = true) const;
  named_attribute_list named_attributes(bool recurse = true) const;
  module_list children() const;
  named_module_list named_children() const;
  /// This module, whose name is empty, and all its descendants.
  module_list modules() const;
  named_module_list named_modules() const;
  void apply(const std::function<void(Module&)>& function);

  /// Sets `training` throughout the tree. Only scripted code reads it: a trace or an export keeps the mode that it was
  /// made in.
  void train(bool on = true);
  void eval() { train(false); }
  bool is_training() const;

  /// Converts parameters and buffers in place. `dtype` is floating, and applies to floating tensors.
  void to(Device device, ScalarType dtype, bool non_blocking = false);
  void to(ScalarType dtype, bool non_blocking = false);
  void to(Device device, bool non_blocking = false);

  /// A copy with submodules of its own, and with tensors of its own unless `inplace`.
  Module clone(bool inplace = false) const;
  Module deepcopy(optional<Device> device = nullopt) const;
  /// A copy that shares the values of its attributes.
  Module copy() const;

  /// Writes the module with its present weights, in the format that it was loaded from.
  void save(const std::string& path, const ExtraFilesMap& extra_files = {}) const;
  void save(std::ostream& stream, const ExtraFilesMap& extra_files = {}) const;

  /// The tree of modules, with their attributes and the signatures of their methods. Tensors show their sizes.
  std::string dump_to_str(bool with_methods = true, bool with_attributes = true, bool with_parameters = true) const;
  void dump(bool with_methods = true, bool with_attributes = true, bool with_parameters = true) const;

  std::shared_ptr<ClassType> type() const;
  const std::shared_ptr<ivalue::Object>& _ivalue() const { return object_; }

 private:
  friend class Method;
  friend class CompiledModule;

  std::shared_ptr<ivalue::Object> object_;
  /// If there is one, calls go through it.
  std::shared_ptr<const detail::CompiledFunction> compiled_;
};

struct Function;

/// A method, bound to its module.
class WICK_API Method {
 public:
  IValue operator()(Stack inputs, const Kwargs& keywords = {}) const;
  /// Replaces the inputs with the result.
  void run(Stack& stack) const { stack.assign(1, (*this)(stack)); }

  const std::string& name() const;
  const Module& owner() const { return owner_; }
  /// It counts `self`.
  size_t num_inputs() const;
  Schema getSchema() const;
  /// Lets a program write `method.function().getSchema()`.
  Method function() const { return *this; }

 private:
  friend class Module;
  Method(const Module& owner, const Function& function) : owner_(owner), function_(&function) {}

  Module owner_;
  const Function* function_;
};

template <class... Args>
IValue Module::run_method(const std::string& name, Args&&... arguments) const {
  Stack inputs;
  (inputs.emplace_back(std::forward<Args>(arguments)), ...);
  return get_method(name)(std::move(inputs));
}

/// Reads TorchScript or a .pt2 file, told apart by content. Without a `device`, a tensor goes to the GPU that it was
/// saved from if this machine has it, and else to the CPU. The names in `extra_files` get their contents.
WICK_API Module load(const std::string& path, optional<Device> device = nullopt);
WICK_API Module load(const std::string& path, optional<Device> device, ExtraFilesMap& extra_files);
WICK_API Module load(std::istream& stream, optional<Device> device = nullopt);
WICK_API Module load(std::istream& stream, optional<Device> device, ExtraFilesMap& extra_files);

/// The operators that the module's file names and Wick lacks, such as "torchvision::nms". One throws only when a call
/// reaches it, and scripted code often names some in branches that are never taken.
WICK_API std::vector<std::string> missing_operators(const Module& module);

}  // namespace wick::jit
