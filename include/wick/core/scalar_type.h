#pragma once

#include <wick/core/dtype_table.h>
#include <wick/core/half.h>

#include <array>
#include <complex>
#include <cstddef>
#include <initializer_list>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace wick {

#define WICK_ROW(Name, ...) Name,
/// The type of a tensor's elements: `Byte`, `Float` and the other rows of <wick/core/dtype_table.h>.
enum class ScalarType : int8_t { WICK_FOR_EACH_DTYPE(WICK_ROW) Undefined };
#undef WICK_ROW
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
inline constexpr ScalarType kComplexFloat = ScalarType::ComplexFloat;
inline constexpr ScalarType kComplexDouble = ScalarType::ComplexDouble;

/// The categories of type promotion, from the lowest to the highest.
enum class DtypeKind : int8_t { Boolean, Integer, Floating, Complex };

/// A set of dtypes, which can be a template's argument.
struct DtypeSet {
  constexpr DtypeSet(std::initializer_list<ScalarType> types = {}) {
    for (const ScalarType type : types) bits |= bit(type);
  }

  static constexpr DtypeSet all() { return with_bits(bit(ScalarType::Undefined) - 1); }
  static constexpr DtypeSet of_kind(DtypeKind kind) {
#define WICK_ROW(Name, Type, Wide, Kind, ...) | (kind == DtypeKind::Kind ? bit(ScalarType::Name) : 0)
    return with_bits(0 WICK_FOR_EACH_DTYPE(WICK_ROW));
#undef WICK_ROW
  }

  constexpr bool contains(ScalarType type) const { return (bits & bit(type)) != 0; }
  constexpr DtypeSet operator|(DtypeSet other) const { return with_bits(bits | other.bits); }
  constexpr DtypeSet operator&(DtypeSet other) const { return with_bits(bits & other.bits); }

  uint32_t bits = 0;

 private:
  static constexpr uint32_t bit(ScalarType type) {
    return static_cast<uint8_t>(type) < 32 ? uint32_t{1} << static_cast<uint8_t>(type) : 0;
  }
  static constexpr DtypeSet with_bits(uint32_t bits) {
    DtypeSet set;
    set.bits = bits;
    return set;
  }
};

/// The dtypes that operators and kernels accept unless they name others. The list is written out, so that a new row of
/// the table is refused by all code that has not opted in to it.
inline constexpr DtypeSet kBasicDtypes{kBool, kByte, kChar, kShort, kInt, kLong, kHalf, kBFloat16, kFloat, kDouble};
inline constexpr DtypeSet kComplexDtypes{kComplexFloat, kComplexDouble};

/// The dtype whose elements are the C++ type `T`, or `Undefined`.
template <class T>
inline constexpr ScalarType kScalarTypeOf = [] {
#define WICK_ROW(Name, Type, ...) \
  if (std::is_same_v<T, Type>) return ScalarType::Name;
  WICK_FOR_EACH_DTYPE(WICK_ROW)
#undef WICK_ROW
  return ScalarType::Undefined;
}();

namespace detail {

#define WICK_ROW(Name, Type, ...) sizeof(Type),
/// The last entry is for `Undefined`.
inline constexpr auto kElementSizes = std::to_array<uint8_t>({WICK_FOR_EACH_DTYPE(WICK_ROW) 0});
#undef WICK_ROW

inline constexpr DtypeSet kIntegerDtypes = DtypeSet::of_kind(DtypeKind::Integer);
inline constexpr DtypeSet kFloatingDtypes = DtypeSet::of_kind(DtypeKind::Floating);

/// `Undefined` counts as an integer.
constexpr DtypeKind kind_of(ScalarType type) {
#define WICK_ROW(Name, Type, Wide, Kind, ...) \
  if (type == ScalarType::Name) return DtypeKind::Kind;
  WICK_FOR_EACH_DTYPE(WICK_ROW)
#undef WICK_ROW
  return DtypeKind::Integer;
}

}  // namespace detail

/// The bytes that one element takes.
constexpr size_t elementSize(ScalarType type) { return detail::kElementSizes[static_cast<size_t>(type)]; }

constexpr bool isReducedFloatingType(ScalarType type) { return type == kHalf || type == kBFloat16; }
constexpr bool isFloatingType(ScalarType type) { return detail::kFloatingDtypes.contains(type); }
constexpr bool isComplexType(ScalarType type) { return type == kComplexFloat || type == kComplexDouble; }
constexpr bool isSignedType(ScalarType type) { return type != kBool && type != kByte; }
constexpr bool isIntegralType(ScalarType type, bool include_bool) {
  return detail::kIntegerDtypes.contains(type) || (include_bool && type == kBool);
}

/// The dtype of a complex number's parts. Any other dtype stays as it is.
constexpr ScalarType toRealValueType(ScalarType type) {
  return type == kComplexFloat ? kFloat : type == kComplexDouble ? kDouble : type;
}
/// The narrowest complex dtype that holds a floating or complex one.
constexpr ScalarType toComplexType(ScalarType type) {
  return toRealValueType(type) == kDouble ? kComplexDouble : kComplexFloat;
}

/// Whether a result of type `from` may be written to a tensor of type `to`: never to a lower kind.
constexpr bool can_cast(ScalarType from, ScalarType to) { return detail::kind_of(from) <= detail::kind_of(to); }

/// The smallest type of the higher kind (bool, integer, floating, complex) that holds both. Throws if there is none.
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
