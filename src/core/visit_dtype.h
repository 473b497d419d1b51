#pragma once

#include "src/core/check.h"
#include "src/core/dtype_info.h"

// From a dtype that is known at run time to code that is compiled for its C++ type. Each function calls
// `visitor.template operator()<T>()`, as in `[&]<class T> { ... }`, and throws for a dtype that it does not cover.

namespace wick {
namespace detail {

template <class T>
struct WidenedOf;
#define WICK_ROW(Name, Type, Wide, ...) \
  template <>                           \
  struct WidenedOf<Type> : std::type_identity<Wide> {};
WICK_FOR_EACH_DTYPE(WICK_ROW)
#undef WICK_ROW

}  // namespace detail

/// The type in which arithmetic on elements of type `T` is done: float for the 16-bit floats.
template <class T>
using Widened = typename detail::WidenedOf<T>::type;

constexpr ScalarType widened(ScalarType type) { return dtype_info(type).widened; }

[[noreturn]] inline void reject_dtype(ScalarType type) {
  reject("{} is not supported here; convert the tensor with .to()", type);
}

/// Visits one of `kDtypes`. The visitor is compiled for those alone, so this is how code opts in to a dtype.
template <DtypeSet kDtypes, class Visitor>
decltype(auto) visit_among(ScalarType type, const Visitor& visitor) {
#define WICK_ROW(Name, Type, ...)                                             \
  if constexpr (kDtypes.contains(ScalarType::Name)) {                         \
    if (type == ScalarType::Name) return visitor.template operator()<Type>(); \
  }
  WICK_FOR_EACH_DTYPE(WICK_ROW)
#undef WICK_ROW
  reject_dtype(type);
}

/// Visits any of the basic dtypes.
template <class Visitor>
decltype(auto) visit_dtype(ScalarType type, const Visitor& visitor) {
  return visit_among<kBasicDtypes>(type, visitor);
}

/// Visits a basic floating dtype.
template <class Visitor>
decltype(auto) visit_floating(ScalarType type, const Visitor& visitor) {
  return visit_among < kBasicDtypes & DtypeSet::of_kind(DtypeKind::Floating) > (type, visitor);
}

/// Visits float or double, whichever a floating dtype is computed in.
template <class Visitor>
decltype(auto) visit_widened(ScalarType type, const Visitor& visitor) {
  return visit_among<DtypeSet{kFloat, kDouble}>(widened(type), visitor);
}

/// Like `visit_widened`, but visits int64 for an integer or a bool.
template <class Visitor>
decltype(auto) visit_widest(ScalarType type, const Visitor& visitor) {
  if (isIntegralType(type, /*include_bool=*/true)) return visitor.template operator()<int64_t>();
  return visit_widened(type, visitor);
}

}  // namespace wick
