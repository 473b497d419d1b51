#pragma once

#include <wick/core/default_device.h>
#include <wick/io/archive.h>
#include <wick/nn/module_holder.h>
#include <wick/tensor.h>

#include <functional>

namespace wick::detail {
template <class Derived>
class ParameterContainer;
}

namespace wick::nn {

template <class Derived>
class Cloneable;

/// The keys that a module has and a state dict lacks, and the reverse.
struct IncompatibleKeys {
  std::vector<std::string> missing_keys;
  std::vector<std::string> unexpected_keys;
};

/// A node in a model's tree: parameters, buffers and child modules, each under a name. Listings go depth first in the
/// order of registration, join names with dots, and show a shared tensor or module once, under its first name.
class WICK_API Module : public std::enable_shared_from_this<Module> {
 public:
  using ModuleApplyFunction = std::function<void(Module&)>;
  using NamedModuleApplyFunction = std::function<void(const std::string&, Module&)>;
  using ConstModuleApplyFunction = std::function<void(const Module&)>;
  using ConstNamedModuleApplyFunction = std::function<void(const std::string&, const Module&)>;
  using ModulePointerApplyFunction = std::function<void(const std::shared_ptr<Module>&)>;
  using NamedModulePointerApplyFunction = std::function<void(const std::string&, const std::shared_ptr<Module>&)>;

  Module();
  explicit Module(std::string name);
  /// A copy shares the tensors and the children. `clone` makes one that does not.
  Module(const Module& other);
  Module(Module&& other) noexcept;
  Module& operator=(const Module& other);
  Module& operator=(Module&& other) noexcept;
  virtual ~Module();

  /// The name given to the constructor, or else that of the module's class.
  const std::string& name() const;

  /// A deep copy, on `device` if given. Throws unless the module derives from `Cloneable`.
  virtual std::shared_ptr<Module> clone(const optional<Device>& device = nullopt) const;

  /// Adds a tensor to train, and returns it. An undefined one reserves the name and is not listed.
  Tensor& register_parameter(std::string name, Tensor tensor, bool requires_grad = true);
  /// Adds a tensor that is state but is not trained, and returns it. Unless `persistent`, it is not saved.
  Tensor& register_buffer(std::string name, Tensor tensor, bool persistent = true);

  /// Adds a child and returns it.
  template <class M>
  std::shared_ptr<M> register_module(std::string name, std::shared_ptr<M> module) {
    add_child(std::move(name), module);
    return module;
  }
  template <class M>
  std::shared_ptr<M> register_module(std::string name, const ModuleHolder<M>& holder) {
    return register_module(std::move(name), holder.ptr());
  }
  /// Puts another module in a child's place and returns it.
  template <class M>
  std::shared_ptr<M> replace_module(const std::string& name, std::shared_ptr<M> module) {
    replace_child(name, module);
    return module;
  }
  template <class M>
  std::shared_ptr<M> replace_module(const std::string& name, const ModuleHolder<M>& holder) {
    return replace_module(name, holder.ptr());
  }
  void unregister_module(const std::string& name);

  /// This module's tensors and, if `recurse`, those of its descendants.
  std::vector<Tensor> parameters(bool recurse = true) const;
  OrderedDict<std::string, Tensor> named_parameters(bool recurse = true) const;
  std::vector<Tensor> buffers(bool recurse = true) const;
  OrderedDict<std::string, Tensor> named_buffers(bool recurse = true) const;

  std::vector<std::shared_ptr<Module>> children() const;
  OrderedDict<std::string, std::shared_ptr<Module>> named_children() const;
  /// All descendants. To include itself, a module must be owned by a holder or a `shared_ptr`.
  std::vector<std::shared_ptr<Module>> modules(bool include_self = true) const;
  OrderedDict<std::string, std::shared_ptr<Module>> named_modules(const std::string& name_prefix = {},
                                                                  bool include_self = true) const;

  /// Calls `function` on each module of the tree, children before their parent.
  void apply(const ModuleApplyFunction& function);
  void apply(const ConstModuleApplyFunction& function) const;
  void apply(const ModulePointerApplyFunction& function) const;
  void apply(const NamedModuleApplyFunction& function, const std::string& name_prefix = {});
  void apply(const ConstNamedModuleApplyFunction& function, const std::string& name_prefix = {}) const;
  void apply(const NamedModulePointerApplyFunction& function, const std::string& name_prefix = {}) const;

  /// This module as an `M`, which may be a module type or its holder, or null if it is not one.
  template <class M>
  detail::ModuleType<M>* as() noexcept {
    return dynamic_cast<detail::ModuleType<M>*>(this);
  }
  template <class M>
  const detail::ModuleType<M>* as() const noexcept {
    return dynamic_cast<const detail::ModuleType<M>*>(this);
  }

  /// Switches the whole tree between training, in which it starts, and evaluation.
  virtual void train(bool on = true);
  void eval() { train(false); }
  virtual bool is_training() const noexcept { return is_training_; }

  /// Converts the tree's tensors and their gradients in place. `dtype` is floating, and applies to floating tensors.
  virtual void to(Device device, Dtype dtype, bool non_blocking = false);
  virtual void to(Dtype dtype, bool non_blocking = false);
  virtual void to(Device device, bool non_blocking = false);
  void cpu() { to(kCPU); }
  void cuda(DeviceIndex index = -1) { to(Device(kCUDA, index)); }
  /// Gives the tensors uninitialised memory on `device`, and drops their gradients. Tied ones stay tied. Unlike `to`,
  /// it works for a module on the meta device.
  void to_empty(Device device, bool recurse = true);

  /// Drops the gradients of the tree's parameters, or fills them with zeros.
  virtual void zero_grad(bool set_to_none = true);

  /// The tree's parameters and persistent buffers, detached but not copied. A shared one is there under each name.
  StateDict state_dict() const;
  /// Copies the weights into the tree's tensors, which keep their dtypes and devices. If a shape differs, or if
  /// `strict` and the keys do, it throws an error that lists every such key, and changes nothing. With `assign`,
  /// the tree's tensors take the weights' own memory, dtypes and devices instead of a copy. A module on the meta device
  /// needs that, and if `strict`, it throws unless each of its tensors there gets a weight.
  IncompatibleKeys load_state_dict(const StateDict& weights, bool strict = true, bool assign = false);

  /// These save and load the state dict through an archive, which may hold extra keys. An override can add state of its
  /// own.
  virtual void save(serialize::OutputArchive& archive) const;
  virtual void load(serialize::InputArchive& archive);

  /// Prints this module's own line. `<<` adds its children.
  virtual void pretty_print(std::ostream& out) const;

 private:
  template <class Derived>
  friend class Cloneable;
  template <class Derived>
  friend class detail::ParameterContainer;
  friend class SequentialImpl;
  friend WICK_API std::ostream& operator<<(std::ostream& out, const Module& module);

  using Tensors = OrderedDict<std::string, Tensor>;
  using Children = OrderedDict<std::string, std::shared_ptr<Module>>;

  void check_new_name(const char* op, const std::string& name) const;
  void check_child(const char* op, const std::shared_ptr<Module>& module) const;
  void add_child(std::string name, std::shared_ptr<Module> module);
  void replace_child(const std::string& name, std::shared_ptr<Module> module);
  std::shared_ptr<Module> shared_self(const char* op) const;
  Tensors named_tensors(Tensors Module::* kind, bool recurse) const;
  void convert_own_tensors(optional<Device> device, optional<Dtype> dtype, bool non_blocking);
  void print_tree(std::ostream& out, const std::string& indent) const;

  using SavedTensorVisitor =
      FunctionRef<void(const Module& owner, const std::string& prefix, const std::string& name, const Tensor&)>;
  void for_each_saved(const std::string& prefix, bool recurse, const SavedTensorVisitor& visit) const;
  bool is_persistent(const std::string& name) const;
  /// Whether a state dict may lack this module's own tensor of that name, which then stays as it is, or on the meta
  /// device becomes zero.
  virtual bool may_be_missing(const std::string& name) const;
  struct Match;
  /// Loads this module's own tensors, and has each child load itself.
  void load_tensors_and_children(const serialize::InputArchive& archive);

  /// Lets a container update its own list when a child is replaced, or throw to refuse. A null `module` means removal.
  virtual void on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module);

  // For `Cloneable`.
  void clear_registered();
  void copy_registered(const Module& original, const optional<Device>& device);
  virtual void assign_from(Module& other);

  Tensors parameters_;
  Tensors buffers_;
  std::vector<std::string> non_persistent_buffers_;
  Children children_;
  std::string name_;
  bool is_training_ = true;
};

WICK_API std::ostream& operator<<(std::ostream& out, const Module& module);

/// A base that gives a module `clone`. The module must create and register all its tensors and children in `reset`,
/// and call that from its constructor.
template <class Derived>
class Cloneable : public Module {
 public:
  using Module::Module;

  virtual void reset() = 0;

  std::shared_ptr<Module> clone(const optional<Device>& device = nullopt) const override {
    auto copy = std::make_shared<Derived>(static_cast<const Derived&>(*this));
    Cloneable& base = *copy;
    base.clear_registered();
    base.reset();
    base.copy_registered(*this, device);
    return copy;
  }

 private:
  void assign_from(Module& other) override { static_cast<Derived&>(*this) = static_cast<const Derived&>(other); }
};

}  // namespace wick::nn
