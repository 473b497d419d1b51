#pragma once

#include <wick/core/ivalue.h>

#include <complex>
#include <memory>
#include <ostream>
#include <vector>

// LibTorch's small types, as the standard library's.

// NOLINTBEGIN(readability-identifier-naming): LibTorch's spellings

namespace wick {

using nullopt_t = std::nullopt_t;
using SymInt = int64_t;
using SymIntArrayRef = IntArrayRef;
using IntList = IntArrayRef;
using IndexError = Error;
using ValueError = Error;
using TypeError = Error;
using NotImplementedError = Error;

template <class T, unsigned = 0>
using SmallVector = std::vector<T>;

template <class T>
using intrusive_ptr = std::shared_ptr<T>;

template <class T, class... Arguments>
std::shared_ptr<T> make_intrusive(Arguments&&... arguments) {
  return std::make_shared<T>(std::forward<Arguments>(arguments)...);
}

struct CustomClassHolder {
  virtual ~CustomClassHolder() = default;
};

/// A `GenericDict` whose keys and values have one type each. Copies share their entries.
template <class Key, class Value>
class Dict : public GenericDict {
 public:
  class Iterator {
   public:
    explicit Iterator(const Entry* entry) : entry_(entry) {}

    Key key() const { return entry_->key().template to<Key>(); }
    Value value() const { return entry_->value().template to<Value>(); }
    const Iterator& operator*() const { return *this; }
    const Iterator* operator->() const { return this; }
    Iterator& operator++() { return *this = Iterator(entry_ + 1); }
    bool operator==(const Iterator& other) const = default;

   private:
    const Entry* entry_;
  };

  Dict() = default;
  Dict(const GenericDict& entries) : GenericDict(entries) {}

  Iterator begin() const { return Iterator(GenericDict::begin()); }
  Iterator end() const { return Iterator(GenericDict::end()); }
  Iterator find(const Key& key) const { return Iterator(GenericDict::find(key)); }
  Value at(const Key& key) const { return GenericDict::at(key).template to<Value>(); }
};

}  // namespace wick

// NOLINTEND(readability-identifier-naming)

namespace std {

/// Prints a vector with spaces between its elements. A program's own operator for vectors is more specific, and wins.
template <class Vector>
  requires wick::detail::kIsInstanceOf<Vector, vector> && requires(ostream& out, const Vector& all) { out << all[0]; }
ostream& operator<<(ostream& out, const Vector& elements) {
  for (size_t i = 0; i < elements.size(); ++i) out << (i == 0 ? "" : " ") << elements[i];
  return out;
}

}  // namespace std
