#pragma once

#include <wick/core/array_ref.h>

namespace wick {

/// A vector under LibTorch's name.
template <class T>
class List : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  List(std::vector<T> elements) : std::vector<T>(std::move(elements)) {}

  const T& get(size_t position) const { return ArrayRef<T>(*this).at(position); }
  std::vector<T> vec() const { return *this; }
};

}  // namespace wick
