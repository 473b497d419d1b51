#pragma once

#include <wick/core/ivalue.h>

#include "python/binding/tensor_object.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

// Wick's values in Python. With this header, a bound function may take and return a `Tensor`, a `Scalar`, a
// `ScalarType`, a `Device`, a `MemoryFormat` and a `Generator`, and optionals and vectors of them.

namespace wick::python {

/// Each of these returns whether the object is of that kind.
bool read(nb::handle object, Tensor& tensor);
/// A number of Python's or of NumPy's.
bool read(nb::handle object, Scalar& number);
/// A dtype, or one of Python's types of number. It throws for a dtype that Wick has only by name.
bool read(nb::handle object, ScalarType& dtype);
/// A device, its name, or the index of a GPU. It throws for a string that names none.
bool read(nb::handle object, optional<Device>& device);
bool read(nb::handle object, MemoryFormat& format);
bool read(nb::handle object, Layout& layout);
/// Any integer but a bool. It throws for one that needs more than 64 bits.
bool read(nb::handle object, int64_t& integer);

/// Unlike a parameter of the type `Device`, this says what is wrong with a name.
Device device_of(nb::handle name);

nb::object wrap(const Scalar& number);
nb::object wrap(ScalarType dtype);
nb::object wrap(Device device);
nb::object wrap(MemoryFormat format);
nb::object wrap(Layout layout);
/// An argument or a result of a row of the function table. Its lists become tuples.
nb::object wrap(const IValue& value);
/// A `wick.Size`.
nb::object wrap_sizes(IntArrayRef sizes);

/// Converts an argument with `read`, and a result with `wrap`. `Held` is `T`, or an optional one.
template <class T, class Held = T>
struct Caster {
  using Value = T;
  template <class U>
  using Cast = nb::detail::movable_cast_t<U>;
  template <class U>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(nb::handle object, uint32_t /*flags*/, nb::detail::cleanup_list* /*cleanup*/) noexcept {
    try {
      return read(object, held);
    } catch (const std::exception&) {
      return false;  // nanobind lets no exception pass here, and raises a TypeError that shows the arguments.
    }
  }
  static nb::handle from_cpp(const T& value, nb::rv_policy /*policy*/, nb::detail::cleanup_list* /*cleanup*/) {
    return wrap(value).release();
  }

  T& value() {
    if constexpr (std::is_same_v<T, Held>) {
      return held;
    } else {
      return *held;
    }
  }
  explicit operator T*() { return &value(); }
  explicit operator T&() { return value(); }
  explicit operator T&&() { return std::move(value()); }

  Held held{};
};

}  // namespace wick::python

namespace nanobind::detail {

// NOLINTBEGIN(readability-identifier-naming): nanobind asks for `Name`.
template <>
struct type_caster<wick::Tensor> : wick::python::Caster<wick::Tensor> {
  static constexpr auto Name = const_name("wick.Tensor");
};
template <>
struct type_caster<wick::Scalar> : wick::python::Caster<wick::Scalar> {
  static constexpr auto Name = const_name("complex");
};
template <>
struct type_caster<wick::ScalarType> : wick::python::Caster<wick::ScalarType> {
  static constexpr auto Name = const_name("wick.dtype");
};
template <>
struct type_caster<wick::Device> : wick::python::Caster<wick::Device, std::optional<wick::Device>> {
  static constexpr auto Name = io_name("wick.device | str | int", "wick.device");
};
template <>
struct type_caster<wick::MemoryFormat> : wick::python::Caster<wick::MemoryFormat> {
  static constexpr auto Name = const_name("wick.memory_format");
};
// NOLINTEND(readability-identifier-naming)

}  // namespace nanobind::detail
