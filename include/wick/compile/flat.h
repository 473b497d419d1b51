#pragma once

#include <wick/tensor.h>

#include <bit>
#include <string>
#include <vector>

// How the arguments and results of a compiled function lose their C++ types, and get them back.

namespace wick::detail {

struct Flat {
  std::vector<Tensor> tensors;
  /// All else: numbers, lengths, and whether an optional has a value.
  std::vector<int64_t> facts;
};

template <class T>
concept IsNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept IsOptional = std::is_same_v<T, optional<typename T::value_type>>;
template <class T>
concept IsList = std::is_same_v<T, std::vector<typename T::value_type>> || std::is_same_v<T, std::string>;
template <class T>
concept IsTuple = requires { std::tuple_size<T>::value; };

template <class T>
void flatten(const T& value, Flat& flat) {
  if constexpr (std::is_same_v<T, Tensor>) {
    flat.tensors.push_back(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    flat.facts.push_back(std::bit_cast<int64_t>(static_cast<double>(value)));
  } else if constexpr (IsNumber<T>) {
    flat.facts.push_back(static_cast<int64_t>(value));
  } else if constexpr (IsOptional<T>) {
    flatten(value.has_value(), flat);
    if (value) flatten(*value, flat);
  } else if constexpr (IsList<T>) {
    flatten(value.size(), flat);
    for (const auto& item : value) flatten(item, flat);
  } else {
    static_assert(IsTuple<T>,
                  "a compiled function takes and returns tensors, numbers and strings, and tuples, vectors and "
                  "optionals of them");
    std::apply([&flat](const auto&... items) { (flatten(items, flat), ...); }, value);
  }
}

/// Takes values back out, in the order in which they went in.
class Unflattener {
 public:
  explicit Unflattener(Flat& flat) : tensor_(flat.tensors.data()), fact_(flat.facts.data()) {}

  template <class T>
  T take() {
    if constexpr (std::is_same_v<T, Tensor>) {
      return std::move(*tensor_++);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(std::bit_cast<double>(*fact_++));
    } else if constexpr (IsNumber<T>) {
      return static_cast<T>(*fact_++);
    } else if constexpr (IsOptional<T>) {
      return take<bool>() ? T(take<typename T::value_type>()) : T();
    } else if constexpr (IsList<T>) {
      T list;
      for (auto left = take<size_t>(); left > 0; --left) list.push_back(take<typename T::value_type>());
      return list;
    } else {
      return take_tuple<T>(std::make_index_sequence<std::tuple_size_v<T>>());
    }
  }

 private:
  template <class T, size_t... I>
  T take_tuple(std::index_sequence<I...> /*positions*/) {
    return T{take<std::tuple_element_t<I, T>>()...};
  }

  Tensor* tensor_;
  const int64_t* fact_;
};

}  // namespace wick::detail
