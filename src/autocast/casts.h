#pragma once

#include <wick/dispatch/operator.h>

#include "src/autocast/state.h"
#include "src/common/cast_batch.h"

// How a policy converts the operands of one call. A primitive has its policy among its tags. A composite function
// whose policy is not that of its parts states it with WICK_AUTOCAST_COMPOSITE.

namespace wick::autocast {

/// The dtype that a policy other than `AutocastWidest` gives a tensor, unless it leaves the tensor alone.
optional<ScalarType> dtype_for(Tags policy, const Tensor& tensor);

/// The dtype for a function that has a `dtype` argument: that argument if it is given, and otherwise the policy's
/// choice.
inline optional<ScalarType> choose(optional<ScalarType> dtype, Tags policy, const Tensor& tensor) {
  return dtype || !is_on() ? dtype : dtype_for(policy, tensor);
}

/// Converts operands by one policy. Show it all of them with `see` first. Autocast is off while it exists.
class Casts {
 public:
  explicit Casts(Tags policy) : policy_(policy) {}

  void see(TensorList tensors);
  /// Notes operands that are about to be converted, so that a GPU can convert them together.
  void expect(TensorList tensors);

  Tensor operator()(const Tensor& tensor) const;
  optional<Tensor> operator()(const optional<Tensor>& tensor) const { return tensor ? (*this)(*tensor) : tensor; }
  std::vector<Tensor> operator()(TensorList tensors) const;
  std::vector<IValue> operator()(ArrayRef<IValue> arguments) const;

 private:
  /// Unless the tensor stays as it is.
  optional<ScalarType> new_dtype(const Tensor& tensor) const;

  Tags policy_;
  State state_ = state();
  Override off_;
  optional<ScalarType> widest_;
  mutable CastBatch batch_;
};

template <class T>
concept HoldsTensors = std::same_as<T, Tensor> || std::same_as<T, optional<Tensor>> || std::same_as<T, TensorList>;

/// Calls `function`. Under autocast it gets the converted arguments, and runs with autocast off.
template <class Function, class... Args>
auto call(Tags policy, const Function& function, const Args&... arguments) {
  if (!is_on()) return function(arguments...);
  Casts casts(policy);
  const auto see = [&casts]<class T>([[maybe_unused]] const T& argument) {
    if constexpr (std::same_as<T, Tensor>) casts.see(argument);
  };
  const auto expect = [&casts]<class T>([[maybe_unused]] const T& argument) {
    if constexpr (std::same_as<T, Tensor>) casts.expect(argument);
    if constexpr (std::same_as<T, optional<Tensor>>) casts.expect(argument.value_or(Tensor()));
  };
  const auto convert = [&casts]<class T>(const T& argument) -> decltype(auto) {
    if constexpr (HoldsTensors<T>) {
      return casts(argument);
    } else {
      return (argument);
    }
  };
  (see(arguments), ...);
  (expect(arguments), ...);
  return function(convert(arguments)...);
}

}  // namespace wick::autocast
