#pragma once

#include "src/io/contents.h"
#include "src/io/faults.h"

#include <deque>

// The data that a pickle can describe. Objects may refer to each other in cycles, so a heap owns them all.

namespace wick::io::pickle {

struct Object;
class Heap;
using Objects = std::vector<Object*>;

struct None {};
/// Data that is left out, such as a date, or an integer of over 64 bits.
struct Skipped {};
/// A str or a bytes. It lies in the pickle or in the heap.
struct Text {
  std::string_view bytes;
  bool is_binary = false;
};
/// A list, a tuple or a set.
struct Sequence {
  Objects items;
};
struct Mapping {
  /// Keys and values, in turn.
  Objects items;
};
/// An instance whose attributes have yet to come, and will make it a `Mapping`.
struct BareRecord {};
/// A class or a function from the fixed list.
struct Global {
  std::string_view name;
  /// What calling it makes, if it may be called.
  Object* (*make)(Heap& heap, const Objects& arguments);
};
struct NumpyDtype {
  std::string descr;
};
/// An array whose sizes and elements have yet to come.
struct BareArray {};
/// A tensor that Wick cannot hold: see `Entry::problem`.
struct Unreadable {
  std::string problem;
};

struct Object {
  std::variant<None, Skipped, bool, int64_t, double, Text, Sequence, Mapping, BareRecord, Global, NumpyDtype, BareArray,
               Unreadable, Tensor>
      value;

  template <class T>
  T* get_if() {
    return std::get_if<T>(&value);
  }

  template <class T>
  T& as() {
    T* wanted = get_if<T>();
    require_sound(wanted != nullptr, "its pickle has one kind of object where another belongs");
    return *wanted;
  }
};

/// Throws if there are too few.
Object& nth(const Objects& objects, size_t position);

/// The integers of a tuple of sizes or strides.
Dims dims_in(Object& tuple);

/// A tensor, or the reason why it cannot be one.
Object object_for(Entry entry);

/// Holds the objects of one pickle, within the limits.
class Heap {
 public:
  explicit Heap(size_t pickle_size);

  template <class T>
  Object* make(T value) {
    return add({std::move(value)});
  }
  Object* add(Object object);
  /// Keeps text that is not in the pickle as it stands.
  std::string_view keep(std::string text);
  /// Call this before copying part of the pickle, which may ask for the same copy any number of times.
  void allow_copy(size_t bytes);

 private:
  std::deque<Object> objects_;
  std::deque<std::string> texts_;
  uint64_t tensors_ = 0;
  uint64_t copied_ = 0;
  uint64_t most_copied_;
};

}  // namespace wick::io::pickle
