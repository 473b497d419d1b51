#pragma once

/// Every fact about each dtype. The enumerators of `ScalarType`, sizes, promotion, messages and the file formats are
/// all derived from these rows, and a dtype's limits are the `std::numeric_limits` of its C++ type. The columns are:
///
///  1. the enumerator, which `toString` also returns;
///  2. the C++ type of an element;
///  3. the C++ type in which arithmetic on it is done;
///  4. its `DtypeKind`;
///  5. its name in Python, in PyTorch's pickles and in Wick's messages;
///  6. the name that LibTorch prints for its C++ type;
///  7. its integer code in ATen;
///  8. its name in safetensors,
///  9. in NumPy,
/// 10. and its storage class in PyTorch's files. An empty name means that the format lacks the dtype;
/// 11. the dtypes that promote directly to it, if any.
///
/// A new row can be allocated and viewed, and nothing else accepts it until it opts in: see `kBasicDtypes`.
// clang-format off
#define WICK_FOR_EACH_DTYPE(ROW) \
  ROW(Byte,     uint8_t,  uint8_t, Integer,  "uint8",    "unsigned char", 0,  "U8",   "u1", "ByteStorage",     kBool)            \
  ROW(Char,     int8_t,   int8_t,  Integer,  "int8",     "signed char",   1,  "I8",   "i1", "CharStorage",     kBool)            \
  ROW(Short,    int16_t,  int16_t, Integer,  "int16",    "short int",     2,  "I16",  "i2", "ShortStorage",    kByte, kChar)     \
  ROW(Int,      int32_t,  int32_t, Integer,  "int32",    "int",           3,  "I32",  "i4", "IntStorage",      kShort)           \
  ROW(Long,     int64_t,  int64_t, Integer,  "int64",    "long int",      4,  "I64",  "i8", "LongStorage",     kInt)             \
  ROW(Half,     Half,     float,   Floating, "float16",  "c10::Half",     5,  "F16",  "f2", "HalfStorage",     kLong)            \
  ROW(Float,    float,    float,   Floating, "float32",  "float",         6,  "F32",  "f4", "FloatStorage",    kHalf, kBFloat16) \
  ROW(Double,   double,   double,  Floating, "float64",  "double",        7,  "F64",  "f8", "DoubleStorage",   kFloat)           \
  ROW(Bool,     bool,     bool,    Boolean,  "bool",     "bool",          11, "BOOL", "b1", "BoolStorage")                       \
  ROW(BFloat16, BFloat16, float,   Floating, "bfloat16", "c10::BFloat16", 15, "BF16", "",   "BFloat16Storage", kLong)            \
  ROW(ComplexFloat,  std::complex<float>,  std::complex<float>,  Complex, "complex64",  "c10::complex<float>",  9,  "C64",  "c8",  "ComplexFloatStorage",  kFloat) \
  ROW(ComplexDouble, std::complex<double>, std::complex<double>, Complex, "complex128", "c10::complex<double>", 10, "C128", "c16", "ComplexDoubleStorage", kDouble, kComplexFloat)
// clang-format on
