#pragma once

#include <wick/core/array_ref.h>
#include <wick/core/tensor_options.h>

namespace wick {
namespace detail {

[[noreturn]] WICK_API void throw_wrong_length(size_t given, size_t wanted);

}  // namespace detail

/// One value for each of `D` dimensions. A single value stands for all, so a kernel size is `3` or `{3, 5}`.
template <size_t D, class T = int64_t>
class WICK_API ExpandingArray {
 public:
  template <class One>
    requires(std::is_convertible_v<One, T>)
  ExpandingArray(One value) {
    values_.fill(static_cast<T>(value));
  }
  ExpandingArray(const std::array<T, D>& values) : values_(values) {}
  /// These throw unless there are `D` values.
  ExpandingArray(std::initializer_list<T> values) { assign(values); }
  ExpandingArray(const std::vector<int64_t>& values) { assign(values); }
  ExpandingArray(IntArrayRef values) { assign(values); }

  static constexpr size_t size() { return D; }
  std::array<T, D>& operator*() { return values_; }
  const std::array<T, D>& operator*() const { return values_; }
  std::array<T, D>* operator->() { return &values_; }
  const std::array<T, D>* operator->() const { return &values_; }
  operator ArrayRef<T>() const { return values_; }

 private:
  template <class Values>
  void assign(const Values& values) {
    if (values.size() != D) detail::throw_wrong_length(values.size(), D);
    for (size_t i = 0; i < D; ++i) values_[i] = values.begin()[i];
  }

  std::array<T, D> values_{};
};

/// The same, where `nullopt` may stand for a value.
template <size_t D, class T = int64_t>
using ExpandingArrayWithOptionalElem = ExpandingArray<D, optional<T>>;

template <size_t D, class T>
std::ostream& operator<<(std::ostream& out, const ExpandingArray<D, T>& values) {
  if constexpr (D == 1) {
    return out << values->front();
  } else {
    return out << ArrayRef<T>(*values);
  }
}

}  // namespace wick
