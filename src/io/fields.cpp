// Saving and loading the members that a `Field` points to.

#include <wick/io/archive.h>

#include "src/io/errors.h"

#include <utility>

namespace wick::serialize {
namespace {

using Pair = std::tuple<double, double>;

template <class T>
IValue boxed(const T& member) {
  if constexpr (std::is_same_v<T, Pair>) {
    return std::vector<double>{std::get<0>(member), std::get<1>(member)};
  } else {
    return member;
  }
}

/// Python keeps some numbers in tensors, and writes a real that happens to be whole as an integer.
Scalar number_in(const IValue& value) { return value.isTensor() ? value.toTensor().item() : value.toScalar(); }

std::vector<double> reals_in(const IValue& value) {
  if (!value.isIntList()) return value.toDoubleVector();
  const std::vector<int64_t> integers = value.toIntVector();
  return {integers.begin(), integers.end()};
}

template <class T>
T unboxed(const IValue& value) {
  if constexpr (std::is_same_v<T, Tensor>) {
    return value.isNone() ? Tensor() : value.toTensor();
  } else if constexpr (std::is_same_v<T, Pair>) {
    const std::vector<double> reals = reals_in(value);
    require(reals.size() == 2, "it has {} numbers; save two", reals.size());
    return {reals[0], reals[1]};
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    return reals_in(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.toStringRef();
  } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double>) {
    return number_in(value).to<T>();
  } else {
    const int64_t integer = number_in(value).toLong();
    require(std::in_range<T>(integer), "{} is out of its range; save it again", integer);
    return static_cast<T>(integer);
  }
}

}  // namespace

void OutputArchive::write(const Fields& fields) {
  for (const Field& field : fields) {
    const IValue value = std::visit([](const auto* member) { return boxed(*member); }, field.place);
    if (!value.isTensor() || value.toTensor().defined()) write(field.name, value);
  }
}

void InputArchive::read(const Fields& fields, FunctionRef<void()> validate) const {
  std::vector<std::function<void()>> undo;
  const auto assign = [&]<class T>(const char* key, T* member) {
    IValue value;
    if (!try_read(key, value) && !std::is_same_v<T, Tensor>) throw_missing(key, "value");
    T loaded =
        io::with_error_context("use", fmt::format("'{}' of {}", key, name()), [&value] { return unboxed<T>(value); });
    undo.emplace_back([member, old = *member] { *member = old; });
    *member = std::move(loaded);
  };
  try {
    in_name_of("load", [&] {
      for (const Field& field : fields) std::visit([&](auto* member) { assign(field.name, member); }, field.place);
      io::with_error_context("use", name(), validate);
    });
  } catch (...) {
    for (const auto& restore : undo) restore();
    throw;
  }
}

void InputArchive::read(const Fields& fields) const {
  read(fields, [] {});
}

}  // namespace wick::serialize
