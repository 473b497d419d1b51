#pragma once

#include <wick/nn/module.h>

#include <any>

namespace wick::detail {

[[noreturn]] WICK_API void throw_wrong_value_type(const std::type_info& held, const std::type_info& wanted);
[[noreturn]] WICK_API void throw_wrong_argument_count(const nn::Module& module, size_t given);
[[noreturn]] WICK_API void throw_wrong_module_type(const nn::Module& held, const std::type_info& wanted);

}  // namespace wick::detail

namespace wick::nn {

/// An argument or a result of some module's `forward`.
class AnyValue {
 public:
  template <class T>
    requires(!std::is_same_v<std::remove_cvref_t<T>, AnyValue>)
  explicit AnyValue(T&& value) : value_(std::forward<T>(value)) {}

  const std::type_info& type_info() const noexcept { return value_.type(); }

  /// The value, or null if it is not a `T`.
  template <class T>
  T* try_get() {
    return std::any_cast<T>(&value_);
  }

  /// The value. Throws if it is not a `T`.
  template <class T>
  T& get() & {
    T* value = try_get<T>();
    if (value == nullptr) detail::throw_wrong_value_type(type_info(), typeid(T));
    return *value;
  }
  template <class T>
  T get() && {
    return std::move(get<T>());
  }

 private:
  std::any value_;
};

}  // namespace wick::nn

namespace wick::detail {

/// Unpacks `count` values as the first parameters of `forward`, and calls it. The others take their default arguments.
template <class M, class... Remaining>
struct ForwardCaller {
  template <class... Given>
  static nn::AnyValue call(M& module, nn::AnyValue* values, size_t count, Given&&... given) {
    if constexpr (requires { module.forward(std::forward<Given>(given)...); }) {
      if (count == sizeof...(Given)) return nn::AnyValue(module.forward(std::forward<Given>(given)...));
    }
    if constexpr (sizeof...(Remaining) > 0) {
      if (count > sizeof...(Given))
        return take_next<Remaining...>(module, values, count, std::forward<Given>(given)...);
    }
    throw_wrong_argument_count(module, count);
  }

  template <class Next, class... Later, class... Given>
  static nn::AnyValue take_next(M& module, nn::AnyValue* values, size_t count, Given&&... given) {
    auto& next = values[sizeof...(Given)].get<std::remove_cvref_t<Next>>();
    return ForwardCaller<M, Later...>::call(module, values, count, std::forward<Given>(given)...,
                                            static_cast<Next&&>(next));
  }
};

template <class M, class Result, class Owner, class... Parameters>
ForwardCaller<M, Parameters...> caller_of(Result (Owner::*forward)(Parameters...));
template <class M, class Result, class Owner, class... Parameters>
ForwardCaller<M, Parameters...> caller_of(Result (Owner::*forward)(Parameters...) const);
template <class M, class Result, class... Parameters>
ForwardCaller<M, Parameters...> caller_of(Result (*forward)(Parameters...));

template <class M>
nn::AnyValue call_forward(nn::Module& module, nn::AnyValue* values, size_t count) {
  if constexpr (requires { caller_of<M>(&M::forward); }) {
    return decltype(caller_of<M>(&M::forward))::call(dynamic_cast<M&>(module), values, count);
  } else {
    static_assert(
        requires(M typed) { typed.forward(Tensor()); },
        "the module needs one forward method, or an overloaded one that takes a Tensor");
    return ForwardCaller<M, Tensor>::call(dynamic_cast<M&>(module), values, count);
  }
}

}  // namespace wick::detail

namespace wick::nn {

/// A shared handle to a module of any type. It checks the arguments of `forward` when it is called.
class WICK_API AnyModule {
 public:
  AnyModule() = default;
  template <class M>
  explicit AnyModule(std::shared_ptr<M> module) : module_(std::move(module)), forward_(&detail::call_forward<M>) {}
  template <class M>
  explicit AnyModule(const ModuleHolder<M>& holder) : AnyModule(holder.ptr()) {}
  /// Holds a copy of `module`.
  template <class M>
    requires std::is_base_of_v<Module, std::remove_cvref_t<M>>
  explicit AnyModule(M&& module) : AnyModule(std::make_shared<std::remove_cvref_t<M>>(std::forward<M>(module))) {}

  template <class M>
  AnyModule& operator=(std::shared_ptr<M> module) {
    return *this = AnyModule(std::move(module));
  }

  /// A handle to a deep copy of the module.
  AnyModule clone(optional<Device> device = nullopt) const;

  /// Calls the module's `forward`. The arguments and `Result` must have exactly its types.
  template <class Result = Tensor, class... Args>
  Result forward(Args&&... arguments) {
    return any_forward(std::forward<Args>(arguments)...).template get<Result>();
  }
  template <class... Args>
  AnyValue any_forward(Args&&... arguments) {
    std::array<AnyValue, sizeof...(Args)> values{AnyValue(std::forward<Args>(arguments))...};
    return call(values.data(), values.size());
  }

  bool is_empty() const noexcept { return module_ == nullptr; }
  const std::type_info& type_info() const;

  /// The module, as an `M` if given. Throws if there is none, or it is not one.
  std::shared_ptr<Module> ptr() const;
  template <class M>
  std::shared_ptr<detail::ModuleType<M>> ptr() const {
    auto typed = std::dynamic_pointer_cast<detail::ModuleType<M>>(ptr());
    if (typed == nullptr) detail::throw_wrong_module_type(*module_, typeid(detail::ModuleType<M>));
    return typed;
  }
  template <class M>
    requires(!detail::IsModuleHolder<M>)
  M& get() const {
    return *ptr<M>();
  }
  template <detail::IsModuleHolder Holder>
  Holder get() const {
    return Holder(ptr<Holder>());
  }

 private:
  friend class SequentialImpl;

  AnyValue call(AnyValue* values, size_t count) const;

  std::shared_ptr<Module> module_;
  AnyValue (*forward_)(Module&, AnyValue*, size_t) = nullptr;
};

/// A module and its name in a container, written `{"name", module}`.
class NamedAnyModule {
 public:
  template <class M>
  NamedAnyModule(std::string name, M&& module) : name_(std::move(name)), module_(std::forward<M>(module)) {}

  const std::string& name() const noexcept { return name_; }
  AnyModule& module() noexcept { return module_; }
  const AnyModule& module() const noexcept { return module_; }

 private:
  std::string name_;
  AnyModule module_;
};

}  // namespace wick::nn
