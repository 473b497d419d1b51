#pragma once

#include <type_traits>
#include <utility>

namespace wick {

template <class Signature>
class FunctionRef;

/// A reference to a callable that outlives it. It is meant for parameters, and never allocates.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires(!std::is_same_v<F, FunctionRef> && std::is_invocable_r_v<Result, const F&, Args...>)
  FunctionRef(const F& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) {
          return static_cast<Result>((*static_cast<const F*>(erased))(std::forward<Args>(args)...));
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace wick
