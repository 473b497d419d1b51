#pragma once

#include "src/compile/graph.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

namespace wick::compiler {

/// Folds a number into a hash.
inline size_t mix(size_t hash, size_t term) {
  constexpr uint64_t kOddGoldenRatio = 0x9E3779B97F4A7C15;
  const uint64_t product = (hash + term + 1) * kOddGoldenRatio;
  return product ^ (product >> 32);
}

/// A cache key: a sequence of 64-bit words. Two keys are equal only if the same values were appended to both.
class Key {
 public:
  template <class T>
    requires std::is_scalar_v<T>
  [[gnu::always_inline]] Key& operator<<(T value) {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const void*>(&value),
                sizeof(T));  // NOLINT(bugprone-sizeof-expression): pointers too
    if (size_ == words_.size()) [[unlikely]]
      grow();
    words_[size_++] = word;
    return *this;
  }
  template <class T>
  Key& operator<<(const std::vector<T>& list) {
    *this << list.size();
    for (const T& item : list) *this << item;
    return *this;
  }
  Key& operator<<(const Dims& dims) {
    *this << dims.size();
    for (const int64_t each : dims) *this << each;
    return *this;
  }
  Key& operator<<(Device device) { return *this << (static_cast<int>(device.type()) << 16) + device.index(); }
  Key& operator<<(const TensorSpec& spec);
  /// Appends an operator's argument. Of tensors, only the length of a list is appended.
  Key& operator<<(const IValue& value);
  Key& operator<<(const fusion::Program& program);
  /// Appends the value of a literal.
  Key& add_number(const Storage& literal);

  size_t size() const { return size_; }
  const uint64_t* end() const { return words_.data() + size_; }
  void clear() { size_ = 0; }
  size_t hash() const { return std::accumulate(words().begin(), words().end(), size_t{0}, mix); }
  /// The length of the common prefix of the two keys.
  size_t shared_size(const Key& other) const;

  friend bool operator==(const Key& a, const Key& b) {
    return a.size_ == b.size_ && (a.size_ == 0 || std::ranges::equal(a.words(), b.words()));
  }
  friend bool operator<(const Key& a, const Key& b) {
    return std::ranges::lexicographical_compare(a.words(), b.words());
  }

 private:
  std::span<const uint64_t> words() const { return {words_.data(), size_}; }
  [[gnu::noinline]] void grow();

  /// The first `size_` are in use. A trace appends dozens for each operator, and `push_back` would not be inlined.
  std::vector<uint64_t> words_;
  size_t size_ = 0;
};

}  // namespace wick::compiler
