#pragma once

#include <wick/core/export.h>

#include <cstdint>
#include <memory>

namespace wick {

class Tensor;

/// A position in a Philox stream. Each counter value yields four 32-bit words.
struct PhiloxState {
  uint64_t seed;
  uint64_t counter;
};

/// A shared handle to a stream of random numbers. One generator serves every device, and any number of threads.
class WICK_API Generator {
 public:
  static constexpr uint64_t kDefaultSeed = 0x5769636b;

  /// An undefined generator, which means the default generator wherever it is used.
  Generator() = default;
  explicit Generator(uint64_t seed);

  bool defined() const { return state_ != nullptr; }
  uint64_t current_seed() const;
  /// Restarts the stream from `seed`.
  void set_current_seed(uint64_t seed) const;
  /// Restarts the stream from a seed that the operating system picks, and returns it.
  uint64_t seed() const;
  /// An independent generator at the same position.
  Generator clone() const;
  /// The seed and the position, as 16 bytes on the CPU.
  Tensor get_state() const;
  void set_state(const Tensor& saved) const;

  /// For kernels that draw random numbers: advances the stream by `counters` values, and returns its earlier position.
  PhiloxState reserve(uint64_t counters) const;

 private:
  struct State;
  State& state() const;

  std::shared_ptr<State> state_;
};

/// The generator that random operators use when given none. Until `manual_seed`, its seed differs from run to run.
WICK_API const Generator& default_generator();

/// Restarts the default generator from `seed`.
WICK_API void manual_seed(uint64_t seed);

// The functions with which LibTorch programs make a generator.
struct CPUGeneratorImpl;

template <class Kind>
Generator make_generator(uint64_t seed = Generator::kDefaultSeed) {
  return Generator(seed);
}

namespace detail {

inline Generator createCPUGenerator(uint64_t seed = Generator::kDefaultSeed) { return Generator(seed); }
inline const Generator& getDefaultCPUGenerator() { return default_generator(); }

}  // namespace detail

}  // namespace wick
