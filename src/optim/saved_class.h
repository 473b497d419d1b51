#pragma once

#include <wick/io/archive.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

namespace wick::optim {

/// Keeps one class of optimizer or scheduler from taking another's state, which may well have the same keys. A class
/// that derives from a built-in one counts as that one.
template <class... BuiltIn>
struct SavedClass {
  template <class T>
  static bool is_built_in(const T& object) {
    return (... || is_a<BuiltIn>(&object));
  }

  template <class T>
  static void write(serialize::OutputArchive& archive, const char* key, const T& object) {
    archive.write(key, IValue(name_of(object)));
  }

  /// Throws if the archive names another class. Files from other libraries and older releases name none, and are
  /// accepted.
  template <class T>
  static void require_same(const serialize::InputArchive& archive, const char* key, const T& object) {
    IValue saved;
    if (!archive.try_read(key, saved)) return;
    check(saved.toStringRef() == name_of(object), "load", "{} is the state of {}, and not of {}; load it into {}",
          archive.name(), saved.toStringRef(), name_of(object), saved.toStringRef());
  }

 private:
  template <class Class, class T>
  static bool is_a(const T* object) {
    return dynamic_cast<const Class*>(object) != nullptr;
  }

  template <class T>
  static std::string name_of(const T& object) {
    const std::type_info* type = &typeid(object);
    ((type = is_a<BuiltIn>(&object) ? &typeid(BuiltIn) : type), ...);
    return unqualified(type_name(*type));
  }
};

}  // namespace wick::optim
