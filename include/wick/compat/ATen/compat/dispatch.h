#pragma once

#include <wick/core/error.h>
#include <wick/core/tensor_type.h>

// The AT_DISPATCH macros, which run a lambda with `scalar_t` set to a dtype's C++ type.

namespace wick::detail {

template <ScalarType kDtype>
struct ElementOf;
#define WICK_ROW(Name, Type, ...) \
  template <>                     \
  struct ElementOf<ScalarType::Name> : std::type_identity<Type> {};
WICK_FOR_EACH_DTYPE(WICK_ROW)
#undef WICK_ROW

inline ScalarType dispatched_dtype(ScalarType dtype) { return dtype; }
inline ScalarType dispatched_dtype(DeprecatedTypeProperties type) { return type.scalarType(); }

}  // namespace wick::detail

#define AT_DISPATCH_CASE(dtype, ...)                                                   \
  case dtype: {                                                                        \
    using scalar_t [[maybe_unused]] = typename ::wick::detail::ElementOf<dtype>::type; \
    return __VA_ARGS__();                                                              \
  }

#define AT_DISPATCH_SWITCH(dtype, name, ...)                                                                           \
  [&] {                                                                                                                \
    switch (const ::wick::ScalarType wick_dtype = ::wick::detail::dispatched_dtype(dtype)) {                           \
      __VA_ARGS__                                                                                                      \
      default:                                                                                                         \
        throw ::wick::Error(name,                                                                                      \
                            ::wick::str("it is not implemented for ", wick_dtype, "; convert the tensor with .to()")); \
    }                                                                                                                  \
  }()

#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::wick::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(::wick::kDouble, __VA_ARGS__)
#define AT_DISPATCH_CASE_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE(::wick::kComplexFloat, __VA_ARGS__) AT_DISPATCH_CASE(::wick::kComplexDouble, __VA_ARGS__)
// clang-format off
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)    \
  AT_DISPATCH_CASE(::wick::kByte, __VA_ARGS__)  \
  AT_DISPATCH_CASE(::wick::kChar, __VA_ARGS__)  \
  AT_DISPATCH_CASE(::wick::kShort, __VA_ARGS__) \
  AT_DISPATCH_CASE(::wick::kInt, __VA_ARGS__)   \
  AT_DISPATCH_CASE(::wick::kLong, __VA_ARGS__)
// clang-format on
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::wick::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(::wick::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(...) \
  AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)

// A set of dtypes, and up to three more.
#define WICK_DETAIL_DISPATCH(set, dtype, name, ...) AT_DISPATCH_SWITCH(dtype, name, AT_DISPATCH_CASE_##set(__VA_ARGS__))
#define WICK_DETAIL_DISPATCH_1(set, a, dtype, name, ...) \
  AT_DISPATCH_SWITCH(dtype, name, AT_DISPATCH_CASE_##set(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__))
#define WICK_DETAIL_DISPATCH_2(set, a, b, dtype, name, ...)                               \
  AT_DISPATCH_SWITCH(dtype, name,                                                         \
                     AT_DISPATCH_CASE_##set(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) \
                         AT_DISPATCH_CASE(b, __VA_ARGS__))
#define WICK_DETAIL_DISPATCH_3(set, a, b, c, dtype, name, ...)                            \
  AT_DISPATCH_SWITCH(dtype, name,                                                         \
                     AT_DISPATCH_CASE_##set(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) \
                         AT_DISPATCH_CASE(b, __VA_ARGS__) AT_DISPATCH_CASE(c, __VA_ARGS__))

#define AT_DISPATCH_FLOATING_TYPES(...) WICK_DETAIL_DISPATCH(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) WICK_DETAIL_DISPATCH_1(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) WICK_DETAIL_DISPATCH_2(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) WICK_DETAIL_DISPATCH_3(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) WICK_DETAIL_DISPATCH(COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) WICK_DETAIL_DISPATCH(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) WICK_DETAIL_DISPATCH_1(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND2(...) WICK_DETAIL_DISPATCH_2(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND3(...) WICK_DETAIL_DISPATCH_3(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) WICK_DETAIL_DISPATCH(REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) WICK_DETAIL_DISPATCH(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) WICK_DETAIL_DISPATCH_1(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) WICK_DETAIL_DISPATCH_2(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) WICK_DETAIL_DISPATCH_3(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...) WICK_DETAIL_DISPATCH(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(...) WICK_DETAIL_DISPATCH_1(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(...) WICK_DETAIL_DISPATCH_2(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3(...) WICK_DETAIL_DISPATCH_3(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(...) WICK_DETAIL_DISPATCH(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(...) WICK_DETAIL_DISPATCH_1(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(...) WICK_DETAIL_DISPATCH_2(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(...) WICK_DETAIL_DISPATCH_3(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(::wick::kHalf, __VA_ARGS__)
