#pragma once

#include <wick/core/function_ref.h>
#include <wick/core/grad_mode.h>
#include <wick/core/ivalue.h>
#include <wick/tensor.h>

#include <functional>
#include <tuple>

namespace wick {
namespace nn {
class Module;
}

namespace detail {

using TensorMap = FunctionRef<Tensor(const Tensor&)>;

/// Runs `forward`, whose nodes then save no activations. To get them back, a backward pass calls `again`, which must do
/// the same work on the tensors that `next_input` returns: those of `inputs`, in order.
WICK_API void run_checkpointed(TensorList inputs, FunctionRef<void()> forward,
                               std::function<void(TensorMap next_input)> again);

/// A copy of a value that owns its lists, with `map` applied in order to each tensor in it.
template <class T>
auto map_tensors(const T& value, TensorMap map) {
  if constexpr (std::is_same_v<T, Tensor>) {
    return map(value);
  } else if constexpr (kIsInstanceOf<T, std::optional>) {
    return value ? optional(map_tensors(*value, map)) : nullopt;
  } else if constexpr (kIsInstanceOf<T, std::tuple>) {
    return std::apply(
        [&map](const auto&... items) {
          return std::tuple<decltype(map_tensors(items, map))...>{map_tensors(items, map)...};
        },
        value);
  } else if constexpr (kIsInstanceOf<T, std::vector> || kIsInstanceOf<T, ArrayRef>) {
    std::vector<decltype(map_tensors(*value.begin(), map))> items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(map_tensors(item, map));
    return items;
  } else {
    return value;
  }
}

/// What `checkpoint` keeps of a function: a copy, or the address of a module that the caller owns.
template <class Function>
auto kept_function(Function&& function) {
  if constexpr (std::is_lvalue_reference_v<Function> &&
                std::is_convertible_v<std::remove_reference_t<Function>*, const nn::Module*>) {
    return &function;
  } else {
    return std::forward<Function>(function);
  }
}

/// Calls a function, or a module's `forward`. Its result is `void` if they do not take those arguments.
template <class Function, class... Args>
auto call_function(Function& function, Args&... arguments) {
  if constexpr (requires { function->forward(arguments...); }) {
    return function->forward(arguments...);
  } else if constexpr (requires { function.forward(arguments...); }) {
    return function.forward(arguments...);
  } else if constexpr (std::is_invocable_v<Function&, Args&...>) {
    return std::invoke(function, arguments...);
  }
}

}  // namespace detail

/// Returns `function(arguments...)`, but keeps none of its activations: backward calls it again to get them. That call
/// draws the same random numbers, has the same autocast state, and leaves buffers such as a batch norm's as they are.
///
/// The function may also be a module, its holder or its `shared_ptr`. It and the arguments are copied. Whatever they
/// refer to, such as a lambda's captures by reference, must live until backward has run.
template <class Function, class... Args>
auto checkpoint(Function&& function, Args&&... arguments) {
  auto callee = detail::kept_function(std::forward<Function>(function));
  using Result = decltype(detail::call_function(callee, arguments...));
  static_assert(!std::is_void_v<Result>,
                "checkpoint needs a function or a module that takes the arguments after it, and returns its outputs");
  if constexpr (!std::is_void_v<Result>) {
    if (!GradMode::is_enabled()) return detail::call_function(callee, arguments...);
    // The tensors are kept apart from the other arguments, as autograd saves any tensor.
    std::vector<Tensor> inputs;
    const auto take_out = [&inputs](const Tensor& input) {
      inputs.push_back(input);
      return Tensor();
    };
    auto again = [callee,
                  others = detail::map_tensors(std::tie(arguments...), take_out)](detail::TensorMap next_input) {
      // The function may change itself and its arguments, so each call gets copies of them as they were at first.
      auto copy = callee;
      auto all = detail::map_tensors(others, next_input);
      std::apply([&copy](auto&... each) { detail::call_function(copy, each...); }, all);
    };
    optional<Result> result;
    detail::run_checkpointed(
        inputs, [&] { result.emplace(detail::call_function(callee, arguments...)); }, std::move(again));
    return std::move(*result);
  }
}

}  // namespace wick
