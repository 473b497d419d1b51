#pragma once

#include <wick/core/export.h>

#include <cstdint>

namespace wick {

struct PhiloxWords {
  uint32_t a, b, c, d;
};

inline constexpr int kPhiloxRounds = 10;
inline constexpr uint64_t kPhiloxMultiplierA = 0xD2511F53;
inline constexpr uint64_t kPhiloxMultiplierC = 0xCD9E8D57;
inline constexpr uint32_t kPhiloxKeyStepA = 0x9E3779B9;
inline constexpr uint32_t kPhiloxKeyStepC = 0xBB67AE85;

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011), with the
/// upper half of the counter zero.
[[gnu::always_inline]] WICK_HOST_DEVICE inline PhiloxWords philox(uint64_t seed, uint64_t counter) {
  PhiloxWords words{static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32), 0, 0};
  auto key_a = static_cast<uint32_t>(seed);
  auto key_c = static_cast<uint32_t>(seed >> 32);
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const uint64_t from_a = kPhiloxMultiplierA * words.a;
    const uint64_t from_c = kPhiloxMultiplierC * words.c;
    words = {static_cast<uint32_t>(from_c >> 32) ^ words.b ^ key_a, static_cast<uint32_t>(from_c),
             static_cast<uint32_t>(from_a >> 32) ^ words.d ^ key_c, static_cast<uint32_t>(from_a)};
    key_a += kPhiloxKeyStepA;
    key_c += kPhiloxKeyStepC;
  }
  return words;
}

}  // namespace wick
