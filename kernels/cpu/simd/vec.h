#pragma once

// Note [SIMD targets]: every source under kernels/cpu/simd is compiled once for each instruction set, with
// WICK_SIMD naming its namespace. Only code between HWY_BEFORE_NAMESPACE() and HWY_AFTER_NAMESPACE() uses that
// instruction set, and all of it lies in that namespace, so no copy of a shared inline function can carry
// instructions that the processor lacks. Hence: include everything first, and never pass a vector through a function
// from outside the namespace, such as std::apply.

#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;

/// The elements of type `T` in one vector.
template <class T>
inline constexpr int64_t kLanes = HWY_LANES(T);

inline constexpr bool kIsX86 = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;

/// The vector registers that the instruction set has.
inline constexpr int kRegisters = (HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64) ? 32 : 16;

/// A Highway vector with the syntax of a number, so that one formula serves vectors and a GPU's scalars.
template <class T>
struct Vec {
  using Element = T;
  using Raw = hn::Vec<Tag<T>>;

  HWY_INLINE Vec() {}  // NOLINT(modernize-use-equals-default): a defaulted one would not get the target's attributes
  HWY_INLINE Vec(Raw vector) : raw(vector) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  HWY_INLINE Vec(Number value) : raw(hn::Set(Tag<T>(), static_cast<T>(value))) {}

  Raw raw;
};

/// The result of comparing two `Vec<T>`. Combine masks with `&`, `|` and `!`.
template <class T>
struct Mask {
  hn::Mask<Tag<T>> raw;
};

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vec<T> value, T* to) {
  hn::StoreU(value.raw, Tag<T>(), to);
}

/// Whether the target has masked loads and stores. AddressSanitizer cannot see them, so its builds use none.
inline constexpr bool kHasMasks = HWY_TARGET == HWY_AVX3 && !HWY_IS_ASAN;
inline constexpr bool kHasMaskedLoads = kIsX86 && !HWY_IS_ASAN;

/// Copies fewer elements than a vector holds, in pieces whose sizes are powers of two.
template <class T>
HWY_INLINE void copy_part_of_vector(const T* from, T* to, int64_t count) {
#pragma GCC unroll 8
  for (int64_t piece = kLanes<T> / 2; piece > 0; piece /= 2) {
    if ((count & piece) == 0) continue;
    std::memcpy(to, from, piece * sizeof(T));
    from += piece;
    to += piece;
  }
}

template <class T>
HWY_NOINLINE Vec<T> load_by_pieces(const T* from, int64_t count, T fill) {
  std::array<T, kLanes<T>> padded;
  store<T>(fill, padded.data());
  copy_part_of_vector(from, padded.data(), count);
  return load(padded.data());
}

/// Loads the first `count` lanes, from none to all, and sets the others to `fill`. It touches no memory beyond them.
template <class T>
HWY_INLINE Vec<T> load_first(const T* from, int64_t count, std::type_identity_t<T> fill = 0) {
  if (!kHasMasks && count == kLanes<T>) return load(from);
  // AVX2 may fault on a lane that is masked off, but not if that lane shares a page with one that is read.
  constexpr uintptr_t kPage = 4096;
  const bool is_in_one_page = count > 0 && reinterpret_cast<uintptr_t>(from) % kPage <= kPage - sizeof(Vec<T>);
  if (kHasMasks || (kHasMaskedLoads && sizeof(T) >= 4 && HWY_LIKELY(is_in_one_page))) {
    const auto wanted = hn::FirstN(Tag<T>(), static_cast<size_t>(count));
    return hn::IfThenElse(wanted, hn::MaskedLoad(wanted, Tag<T>(), from), hn::Set(Tag<T>(), fill));
  }
  return load_by_pieces(from, count, fill);
}

/// Stores the first `count` lanes, from none to all.
template <class T>
HWY_INLINE void store_first(Vec<T> value, T* to, int64_t count) {
  if constexpr (kHasMasks)
    return hn::BlendedStore(value.raw, hn::FirstN(Tag<T>(), static_cast<size_t>(count)), Tag<T>(), to);
  if (count == kLanes<T>) return store(value, to);
  std::array<T, kLanes<T>> lanes;
  store(value, lanes.data());
  copy_part_of_vector(lanes.data(), to, count);
}

/// Starts to fetch the element that lies `distance` beyond `from`, which need not exist. `Locality` is the compiler's.
template <int Locality = 3, class T>
HWY_INLINE void prefetch(const T* from, int64_t distance) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(from) + (distance * sizeof(T));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): see above
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, Locality);
}

/// The same, but only as far as the second-level cache.
template <class T>
HWY_INLINE void prefetch_far(const T* from, int64_t distance) {
  prefetch<2>(from, distance);
}

/// The lanes of a vector, for what has no vector instruction.
template <class T>
HWY_INLINE std::array<T, kLanes<T>> lanes_of(Vec<T> value) {
  std::array<T, kLanes<T>> lanes;
  store(value, lanes.data());
  return lanes;
}

template <class Function, class Lanes, class... Others>
HWY_INLINE void transform_lanes(Function function, Lanes& lanes, const Others&... others) {
  for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = function(lanes[i], others[i]...);
}

/// Applies a scalar function to each lane of its arguments.
template <class T, class Function, class... Others>
HWY_INLINE Vec<T> per_lane(Function function, Vec<T> x, Others... others) {
  auto lanes = lanes_of(x);
  transform_lanes(function, lanes, lanes_of(others)...);
  return load(lanes.data());
}

/// The unsigned lanes of the same width, in which integer arithmetic wraps around on every target.
template <class T>
HWY_INLINE auto bits_of(Vec<T> x) {
  return hn::BitCast(hn::RebindToUnsigned<Tag<T>>(), x.raw);
}

template <class T>
HWY_INLINE Vec<T> sum_of(Vec<T> a, Vec<T> b) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::Add(a.raw, b.raw);
  } else {
    return hn::BitCast(Tag<T>(), hn::Add(bits_of(a), bits_of(b)));
  }
}

template <class T>
HWY_INLINE Vec<T> difference_of(Vec<T> a, Vec<T> b) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::Sub(a.raw, b.raw);
  } else {
    return hn::BitCast(Tag<T>(), hn::Sub(bits_of(a), bits_of(b)));
  }
}

template <class T>
HWY_INLINE Vec<T> product_of(Vec<T> a, Vec<T> b) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::Mul(a.raw, b.raw);
  } else {
    // Highway multiplies no bytes and no 64-bit lanes, but the compiler's own vectors do.
    using Lanes [[gnu::vector_size(sizeof a)]] = std::make_unsigned_t<T>;
    return __builtin_bit_cast(Vec<T>, __builtin_bit_cast(Lanes, a) * __builtin_bit_cast(Lanes, b));
  }
}

template <class T>
HWY_INLINE Mask<T> at_most(Vec<T> a, Vec<T> b) {
  if constexpr (std::is_floating_point_v<T>) {
    return {hn::Le(a.raw, b.raw)};
  } else {
    return {hn::Not(hn::Gt(a.raw, b.raw))};
  }
}

// The right operand may be a number, and so may the left one of an arithmetic operator.
#define WICK_VEC_OPERATOR(symbol, Result, expression)                              \
  template <class T>                                                               \
  HWY_INLINE Result<T> operator symbol(Vec<T> a, std::type_identity_t<Vec<T>> b) { \
    return {expression};                                                           \
  }
#define WICK_VEC_ARITHMETIC(symbol, expression)           \
  WICK_VEC_OPERATOR(symbol, Vec, expression)              \
  template <class Number, class T>                        \
    requires std::is_arithmetic_v<Number>                 \
  HWY_INLINE Vec<T> operator symbol(Number a, Vec<T> b) { \
    return Vec<T>(a) symbol b;                            \
  }
WICK_VEC_ARITHMETIC(+, sum_of(a, b))
WICK_VEC_ARITHMETIC(-, difference_of(a, b))
WICK_VEC_ARITHMETIC(*, product_of(a, b))
WICK_VEC_ARITHMETIC(/, hn::Div(a.raw, b.raw))
WICK_VEC_OPERATOR(&, Vec, hn::And(a.raw, b.raw))
WICK_VEC_OPERATOR(|, Vec, hn::Or(a.raw, b.raw))
WICK_VEC_OPERATOR(^, Vec, hn::Xor(a.raw, b.raw))
WICK_VEC_OPERATOR(==, Mask, hn::Eq(a.raw, b.raw))
WICK_VEC_OPERATOR(!=, Mask, hn::Not(hn::Eq(a.raw, b.raw)))
WICK_VEC_OPERATOR(<, Mask, hn::Lt(a.raw, b.raw))
WICK_VEC_OPERATOR(>, Mask, hn::Gt(a.raw, b.raw))
WICK_VEC_OPERATOR(<=, Mask, at_most(a, b))
WICK_VEC_OPERATOR(>=, Mask, at_most(b, a))
#undef WICK_VEC_ARITHMETIC
#undef WICK_VEC_OPERATOR

template <class T>
HWY_INLINE Vec<T> operator-(Vec<T> x) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::Neg(x.raw);
  } else {
    return 0 - x;
  }
}

template <class T>
HWY_INLINE Mask<T> operator&(Mask<T> a, Mask<T> b) {
  return {hn::And(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator|(Mask<T> a, Mask<T> b) {
  return {hn::Or(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator^(Mask<T> a, Mask<T> b) {
  return {hn::Xor(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator!(Mask<T> mask) {
  return {hn::Not(mask.raw)};
}

template <class T>
HWY_INLINE bool all_of(Mask<T> mask) {
  return hn::AllTrue(Tag<T>(), mask.raw);
}

template <class T>
HWY_INLINE bool any_of(Mask<T> mask) {
  return !hn::AllFalse(Tag<T>(), mask.raw);
}

template <class T>
HWY_INLINE Vec<T> select(Mask<T> mask, std::type_identity_t<Vec<T>> yes, std::type_identity_t<Vec<T>> no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}

// These keep a NaN in `x`, and take no bound that is one. x86's instructions give their second operand if either is
// NaN.

template <class T>
HWY_INLINE Vec<T> at_least(Vec<T> x, std::type_identity_t<Vec<T>> low) {
  return kIsX86 ? Vec<T>(hn::Max(low.raw, x.raw)) : select(x < low, low, x);
}

template <class T>
HWY_INLINE Vec<T> bounded(Vec<T> x, std::type_identity_t<Vec<T>> low, std::type_identity_t<Vec<T>> high) {
  const Vec<T> raised = at_least(x, low);
  return kIsX86 ? Vec<T>(hn::Min(high.raw, raised.raw)) : select(raised > high, high, raised);
}

/// a * b + c, with one rounding where the target has the instruction.
template <class T>
HWY_INLINE Vec<T> mul_add(Vec<T> a, std::type_identity_t<Vec<T>> b, std::type_identity_t<Vec<T>> c) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::MulAdd(a.raw, b.raw, c.raw);
  } else {
    return (a * b) + c;
  }
}

template <class T>
HWY_INLINE T sum_of_lanes(Vec<T> x) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::GetLane(hn::SumOfLanes(Tag<T>(), x.raw));
  } else {
    // Highway adds 64-bit lanes as signed numbers, whose overflow is undefined.
    std::make_unsigned_t<T> sum = 0;
    for (const T lane : lanes_of(x)) sum += lane;
    return static_cast<T>(sum);
  }
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
