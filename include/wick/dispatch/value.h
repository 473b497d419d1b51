#pragma once

#include <wick/core/generator.h>
#include <wick/tensor.h>

#include <variant>

namespace wick {

/// One boxed argument of an operator. Its alternatives are the types that an operator's signature may use, with
/// `TensorList` and `IntArrayRef` held by value and any other enumeration held as an integer.
class WICK_API Value {
 public:
  using Variant = std::variant<std::monostate, Tensor, std::vector<Tensor>, Scalar, int64_t, double, bool, Dims,
                               ScalarType, Device, TensorSpec, std::vector<TensorSpec>, Generator>;

  Value() = default;

  template <class T>
    requires(!std::is_same_v<std::remove_cvref_t<T>, Value>)
  Value(T&& value) : held_(box(std::forward<T>(value))) {}

  /// The value as a parameter of type `T`. Throws if it holds something else.
  template <class T>
  decltype(auto) as() const {
    using Plain = std::remove_cvref_t<T>;
    if constexpr (std::is_same_v<Plain, TensorList>) {
      return TensorList(get<std::vector<Tensor>>());
    } else if constexpr (std::is_same_v<Plain, IntArrayRef>) {
      return IntArrayRef(get<Dims>());
    } else if constexpr (kBoxedAsInteger<Plain>) {
      return static_cast<Plain>(get<int64_t>());
    } else {
      return get<Plain>();
    }
  }

  /// The tensors in this value: one, a list, or none.
  TensorList tensors() const;

  const Variant& variant() const { return held_; }

 private:
  template <class T>
  static constexpr bool kBoxedAsInteger =
      std::is_same_v<T, int> || (std::is_enum_v<T> && !std::is_same_v<T, ScalarType>);

  template <class T>
  static Variant box(T&& value) {
    using Plain = std::remove_cvref_t<T>;
    if constexpr (std::is_same_v<Plain, TensorList>) {
      return Variant(value.vec());
    } else if constexpr (std::is_same_v<Plain, IntArrayRef>) {
      return Variant(std::in_place_type<Dims>, value);
    } else if constexpr (kBoxedAsInteger<Plain>) {
      return Variant(std::in_place_type<int64_t>, static_cast<int64_t>(value));
    } else {
      return Variant(std::in_place_type<Plain>, std::forward<T>(value));
    }
  }

  template <class T>
  const T& get() const {
    const T* value = std::get_if<T>(&held_);
    if (value == nullptr) throw_wrong_type();
    return *value;
  }

  [[noreturn]] void throw_wrong_type() const;

  Variant held_;
};

/// Prints a value as the trace does: a tensor by its dtype, sizes and layout.
WICK_API std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace wick
