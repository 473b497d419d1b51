#pragma once

#include "src/io/contents.h"
#include "src/io/errors.h"

#include <deque>

// The data that a pickle can describe. Objects may refer to each other in cycles, so a heap owns them all.

namespace wick::io::pickle {

struct Object;
class Heap;
using Objects = std::vector<Object*>;

struct None {};
/// Data that is left out, such as a date, or an integer of over 64 bits.
struct Skipped {
  /// The name of a `torch.device`, or a complex number. TorchScript's attributes need those.
  std::variant<std::monostate, std::string_view, std::complex<double>> value{};
};
/// A str or a bytes. It lies in the pickle or in the heap.
struct Text {
  std::string_view bytes;
  bool is_binary = false;
};
/// A list, a tuple or a set.
struct Sequence {
  Objects items;
  bool is_tuple = false;
};
struct Mapping {
  /// Keys and values, in turn.
  Objects items;
};
/// A class or a function, known by its name alone.
struct Global {
  std::string_view module{};
  std::string_view name;
  /// For a name that Wick knows, this builds the result of calling it, or returns null for unexpected arguments.
  Object* (*make)(Heap& heap, const Objects& arguments) = nullptr;
};
/// The placeholder for the result of calling an unknown class or function. It only keeps the data that the pickle hands
/// it.
struct Instance {
  Global type;
  Objects arguments;
  /// The items that the pickle appends to it as a list, and sets in it as a dict.
  Sequence items{};
  Mapping pairs{};
  Object* state = nullptr;
};
struct NumpyDtype {
  std::string descr;
};
/// An array whose sizes and elements have yet to come.
struct BareArray {};

struct Object {
  std::variant<None, Skipped, bool, int64_t, double, Text, Sequence, Mapping, Global, Instance*, NumpyDtype, BareArray,
               OtherArray, Unreadable, StoredTensorPtr>
      value;
  /// What `to_contents` has made of it.
  const Entry* entry = nullptr;

  template <class T>
  T* get_if() {
    return std::get_if<T>(&value);
  }

  template <class T>
  T& as() {
    T* wanted = get_if<T>();
    require_well_formed(wanted != nullptr, "its pickle has one kind of object where another belongs");
    return *wanted;
  }
};

/// Throws if there are too few.
Object& nth(const Objects& objects, size_t position);

/// The integers of a tuple of sizes or strides.
Dims dims_in(Object& tuple);

/// Holds the objects of one pickle, within the limits.
class Heap {
 public:
  explicit Heap(size_t pickle_size);

  template <class T>
  Object* make(T value) {
    return add({std::move(value)});
  }
  Object* add(Object object);
  Object* make_tensor(StoredTensor tensor);
  Object* make_instance(const Global& type, const Objects& arguments);
  /// Every tensor and every storage.
  std::vector<const StoredTensor*> tensors();
  /// Keeps text that is not in the pickle as it stands.
  std::string_view keep(std::string text);
  /// Call this before copying part of the pickle, which may ask for the same copy any number of times.
  void allow_copy(size_t bytes);

 private:
  std::deque<Object> objects_;
  std::deque<Instance> instances_;
  std::deque<std::string> texts_;
  uint64_t tensors_ = 0;
  uint64_t copied_ = 0;
  uint64_t most_copied_;
};

}  // namespace wick::io::pickle
