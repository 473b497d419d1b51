#pragma once

#include "src/compile/graph.h"

#include <string>

namespace wick::compiler {

/// Bytes that are equal only if all that went into them was.
class Key {
 public:
  template <class T>
    requires std::is_scalar_v<T>
  Key& operator<<(T value) {
    return add_bytes(static_cast<const void*>(&value), sizeof(T));  // NOLINT(bugprone-sizeof-expression): pointers too
  }
  template <class T>
  Key& operator<<(const std::vector<T>& list) {
    *this << list.size();
    for (const T& item : list) *this << item;
    return *this;
  }
  Key& operator<<(const Dims& dims);
  Key& operator<<(const TensorSpec& spec);
  Key& operator<<(Device device);
  /// Tensors count for nothing.
  Key& operator<<(const Value& value);
  Key& operator<<(const fusion::Program& program);
  /// The elements of a literal.
  Key& add_elements(const Tensor& tensor);

  friend bool operator==(const Key& a, const Key& b) = default;
  friend bool operator<(const Key& a, const Key& b) { return a.bytes_ < b.bytes_; }

 private:
  Key& add_bytes(const void* data, size_t count);

  std::string bytes_;
};

/// All of a trace but its sizes, strides, numbers and externals.
Key structure_of(const Graph& trace);

}  // namespace wick::compiler
