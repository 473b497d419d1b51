#pragma once

#include <type_traits>

namespace wick {
namespace detail {

/// What `irange` returns.
template <class T>
class IntegerRange {
 public:
  struct Iterator {
    constexpr T operator*() const { return value; }
    constexpr Iterator& operator++() {
      ++value;
      return *this;
    }
    constexpr bool operator==(const Iterator&) const = default;

    T value;
  };

  constexpr IntegerRange(T first, T last) : first_(first), last_(last < first ? first : last) {}

  constexpr Iterator begin() const { return {first_}; }
  constexpr Iterator end() const { return {last_}; }

 private:
  T first_;
  T last_;
};

}  // namespace detail

/// The integers in [first, last), for a range-based loop. By default `first` is 0.
template <class T>
constexpr detail::IntegerRange<T> irange(std::type_identity_t<T> first, T last) {
  return {first, last};
}

template <class T>
constexpr detail::IntegerRange<T> irange(T last) {
  return {0, last};
}

}  // namespace wick
