#pragma once

// The types and functions that generated kernels use.

#include "kernels/common/cast.h"
#include "kernels/cuda/device/number.cuh"

// This must come after number.cuh, which defines what the formulas are written in.
#include "kernels/common/formulas.h"

namespace wick::gpu {

/// A tensor's address, or the value of a number that comes from the host.
union Word {
  void* address;
  double number;
};

/// Loops over the tensors, the innermost first.
template <int kTensors, int kLoops>
struct Loops {
  template <class Index>
  WICK_FORMULA void add_offsets(Index position, int64_t (&offsets)[kTensors]) const {
#pragma unroll
    for (int loop = 0; loop < kLoops; ++loop) {
      const Index index = loop + 1 < kLoops ? position % static_cast<Index>(sizes[loop]) : position;
      if (loop + 1 < kLoops) position /= static_cast<Index>(sizes[loop]);
#pragma unroll
      for (int i = 0; i < kTensors; ++i) offsets[i] += index * strides[loop][i];
    }
  }

  int64_t count;
  int64_t sizes[kLoops];
  int64_t strides[kLoops][kTensors];
};

/// One element of each tensor.
template <int kTensors>
struct Elements {
  template <class T, class Stored>
  WICK_FORMULA T load(int tensor) const {
    return cast<T>(static_cast<const Stored*>(words[tensor].address)[offsets[tensor]]);
  }

  template <class T>
  WICK_FORMULA T number(int tensor) const {
    return static_cast<T>(words[tensor].number);
  }

  template <class Stored, class T>
  WICK_FORMULA void store(int tensor, Number<T> value) const {
    static_cast<Stored*>(words[tensor].address)[offsets[tensor]] = cast<Stored>(value.value);
  }

  const Word* words;
  int64_t offsets[kTensors];
};

/// Rounds the value as storing it in a tensor of `Stored` and loading it again would.
template <class Stored, class T>
WICK_FORMULA Number<T> rounded(Number<T> value) {
  return cast<T>(cast<Stored>(value.value));
}

template <class Body>
WICK_FORMULA void stride_over(int64_t count, const Body& body) {
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < count; i += threads) body(i);
}

// The arguments of the two kinds of generated kernel. Each member has 8 bytes, and fuser.cpp writes them in this order.

template <class Index, int kTensors, int kLoops>
struct Map {
  template <class Program>
  WICK_FORMULA void run(const Program& program) const {
    stride_over(loops.count, [&](int64_t position) {
      Elements<kTensors> elements{words, {}};
      loops.add_offsets(static_cast<Index>(position), elements.offsets);
      program(elements);
    });
  }

  Word words[kTensors];
  Loops<kTensors, kLoops> loops;
};

/// Each thread adds up every `chunks`-th term of one output, and a plain sum then adds those partial sums. Neighbouring
/// threads take neighbouring chunks or neighbouring outputs, whichever lie side by side in memory.
template <class Index, int kTensors, int kKept, int kReduced, class T, bool kChunksAreInner>
struct Reduce {
  template <class Program>
  WICK_FORMULA void run(const Program& program) const {
    stride_over(kept.count * chunks, [&](int64_t position) {
      const auto inner = static_cast<Index>(kChunksAreInner ? chunks : kept.count);
      const Index fast = static_cast<Index>(position) % inner;
      const Index slow = static_cast<Index>(position) / inner;
      Elements<kTensors> first{words, {}};
      kept.add_offsets(kChunksAreInner ? slow : fast, first.offsets);
      Number<T> sum = 0;
      for (int64_t term = kChunksAreInner ? fast : slow; term < reduced.count; term += chunks) {
        Elements<kTensors> elements = first;
        reduced.add_offsets(static_cast<Index>(term), elements.offsets);
        sum = sum + program(elements);
      }
      partial_sums[position] = sum.value;
    });
  }

  Word words[kTensors];
  Loops<kTensors, kKept> kept;
  Loops<kTensors, kReduced> reduced;
  int64_t chunks;
  T* partial_sums;
};

}  // namespace wick::gpu
