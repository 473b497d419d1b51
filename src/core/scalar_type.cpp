#include <wick/core/scalar_type.h>

#include "src/core/check.h"
#include "src/core/dtype_info.h"

#include <atomic>

namespace wick {
namespace {

/// For each dtype, those that promote to it in any number of steps, itself included. This is Warshall's algorithm.
constexpr auto kLowerDtypes = [] {
  std::array<DtypeSet, kDtypeInfos.size()> lower;
  for (size_t i = 0; i < lower.size(); ++i) lower[i] = kDtypeInfos[i].promoted_from | DtypeSet{kDtypeInfos[i].dtype};
  for (size_t step = 0; step < lower.size(); ++step) {
    for (DtypeSet& set : lower) {
      if (set.contains(kDtypeInfos[step].dtype)) set = set | lower[step];
    }
  }
  return lower;
}();

constexpr bool promotes_to(ScalarType from, ScalarType to) {
  return kLowerDtypes[static_cast<size_t>(to)].contains(from);
}

/// The lowest dtype to which both promote, or `Undefined`.
constexpr ScalarType lowest_common_dtype(ScalarType a, ScalarType b) {
  ScalarType lowest = ScalarType::Undefined;
  for (const DtypeInfo& candidate : kDtypeInfos) {
    if (!promotes_to(a, candidate.dtype) || !promotes_to(b, candidate.dtype)) continue;
    if (lowest == ScalarType::Undefined || promotes_to(candidate.dtype, lowest)) lowest = candidate.dtype;
  }
  return lowest;
}

constexpr auto kPromotions = [] {
  std::array<std::array<ScalarType, kDtypeInfos.size()>, kDtypeInfos.size()> table{};
  for (size_t a = 0; a < table.size(); ++a) {
    for (size_t b = 0; b < table.size(); ++b)
      table[a][b] = lowest_common_dtype(kDtypeInfos[a].dtype, kDtypeInfos[b].dtype);
  }
  return table;
}();

constinit std::atomic<ScalarType> default_dtype{kFloat};

}  // namespace

ScalarType promote_types(ScalarType a, ScalarType b) {
  if (!DtypeSet::all().contains(a) || !DtypeSet::all().contains(b)) return ScalarType::Undefined;
  const ScalarType promoted = kPromotions[static_cast<size_t>(a)][static_cast<size_t>(b)];
  check(promoted != ScalarType::Undefined, "promote_types", "no dtype holds both {} and {}; convert one with .to()", a,
        b);
  return promoted;
}

const char* toString(ScalarType type) { return dtype_info(type).enumerator; }
std::string_view TypeMeta::name() const { return dtype_info(type_).printed_type; }
std::string describe(ScalarType type) { return dtype_info(type).name; }

std::ostream& operator<<(std::ostream& out, ScalarType type) { return out << toString(type); }
std::ostream& operator<<(std::ostream& out, TypeMeta type) { return out << type.name(); }

TypeMeta get_default_dtype() { return default_dtype.load(std::memory_order_relaxed); }

void set_default_dtype(TypeMeta type) {
  check(isFloatingType(type) && kBasicDtypes.contains(type), "set_default_dtype",
        "{} is not a floating type; pass one such as kFloat64", type.toScalarType());
  default_dtype.store(type, std::memory_order_relaxed);
}

}  // namespace wick
