#pragma once

#include <wick/nn/any_module.h>

namespace wick::nn {

/// A chain of modules, each of which gets the result of the one before. Unnamed ones are called "0", "1" and so on.
class WICK_API SequentialImpl : public Cloneable<SequentialImpl> {
 public:
  using Iterator = std::vector<AnyModule>::iterator;
  using ConstIterator = std::vector<AnyModule>::const_iterator;

  SequentialImpl();
  SequentialImpl(std::initializer_list<NamedAnyModule> modules);
  explicit SequentialImpl(const OrderedDict<std::string, AnyModule>& modules);
  template <class... Modules>
    requires((std::is_constructible_v<AnyModule, Modules> && ...) &&
             (sizeof...(Modules) > 1 || (!std::is_base_of_v<SequentialImpl, std::remove_cvref_t<Modules>> && ...)))
  explicit SequentialImpl(Modules&&... modules) {
    (push_back(std::forward<Modules>(modules)), ...);
  }

  /// Gives the arguments to the first module, and returns the result of the last, which must be a `Result`.
  template <class Result = Tensor, class... Args>
  Result forward(Args&&... arguments) {
    std::array<AnyValue, sizeof...(Args)> values{AnyValue(std::forward<Args>(arguments))...};
    return run(values.data(), values.size()).template get<Result>();
  }

  /// Appends a holder, a `shared_ptr`, an `AnyModule` or a copy of a module.
  template <class M>
  void push_back(M&& module) {
    append(std::to_string(size()), AnyModule(std::forward<M>(module)));
  }
  template <class M>
  void push_back(std::string name, M&& module) {
    append(std::move(name), AnyModule(std::forward<M>(module)));
  }
  /// Appends each module of a container, which may be this one.
  template <class Container>
  void extend(const Container& container) {
    std::vector<AnyModule> added;
    for (const auto& module : container) added.insert(added.end(), AnyModule(module));
    for (const AnyModule& module : added) push_back(module);
  }

  size_t size() const noexcept { return modules_.size(); }
  bool is_empty() const noexcept { return modules_.empty(); }
  Iterator begin();
  ConstIterator begin() const;
  Iterator end();
  ConstIterator end() const;

  /// The module at a position, as an `M` if given. Throws if there is none, or it is not one.
  std::shared_ptr<Module> ptr(size_t position) const;
  std::shared_ptr<Module> operator[](size_t position) const;
  template <class M>
  std::shared_ptr<M> ptr(size_t position) const {
    return module_at(position).ptr<M>();
  }
  template <class M>
  M& at(size_t position) const {
    return *ptr<M>(position);
  }

  std::shared_ptr<Module> clone(const optional<Device>& device = nullopt) const override;
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

 private:
  void append(std::string name, AnyModule module);
  void on_child_replaced(const std::string& name, const std::shared_ptr<Module>& module) override;
  const AnyModule& module_at(size_t position) const;
  AnyValue run(AnyValue* values, size_t count) const;

  std::vector<AnyModule> modules_;
  std::vector<std::string> names_;
};

class WICK_API Sequential : public ModuleHolder<SequentialImpl> {
 public:
  using ModuleHolder::ModuleHolder;
  using Impl = SequentialImpl;

  Sequential();
  /// As in `Sequential({{"hidden", Linear(4, 8)}, {"relu", ReLU()}})`.
  Sequential(std::initializer_list<NamedAnyModule> modules);
};

/// A function from a tensor to a tensor as a module, such as `Functional(wick::relu)`.
class WICK_API FunctionalImpl : public Cloneable<FunctionalImpl> {
 public:
  using Function = std::function<Tensor(Tensor)>;

  explicit FunctionalImpl(Function function);
  /// Calls `function(input, arguments...)`.
  template <class F, class... Args>
    requires(sizeof...(Args) > 0)
  explicit FunctionalImpl(F function, Args... arguments)
      : FunctionalImpl([=](Tensor input) mutable { return function(std::move(input), arguments...); }) {}

  Tensor forward(Tensor input);
  Tensor operator()(Tensor input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

 private:
  Function function_;
};
WICK_MODULE(Functional);

}  // namespace wick::nn
