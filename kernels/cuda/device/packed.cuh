#pragma once

#include "kernels/common/cast.h"

// Vector loads and stores, and the conversions around them. NVRTC compiles this file too, without the toolkit's
// headers, so the GPU's conversions are written in PTX.

namespace wick::gpu {

/// The most that one load or store moves.
inline constexpr int kVectorBytes = 16;

/// `cast`, with the GPU's own instruction from float16.
template <class To, class From>
__device__ __forceinline__ To widen_element(From value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<From, Half>) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.x));
    return cast<To>(wide);
  } else
#endif
    return cast<To>(value);
}

/// Rounds two floats to a 16-bit type, and returns their bits in the low and the high half of a word. From sm_80 on
/// that is one instruction, and a quicker one than that for a single bfloat16.
template <class To>
__device__ __forceinline__ uint32_t narrow_pair(float low, float high) {
  uint32_t pair;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<To, Half>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
#else
  const auto narrow = [](float value) -> uint32_t {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<To, Half>) {
      uint16_t bits;
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      return bits;
    } else
#endif
      return To(value).x;
  };
  pair = narrow(low) | (narrow(high) << 16);
#endif
  return pair;
}

/// `cast`, with the GPU's own instructions to the 16-bit floats.
template <class To, class From>
__device__ __forceinline__ To narrow_element(From value) {
  if constexpr (detail::SixteenBitFloat<To>) {
    return {static_cast<uint16_t>(narrow_pair<To>(0, cast<float>(value)) >> 16), To::from_bits()};
  } else {
    return cast<To>(value);
  }
}

/// The values that a thread works on side by side. They stay in registers if every loop over them is unrolled.
template <class T, int kWidth>
struct Values {
  /// Sets each lane to `value_of(lane)`.
  template <class ValueOf>
  static __device__ __forceinline__ Values of(const ValueOf& value_of) {
    Values values;
#pragma unroll
    for (int lane = 0; lane < kWidth; ++lane) values[lane] = value_of(lane);
    return values;
  }

  __device__ __forceinline__ T& operator[](int lane) { return lanes[lane]; }
  __device__ __forceinline__ const T& operator[](int lane) const { return lanes[lane]; }

  T lanes[kWidth];
};

/// `kWidth` consecutive elements in memory, which as few instructions as possible move. It is made of whole words,
/// since the compiler would otherwise split a vector of small elements into several.
template <class Stored, int kWidth>
class Packed {
  static constexpr int kBytes = kWidth * sizeof(Stored);
  using Word = std::conditional_t<kBytes % 4 == 0, uint32_t, Stored>;
  static constexpr int kWords = kBytes / sizeof(Word);

 public:
  static constexpr int kAlignment = kBytes < kVectorBytes ? kBytes : kVectorBytes;

  static __device__ __forceinline__ bool is_aligned(const Stored* first) {
    return reinterpret_cast<uint64_t>(first) % kAlignment == 0;
  }

  static __device__ __forceinline__ Packed load(const Stored* first) { return *reinterpret_cast<const Packed*>(first); }

  __device__ __forceinline__ void store(Stored* first) const {
#ifdef __CUDA_ARCH__
    // In an unrolled loop, nvcc splits an assignment into stores of single words.
    if constexpr (kBytes % kVectorBytes == 0) {
#pragma unroll
      for (int i = 0; i < kWords; i += 4) {
        asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"(__cvta_generic_to_global(reinterpret_cast<Word*>(first) + i)), "r"(words_[i]),
                       "r"(words_[i + 1]), "r"(words_[i + 2]), "r"(words_[i + 3])
                     : "memory");
      }
    } else
#endif
      *reinterpret_cast<Packed*>(first) = *this;
  }

  template <class T>
  static __device__ __forceinline__ Packed narrowed(const Values<T, kWidth>& values) {
    Packed packed;
    if constexpr (detail::SixteenBitFloat<Stored> && kWidth > 1) {
#pragma unroll
      for (int i = 0; i < kWords; ++i)
        packed.words_[i] = narrow_pair<Stored>(cast<float>(values[2 * i]), cast<float>(values[(2 * i) + 1]));
    } else {
      const auto stored = Values<Stored, kWidth>::of([&](int lane) { return narrow_element<Stored>(values[lane]); });
      memcpy(packed.words_, stored.lanes, kBytes);
    }
    return packed;
  }

  template <class T>
  __device__ __forceinline__ T get(int lane) const {
    if constexpr (std::is_same_v<Stored, BFloat16> && kWidth > 1) {
      const uint32_t pair = words_[lane / 2];
      return cast<T>(detail::bit_cast<float>(lane % 2 == 0 ? pair << 16 : pair & 0xffff0000));
    } else {
      Stored stored[kWidth];
      memcpy(static_cast<void*>(stored), words_, kBytes);
      return widen_element<T>(stored[lane]);
    }
  }

  template <class T>
  __device__ __forceinline__ Values<T, kWidth> widened() const {
    return Values<T, kWidth>::of([this](int lane) { return this->template get<T>(lane); });
  }

 private:
  alignas(kAlignment) Word words_[kWords];
};

/// Loads `count` elements that lie `step` apart, one at a time. The remaining lanes are zeros.
template <class T, int kWidth, class Stored, class Index>
__device__ __forceinline__ Values<T, kWidth> load_strided(const Stored* first, Index step, int count) {
  return Values<T, kWidth>::of([&](int lane) {
    return widen_element<T>(lane == 0 || lane < count ? first[static_cast<Index>(lane) * step] : Stored{});
  });
}

template <class T, int kWidth, class Stored, class Index>
__device__ __forceinline__ void store_strided(Stored* first, Index step, int count, const Values<T, kWidth>& values) {
#pragma unroll
  for (int lane = 0; lane < kWidth; ++lane) {
    if (lane == 0 || lane < count) first[static_cast<Index>(lane) * step] = narrow_element<Stored>(values[lane]);
  }
}

}  // namespace wick::gpu
