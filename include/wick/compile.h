#pragma once

#include <wick/compile/flat.h>
#include <wick/compile/options.h>
#include <wick/nn/module.h>

namespace wick {
namespace detail {

/// Calls the user's function with one list of argument types.
using Invoke = Flat (*)(void* callable, Flat arguments);

/// All of a `Compiled` that does not depend on C++ types.
class WICK_API CompiledFunction {
 public:
  /// `module` is null unless the callable is one.
  CompiledFunction(std::shared_ptr<void> callable, const nn::Module* module, const CompileOptions& options);

  Flat call(Invoke invoke, Flat arguments) const;
  CompileStats stats() const;
  std::string explain() const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

template <class T>
concept IsModule = std::is_base_of_v<nn::Module, T>;

}  // namespace detail

/// What `compile` returns. Copies share their graphs, and any number of threads may call one at once.
template <class Callable>
class Compiled {
  static constexpr bool kIsModule = detail::IsModule<Callable>;

  template <class... Args>
  static auto run(Callable& callable, Args&... arguments) {
    if constexpr (kIsModule) {
      return callable.forward(arguments...);
    } else {
      return callable(arguments...);
    }
  }

  template <class... Args>
  using Result = decltype(run(std::declval<Callable&>(), std::declval<Args&>()...));

 public:
  Compiled(std::shared_ptr<Callable> callable, const CompileOptions& options)
      : callable_(std::move(callable)), function_(callable_, as_module(), options) {}

  template <class... Args>
  Result<Args...> operator()(const Args&... arguments) const {
    detail::Flat flat;
    flat.tensors.reserve(sizeof...(Args));
    (detail::flatten(arguments, flat), ...);
    flat = function_.call(invoke<Args...>, std::move(flat));
    if constexpr (!std::is_void_v<Result<Args...>>) return detail::Unflattener(flat).take<Result<Args...>>();
  }

  template <class... Args>
  Result<Args...> forward(const Args&... arguments) const {
    return (*this)(arguments...);
  }

  CompileStats stats() const { return function_.stats(); }
  /// The graphs after optimisation, and why one was rebuilt or a call ran eagerly.
  std::string explain() const { return function_.explain(); }

  /// So that `model->forward(x)` and `model->parameters()` work as they did on the holder.
  const Compiled* operator->() const { return this; }

  // The module that was compiled, and its methods.
  // clang-format off
  const std::shared_ptr<Callable>& module() const requires kIsModule { return callable_; }
  auto parameters(bool recurse = true) const { return base().parameters(recurse); }
  auto named_parameters(bool recurse = true) const { return base().named_parameters(recurse); }
  auto buffers(bool recurse = true) const { return base().buffers(recurse); }
  auto named_buffers(bool recurse = true) const { return base().named_buffers(recurse); }
  StateDict state_dict() const { return base().state_dict(); }
  auto load_state_dict(const StateDict& weights, bool strict = true) const { return base().load_state_dict(weights, strict); }
  void save(serialize::OutputArchive& archive) const { base().save(archive); }
  void load(serialize::InputArchive& archive) const { base().load(archive); }
  void train(bool on = true) const { base().train(on); }
  void eval() const { base().eval(); }
  bool is_training() const { return base().is_training(); }
  void zero_grad(bool set_to_none = true) const { base().zero_grad(set_to_none); }
  template <class... Args> void to(const Args&... arguments) const { base().to(arguments...); }
  // clang-format on

 private:
  template <class... Args>
  static detail::Flat invoke(void* callable, detail::Flat flat) {
    auto arguments = detail::Unflattener(flat).take<std::tuple<Args...>>();
    const auto call = [callable](Args&... each) { return run(*static_cast<Callable*>(callable), each...); };
    detail::Flat results;
    if constexpr (std::is_void_v<Result<Args...>>) {
      std::apply(call, arguments);
    } else {
      detail::flatten(std::apply(call, arguments), results);
    }
    return results;
  }

  const nn::Module* as_module() const {
    if constexpr (kIsModule) return callable_.get();
    return nullptr;
  }

  nn::Module& base() const {
    static_assert(kIsModule, "only a compiled module has this method");
    return *callable_;
  }

  std::shared_ptr<Callable> callable_;
  detail::CompiledFunction function_;
};

/// A faster form of a module or a function, which records its first call and replays an optimised graph after that.
/// It takes a holder, a `shared_ptr` to a module, a module that outlives the result, or a callable, which it copies.
template <class T>
auto compile(T&& target, const CompileOptions& options = {}) {
  using Plain = std::decay_t<T>;
  if constexpr (detail::IsModuleHolder<Plain>) {
    return Compiled(target.ptr(), options);
  } else if constexpr (std::is_convertible_v<Plain, std::shared_ptr<nn::Module>>) {
    return Compiled<typename Plain::element_type>(std::forward<T>(target), options);
  } else if constexpr (detail::IsModule<Plain> && std::is_lvalue_reference_v<T>) {
    return Compiled(std::shared_ptr<Plain>(std::shared_ptr<void>(), &target), options);
  } else {
    return Compiled(std::make_shared<Plain>(std::forward<T>(target)), options);
  }
}

}  // namespace wick
