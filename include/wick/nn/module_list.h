#pragma once

#include <wick/nn/any_module.h>

// Containers that only hold modules, for their owner to call: `list[0]->as<Linear>()->forward(x)`.

namespace wick::detail {

template <class M>
M& expect_type(nn::Module& module) {
  M* typed = module.as<M>();
  if (typed == nullptr) throw_wrong_module_type(module, typeid(M));
  return *typed;
}

}  // namespace wick::detail

namespace wick::nn {

/// Modules in order, called "0", "1" and so on.
class WICK_API ModuleListImpl : public Cloneable<ModuleListImpl> {
 public:
  using Iterator = std::vector<std::shared_ptr<Module>>::iterator;
  using ConstIterator = std::vector<std::shared_ptr<Module>>::const_iterator;

  ModuleListImpl();
  template <class... Modules>
    requires(sizeof...(Modules) > 1 || (!std::is_base_of_v<ModuleListImpl, std::remove_cvref_t<Modules>> && ...))
  explicit ModuleListImpl(Modules&&... modules) {
    (push_back(std::forward<Modules>(modules)), ...);
  }

  /// Adds a holder, a `shared_ptr` or a copy of a module.
  template <class M>
  void push_back(M&& module) {
    insert(size(), std::forward<M>(module));
  }
  template <class M>
  void insert(size_t position, M&& module) {
    if constexpr (std::is_base_of_v<Module, std::remove_cvref_t<M>>) {
      add(position, std::make_shared<std::remove_cvref_t<M>>(std::forward<M>(module)));
    } else if constexpr (requires { module.ptr(); }) {
      add(position, module.ptr());
    } else {
      add(position, std::forward<M>(module));
    }
  }
  /// Appends each module of a container, which may be this one.
  template <class Container>
  void extend(const Container& container) {
    for (const auto& module : std::vector(container.begin(), container.end())) push_back(module);
  }

  size_t size() const noexcept { return modules_.size(); }
  bool is_empty() const noexcept { return modules_.empty(); }
  Iterator begin() { return modules_.begin(); }
  ConstIterator begin() const { return modules_.begin(); }
  Iterator end() { return modules_.end(); }
  ConstIterator end() const { return modules_.end(); }

  /// The module at a position. Throws if there is none.
  std::shared_ptr<Module> ptr(size_t position) const;
  std::shared_ptr<Module> operator[](size_t position) const { return ptr(position); }
  /// The same as an `M`. If it is not one, `ptr` gives null and `at` throws.
  template <class M>
  std::shared_ptr<M> ptr(size_t position) const {
    return std::dynamic_pointer_cast<M>(ptr(position));
  }
  template <class M>
  M& at(size_t position) const {
    return detail::expect_type<M>(*ptr(position));
  }

  std::shared_ptr<Module> clone(const optional<Device>& device = nullopt) const override;
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

 private:
  void add(size_t position, const std::shared_ptr<Module>& module);
  void on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module) override;

  std::vector<std::shared_ptr<Module>> modules_;
};
WICK_MODULE(ModuleList);

/// Modules under their names, in the order in which those were first given.
class WICK_API ModuleDictImpl : public Cloneable<ModuleDictImpl> {
 public:
  using Modules = OrderedDict<std::string, std::shared_ptr<Module>>;
  using Pairs = std::vector<std::pair<std::string, std::shared_ptr<Module>>>;
  using Iterator = Modules::Iterator;
  using ConstIterator = Modules::ConstIterator;

  ModuleDictImpl();
  explicit ModuleDictImpl(const Pairs& modules);
  explicit ModuleDictImpl(const Modules& modules);

  /// Adds modules, in place of any that have their names.
  void update(const Pairs& modules);
  template <class Container>
  void update(const Container& container) {
    for (const auto& item : container) set(item.key(), item.value());
  }
  /// Removes a module and returns it.
  std::shared_ptr<Module> pop(const std::string& key);
  void clear();

  size_t size() const noexcept { return modules_.size(); }
  bool empty() const noexcept { return modules_.is_empty(); }
  bool contains(const std::string& key) const;
  std::vector<std::string> keys() const;
  std::vector<std::shared_ptr<Module>> values() const;
  Pairs items() const;
  Iterator begin() { return modules_.begin(); }
  ConstIterator begin() const { return modules_.begin(); }
  Iterator end() { return modules_.end(); }
  ConstIterator end() const { return modules_.end(); }

  /// The module of a name, as an `M` if given. Throws if there is none, or it is not one.
  std::shared_ptr<Module> operator[](const std::string& key) const;
  template <class M>
  M& at(const std::string& key) const {
    return detail::expect_type<M>(*(*this)[key]);
  }

  std::shared_ptr<Module> clone(const optional<Device>& device = nullopt) const override;
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

 private:
  void set(const std::string& key, const std::shared_ptr<Module>& module);
  void on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module) override;

  Modules modules_;
};
WICK_MODULE(ModuleDict);

}  // namespace wick::nn
