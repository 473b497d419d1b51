#include <wick/core/scalar_type.h>

#include "src/core/check.h"

#include <algorithm>
#include <atomic>

namespace wick {
namespace {

struct Spellings {
  const char* enumerator;
  const char* cpp;
  const char* python;
};

const Spellings& spellings_of(ScalarType type) {
  static constexpr std::array<Spellings, 11> kSpellings{{
      {"Byte", "unsigned char", "uint8"},
      {"Char", "signed char", "int8"},
      {"Short", "short int", "int16"},
      {"Int", "int", "int32"},
      {"Long", "long int", "int64"},
      {"Half", "c10::Half", "float16"},
      {"Float", "float", "float32"},
      {"Double", "double", "float64"},
      {"Bool", "bool", "bool"},
      {"BFloat16", "c10::BFloat16", "bfloat16"},
      {"Undefined", "undefined", "undefined"},
  }};
  return kSpellings[std::min<size_t>(static_cast<uint8_t>(type), kSpellings.size() - 1)];
}

constinit std::atomic<ScalarType> default_dtype{kFloat};

}  // namespace

ScalarType promote_types(ScalarType a, ScalarType b) {
  if (a == b) return a;
  if (a == ScalarType::Undefined || b == ScalarType::Undefined) return ScalarType::Undefined;
  if (!can_cast(a, b)) return a;
  if (!can_cast(b, a)) return b;
  // Two types of one kind and one size each hold values that the other lacks.
  if (elementSize(a) == elementSize(b)) return isFloatingType(a) ? kFloat : kShort;
  return elementSize(a) > elementSize(b) ? a : b;
}

const char* toString(ScalarType type) { return spellings_of(type).enumerator; }
std::string_view TypeMeta::name() const { return spellings_of(type_).cpp; }
std::string describe(ScalarType type) { return spellings_of(type).python; }

std::ostream& operator<<(std::ostream& out, ScalarType type) { return out << toString(type); }
std::ostream& operator<<(std::ostream& out, TypeMeta type) { return out << type.name(); }

TypeMeta get_default_dtype() { return default_dtype.load(std::memory_order_relaxed); }

void set_default_dtype(TypeMeta type) {
  check(isFloatingType(type), "set_default_dtype", "{} is not a floating type; pass one such as kFloat64",
        type.toScalarType());
  default_dtype.store(type, std::memory_order_relaxed);
}

}  // namespace wick
