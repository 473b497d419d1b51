#pragma once

#include <wick/core/half.h>

#include <array>
#include <cstddef>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace wick {

/// The type of a tensor's elements.
enum class ScalarType : int8_t { Byte, Char, Short, Int, Long, Half, Float, Double, Bool, BFloat16, Undefined };
using Dtype = ScalarType;

inline constexpr ScalarType kBool = ScalarType::Bool;
inline constexpr ScalarType kByte = ScalarType::Byte, kUInt8 = kByte, kU8 = kByte;
inline constexpr ScalarType kChar = ScalarType::Char, kInt8 = kChar, kI8 = kChar;
inline constexpr ScalarType kShort = ScalarType::Short, kInt16 = kShort, kI16 = kShort;
inline constexpr ScalarType kInt = ScalarType::Int, kInt32 = kInt, kI32 = kInt;
inline constexpr ScalarType kLong = ScalarType::Long, kInt64 = kLong, kI64 = kLong;
inline constexpr ScalarType kHalf = ScalarType::Half, kFloat16 = kHalf, kF16 = kHalf;
inline constexpr ScalarType kBFloat16 = ScalarType::BFloat16;
inline constexpr ScalarType kFloat = ScalarType::Float, kFloat32 = kFloat, kF32 = kFloat;
inline constexpr ScalarType kDouble = ScalarType::Double, kFloat64 = kDouble, kF64 = kDouble;

/// The dtype whose elements are the C++ type `T`, or `Undefined`.
template <class T>
inline constexpr ScalarType kScalarTypeOf = [] {
  if (std::is_same_v<T, bool>) return kBool;
  if (std::is_same_v<T, uint8_t>) return kByte;
  if (std::is_same_v<T, int8_t>) return kChar;
  if (std::is_same_v<T, int16_t>) return kShort;
  if (std::is_same_v<T, int32_t>) return kInt;
  if (std::is_same_v<T, int64_t>) return kLong;
  if (std::is_same_v<T, Half>) return kHalf;
  if (std::is_same_v<T, BFloat16>) return kBFloat16;
  if (std::is_same_v<T, float>) return kFloat;
  if (std::is_same_v<T, double>) return kDouble;
  return ScalarType::Undefined;
}();

/// The bytes that one element takes.
constexpr size_t elementSize(ScalarType type) {
  constexpr std::array<uint8_t, 11> kSizes{1, 1, 2, 4, 8, 2, 4, 8, 1, 2, 0};
  return kSizes[static_cast<size_t>(type)];
}

constexpr bool isReducedFloatingType(ScalarType type) { return type == kHalf || type == kBFloat16; }
constexpr bool isFloatingType(ScalarType type) {
  return type == kFloat || type == kDouble || isReducedFloatingType(type);
}
constexpr bool isIntegralType(ScalarType type, bool include_bool) {
  return type <= kLong || (include_bool && type == kBool);
}

/// Whether a result of type `from` may be written to a tensor of type `to`: never to a lower kind.
constexpr bool can_cast(ScalarType from, ScalarType to) {
  return isFloatingType(to) || (!isFloatingType(from) && (to != kBool || from == kBool));
}

/// The smallest type of the higher kind (bool, integer, floating) that holds both.
WICK_API ScalarType promote_types(ScalarType a, ScalarType b);
inline ScalarType promoteTypes(ScalarType a, ScalarType b) { return promote_types(a, b); }

/// The enumerator's name, such as "Float".
WICK_API const char* toString(ScalarType type);
WICK_API std::ostream& operator<<(std::ostream& out, ScalarType type);

/// What `Tensor::dtype` returns. It converts to and from `ScalarType`, and prints as the C++ type.
class WICK_API TypeMeta {
 public:
  constexpr TypeMeta(ScalarType type) : type_(type) {}
  static constexpr TypeMeta fromScalarType(ScalarType type) { return type; }
  template <class T>
  static constexpr TypeMeta Make() {
    return kScalarTypeOf<T>;
  }

  constexpr operator ScalarType() const { return type_; }
  constexpr ScalarType toScalarType() const { return type_; }
  constexpr size_t itemsize() const { return elementSize(type_); }
  std::string_view name() const;

 private:
  ScalarType type_;
};

WICK_API std::ostream& operator<<(std::ostream& out, TypeMeta type);

constexpr ScalarType typeMetaToScalarType(TypeMeta type) { return type; }
constexpr TypeMeta scalarTypeToTypeMeta(ScalarType type) { return type; }

/// The floating type that factories and promotion use when none is given. It starts as float32.
WICK_API TypeMeta get_default_dtype();
inline ScalarType get_default_dtype_as_scalartype() { return get_default_dtype(); }
WICK_API void set_default_dtype(TypeMeta type);

}  // namespace wick
