#pragma once

#include <wick/core/primitive.h>
#include <wick/dispatch/operator.h>

namespace wick {
namespace detail {

template <class Result>
inline constexpr size_t kOutputCount = std::tuple_size_v<Result>;
template <>
inline constexpr size_t kOutputCount<Tensor> = 1;
template <>
inline constexpr size_t kOutputCount<void> = 0;

template <size_t>
using Output = const Tensor&;

template <class T>
TensorList tensors_in(const T& argument) {
  if constexpr (std::is_same_v<T, Tensor> || std::is_same_v<T, TensorList>) {
    return argument;
  } else {
    return {};
  }
}

template <class... Args>
optional<Device> device_among(const Args&... arguments) {
  optional<Device> found;
  const auto look = [&found]<class T>([[maybe_unused]] const T& argument) {
    if constexpr (std::is_same_v<T, Device>) found = argument;
  };
  (look(arguments), ...);
  return found;
}

template <class Result, class OutputPositions, class... Args>
class TypedOp;

template <class Result, size_t... Outs, class... Args>
class TypedOp<Result, std::index_sequence<Outs...>, Args...> : public Operator {
  static_assert((IsOperatorArgument<std::remove_cvref_t<Args>> && ...), "an operator cannot take this type");
  static constexpr size_t kOutputs = sizeof...(Outs);

 public:
  /// What a rule returns: a `TensorSpec` for each output. One left empty gives an undefined tensor.
  using Specs = std::conditional_t<kOutputs == 1, TensorSpec,
                                   std::conditional_t<kOutputs == 0, void, std::array<TensorSpec, kOutputs>>>;
  /// Validates the arguments and describes the outputs, without reading any data.
  using Rule = Specs (*)(Args...);
  /// Fills the outputs, which come first and are laid out as the rule said. It is skipped if they are all empty.
  using Kernel = void (*)(Output<Outs>..., Args...);

  /// `derivative` is one or more `gradient` formulas, `kNotDifferentiable` or `kNoDerivative`.
  template <class... Derivative>
    requires(sizeof...(Derivative) > 0)
  constexpr TypedOp(const Schema& schema, Rule rule, Tags tags, const Derivative&... derivative)
      : Operator(schema, tags, sizeof...(Args), kOutputs, kThunks), rule_(rule) {
    (add_derivative(derivative), ...);
  }

  /// The same for an operator whose tensors and results have `dtypes`, instead of `kBasicDtypes`.
  template <class... Derivative>
    requires(sizeof...(Derivative) > 0)
  constexpr TypedOp(const Schema& schema, Rule rule, DtypeSet dtypes, Tags tags, const Derivative&... derivative)
      : TypedOp(schema, rule, tags, derivative...) {
    set_dtypes(dtypes);
  }

  void set_kernel(DeviceType device, Kernel kernel) {
    set_erased_kernel(device, reinterpret_cast<ErasedKernel>(kernel));
  }

  /// The kernel of a `Holomorphic` operator for calls with a complex operand or result.
  void set_complex_kernel(DeviceType device, Kernel kernel) {
    set_erased_complex_kernel(device, reinterpret_cast<ErasedKernel>(kernel));
  }

  /// The functional form.
  Result operator()(Args... arguments) const {
    std::array<Tensor, kOutputs> outputs;
    invoke(Form::Functional, outputs, arguments...);
    return Result(std::move(outputs[Outs])...);
  }

  /// Writes the result over `target`, which is usually the first argument too, and returns it.
  Tensor& in_place(const Tensor& target, Args... arguments) const
    requires(kOutputs == 1)
  {
    // A Tensor is a handle: writing to its elements does not change it, and LibTorch returns it without const.
    auto& handle = const_cast<Tensor&>(target);
    invoke(Form::InPlace, {&handle, 1}, arguments...);
    return handle;
  }

  /// Writes the results to `outs`, resizing them if need be.
  void out(Output<Outs>... outs, Args... arguments) const {
    std::array<Tensor, kOutputs> outputs{outs...};
    invoke(Form::Out, outputs, arguments...);
  }

 private:
  using Boxed = std::array<IValue, sizeof...(Args)>;

  void invoke(Form form, std::span<Tensor> outputs, Args... arguments) const {
    const std::array<TensorList, sizeof...(Args)> inputs{tensors_in(arguments)...};
    Call call{*this, form, outputs, inputs, device_among(arguments...)};
    if (route(call)) {
      run_modes(call, Boxed{IValue(arguments)...});
    } else {
      execute(call, arguments...);
    }
  }

  void execute(const Call& call, Args... arguments) const {
    const auto launch = [&](ErasedKernel kernel, const Tensor* outputs, DeviceType device) {
      if (kernel != nullptr) {
        reinterpret_cast<Kernel>(kernel)(outputs[Outs]..., arguments...);
      } else {
        run_fallback(device, outputs, Boxed{IValue(arguments)...});
      }
    };
    try {
      if constexpr (kOutputs == 0) {
        rule_(arguments...);
        produce(call, nullptr, launch);
      } else if constexpr (kOutputs == 1) {
        const TensorSpec spec = rule_(arguments...);
        produce(call, &spec, launch);
      } else {
        produce(call, rule_(arguments...).data(), launch);
      }
    } catch (Error& error) {
      add_name_to(error, call.form);
      throw;
    }
  }

  template <size_t... I>
  static constexpr Thunks make_thunks(std::index_sequence<I...> /*positions*/) {
    return {[](const Operator& op, std::span<Tensor> outputs, const IValue* boxed) {
              static_cast<const TypedOp&>(op).invoke(Form::Functional, outputs, boxed[I].template as<Args>()...);
            },
            [](const Call& call, const IValue* boxed) {
              static_cast<const TypedOp&>(call.op).execute(call, boxed[I].template as<Args>()...);
            },
            [](ErasedKernel kernel, [[maybe_unused]] const Tensor* outputs, const IValue* boxed) {
              reinterpret_cast<Kernel>(kernel)(outputs[Outs]..., boxed[I].template as<Args>()...);
            }};
  }
  static constexpr Thunks kThunks = make_thunks(std::index_sequence_for<Args...>());

  Rule rule_;
};

template <class Result, class... Args>
using TypedOpFor = TypedOp<Result, std::make_index_sequence<kOutputCount<Result>>, Args...>;

}  // namespace detail

/// The one definition of an operator: its schema, rule, tags and derivative, and a kernel slot for each device type.
/// Define it `constinit`, so that it exists before any static initialiser runs and its names are checked at compile
/// time. The result is a `Tensor`, a tuple of them, or `void`. A floating output is differentiable if a formula
/// names its gradient.
template <class Result, class... Args>
class Op<Result(Args...)> : public detail::TypedOpFor<Result, Args...> {
  using Base = detail::TypedOpFor<Result, Args...>;

 public:
  using Base::Base;
};

}  // namespace wick
