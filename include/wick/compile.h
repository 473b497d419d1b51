#pragma once

#include <wick/compile/options.h>
#include <wick/core/function_ref.h>
#include <wick/nn/module.h>

namespace wick {
namespace compiler {
class Function;
}

namespace detail {

using TensorVisitor = FunctionRef<void(const Tensor&)>;

template <class T>
concept IsListOfObjects = std::is_class_v<typename T::value_type> && requires(const T& list) { list.data(); };

/// Visits the defined tensors in a value, and in its optionals, tuples, vectors and arrays.
template <class T>
void visit_tensors(const T& value, TensorVisitor visit) {
  if constexpr (std::is_same_v<T, Tensor>) {
    if (value.defined()) visit(value);
  } else if constexpr (requires { requires std::is_same_v<T, optional<typename T::value_type>>; }) {
    if (value.has_value()) visit_tensors(*value, visit);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([visit](const auto&... items) { (visit_tensors(items, visit), ...); }, value);
  } else if constexpr (IsListOfObjects<T>) {
    for (const auto& item : value) visit_tensors(item, visit);
  }
}

/// The part of `Compiled` that does not depend on the callable's type.
class WICK_API CompiledFunction {
 public:
  using TensorSource = FunctionRef<void(TensorVisitor)>;

  /// Throws if `callable` is null.
  CompiledFunction(const void* callable, const CompileOptions& options);

  /// `arguments` visits the tensors among the arguments. `run` calls the user's function, and visits the tensors among
  /// its results.
  void call(TensorSource arguments, TensorSource run) const;
  CompileStats stats() const;
  std::string explain() const;

 private:
  std::shared_ptr<compiler::Function> function_;
};

template <class T>
concept IsModule = std::is_base_of_v<nn::Module, T>;

}  // namespace detail

/// What `compile` returns. Copies share their graphs, and any number of threads may call one at once.
template <class Callable>
class Compiled {
  static constexpr bool kIsModule = detail::IsModule<Callable>;

  template <class... Args>
  static constexpr bool kAccepts = kIsModule ? requires(Callable& module) { module.forward(std::declval<Args>()...); }
                                             : std::is_invocable_v<Callable&, Args...>;

 public:
  Compiled(std::shared_ptr<Callable> callable, const CompileOptions& options)
      : callable_(std::move(callable)), function_(static_cast<const void*>(callable_.get()), options) {}

  template <class... Args>
  auto operator()(Args&&... arguments) const {
    if constexpr (kAccepts<Args...>) {
      return call(std::forward<Args>(arguments)...);
    } else {
      // A parameter such as `Tensor&` cannot bind to a temporary or a constant, so it is given a copy.
      return [this](std::decay_t<Args>... copies) { return this->call(copies...); }(std::forward<Args>(arguments)...);
    }
  }

  template <class... Args>
  auto forward(Args&&... arguments) const {
    return (*this)(std::forward<Args>(arguments)...);
  }

  CompileStats stats() const { return function_.stats(); }
  /// Lists the optimised graphs, and says why any graph was rebuilt, was broken or was not compiled.
  std::string explain() const { return function_.explain(); }

  /// Lets `model->forward(x)` and `model->parameters()` work as they do on a module holder.
  const Compiled* operator->() const { return this; }

  // The module that was compiled, and its methods.
  // clang-format off
  const std::shared_ptr<Callable>& module() const requires kIsModule { return callable_; }
  auto parameters(bool recurse = true) const { return base().parameters(recurse); }
  auto named_parameters(bool recurse = true) const { return base().named_parameters(recurse); }
  auto buffers(bool recurse = true) const { return base().buffers(recurse); }
  auto named_buffers(bool recurse = true) const { return base().named_buffers(recurse); }
  StateDict state_dict() const { return base().state_dict(); }
  auto load_state_dict(const StateDict& weights, bool strict = true, bool assign = false) const {
    return base().load_state_dict(weights, strict, assign);
  }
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
  auto call(Args&&... arguments) const {
    const auto visit_arguments = [&](detail::TensorVisitor visit) {
      detail::visit_tensors(std::tie(arguments...), visit);
    };
    const auto run = [&] {
      if constexpr (kIsModule) {
        return callable_->forward(std::forward<Args>(arguments)...);
      } else {
        return (*callable_)(std::forward<Args>(arguments)...);
      }
    };
    if constexpr (std::is_void_v<decltype(run())>) {
      function_.call(visit_arguments, [&run](detail::TensorVisitor /*visit*/) { run(); });
    } else {
      optional<decltype(run())> result;
      function_.call(visit_arguments,
                     [&](detail::TensorVisitor visit) { detail::visit_tensors(result.emplace(run()), visit); });
      return std::move(*result);
    }
  }

  nn::Module& base() const {
    static_assert(kIsModule, "only a compiled module has this method");
    return *callable_;
  }

  std::shared_ptr<Callable> callable_;
  detail::CompiledFunction function_;
};

/// Returns a faster form of a module or a function. Each call runs the target with its kernels deferred, and then runs
/// those kernels as one optimised graph. The target is a module holder, a `shared_ptr` to a module, a module that
/// outlives the result, or a callable, which is copied.
template <class T>
  requires(!requires(T module) { module._ivalue(); })  // <wick/jit.h> has the overload for a loaded module.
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
