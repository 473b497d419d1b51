#pragma once

#include <wick/core/export.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <ostream>
#include <type_traits>
#include <vector>

namespace wick {
namespace detail {

[[noreturn]] WICK_API void throw_bad_position(size_t position, size_t size);
[[noreturn]] WICK_API void throw_missing_list();

}  // namespace detail

/// A read-only view of consecutive elements that something else owns. It is meant for parameters.
template <class T>
class ArrayRef {
 public:
  using value_type = T;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& element) : data_(&element), size_(1) {}
  constexpr ArrayRef(const T* data, size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const T* first, const T* last) : data_(first), size_(static_cast<size_t>(last - first)) {}
  constexpr ArrayRef(const std::initializer_list<T>& list) : ArrayRef(list.begin(), list.size()) {}

  /// Views a vector, an array or any other contiguous container of `T`.
  template <class Container>
    requires std::is_convertible_v<decltype(std::data(std::declval<const Container&>())), const T*>
  constexpr ArrayRef(const Container& container) : data_(std::data(container)), size_(std::size(container)) {}

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T* begin() const { return data_; }
  constexpr const T* end() const { return data_ + size_; }
  constexpr const T* cbegin() const { return begin(); }
  constexpr const T* cend() const { return end(); }
  constexpr auto rbegin() const { return std::make_reverse_iterator(end()); }
  constexpr auto rend() const { return std::make_reverse_iterator(begin()); }

  constexpr const T& operator[](size_t position) const { return data_[position]; }
  constexpr const T& front() const { return at(0); }
  constexpr const T& back() const { return at(size_ - 1); }
  constexpr const T& at(size_t position) const {
    if (position >= size_) detail::throw_bad_position(position, size_);
    return data_[position];
  }

  /// The `count` elements from `first` on, or all of them.
  constexpr ArrayRef slice(size_t first, size_t count) const {
    if (first > size_ || count > size_ - first) detail::throw_bad_position(first + count, size_);
    return {data_ + first, count};
  }
  constexpr ArrayRef slice(size_t first) const { return slice(first, size_ - first); }

  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

  constexpr bool equals(ArrayRef other) const {
    if (size_ != other.size_) return false;
    for (size_t i = 0; i < size_; ++i) {
      if (!(data_[i] == other.data_[i])) return false;
    }
    return true;
  }
  friend constexpr bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

using IntArrayRef = ArrayRef<int64_t>;

/// A list, or `nullopt`. A missing list reads as an empty one, and `has_value` tells the two apart.
template <class T>
class OptionalArrayRef : public ArrayRef<T> {
 public:
  using ArrayRef<T>::ArrayRef;
  constexpr OptionalArrayRef() = default;
  constexpr OptionalArrayRef(ArrayRef<T> list) : ArrayRef<T>(list) {}
  constexpr OptionalArrayRef(std::nullopt_t /*none*/) : has_value_(false) {}
  template <std::same_as<T> Element>
  constexpr OptionalArrayRef(const std::optional<Element>& element)
      : ArrayRef<T>(element ? &*element : nullptr, element ? 1 : 0), has_value_(element) {}
  template <std::same_as<ArrayRef<T>> List>
  constexpr OptionalArrayRef(const std::optional<List>& list)
      : ArrayRef<T>(list.value_or(ArrayRef<T>())), has_value_(list) {}

  constexpr bool has_value() const { return has_value_; }
  constexpr explicit operator bool() const { return has_value_; }
  constexpr ArrayRef<T> operator*() const { return {this->data(), this->size()}; }
  constexpr const ArrayRef<T>* operator->() const { return this; }
  constexpr ArrayRef<T> value_or(ArrayRef<T> other) const { return has_value_ ? **this : other; }
  constexpr ArrayRef<T> value() const {
    if (!has_value_) detail::throw_missing_list();
    return **this;
  }
  constexpr void reset() { *this = std::nullopt; }

 private:
  bool has_value_ = true;
};

using OptionalIntArrayRef = OptionalArrayRef<int64_t>;

template <class T>
std::ostream& operator<<(std::ostream& out, ArrayRef<T> list) {
  out << '[';
  for (size_t i = 0; i < list.size(); ++i) out << (i == 0 ? "" : ", ") << list[i];
  return out << ']';
}

}  // namespace wick
