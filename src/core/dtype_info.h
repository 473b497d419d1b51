#pragma once

#include "src/core/check.h"

#include <optional>

// The columns of <wick/core/dtype_table.h> that only the library needs.

namespace wick {

/// One row of the table, whose header explains the columns.
struct DtypeInfo {
  ScalarType dtype = ScalarType::Undefined;
  const char* enumerator = "Undefined";
  /// The C++ type as source code spells it, for generated kernels.
  const char* cpp_type = "";
  ScalarType widened = ScalarType::Undefined;
  const char* name = "undefined";
  const char* printed_type = "undefined";
  int aten_code = -1;
  std::string_view safetensors{};
  std::string_view numpy{};
  std::string_view torch_storage{};
  DtypeSet promoted_from{};
};

// clang-format off
#define WICK_ROW(Name, Type, Wide, kind, name, printed_type, aten_code, safetensors, numpy, torch_storage, ...)    \
  DtypeInfo{ScalarType::Name, #Name, #Type, kScalarTypeOf<Wide>, name, printed_type, aten_code, safetensors, numpy, \
            torch_storage, {__VA_ARGS__}},
// clang-format on
/// In the order of `ScalarType`.
inline constexpr std::array kDtypeInfos{WICK_FOR_EACH_DTYPE(WICK_ROW)};
#undef WICK_ROW

inline constexpr DtypeInfo kUndefinedDtypeInfo;

constexpr const DtypeInfo& dtype_info(ScalarType type) {
  return DtypeSet::all().contains(type) ? kDtypeInfos[static_cast<size_t>(type)] : kUndefinedDtypeInfo;
}

/// The dtype that ATen's schemas and saved graphs denote by this integer, if Wick has it.
constexpr std::optional<ScalarType> dtype_with_aten_code(int64_t code) {
  for (const DtypeInfo& info : kDtypeInfos) {
    if (info.aten_code == code) return info.dtype;
  }
  return std::nullopt;
}

/// The dtypes that autograd can differentiate.
inline constexpr DtypeSet kDifferentiableDtypes{kHalf, kBFloat16, kFloat, kDouble, kComplexFloat, kComplexDouble};

/// Whether autograd records how a result of this dtype was computed. Bools and integers have no gradient. For any other
/// dtype that autograd does not know, this throws, since dropping the history would give wrong gradients.
inline bool has_gradient(ScalarType type) {
  if (kDifferentiableDtypes.contains(type)) return true;
  check(isIntegralType(type, /*include_bool=*/true), "autograd",
        "a {} result has no derivative, but an input requires grad; detach the input, or use a NoGradGuard", type);
  return false;
}

}  // namespace wick
