#pragma once

// The types and functions that generated kernels use.

#include "kernels/common/cast.h"
#include "kernels/cuda/device/index_divisor.cuh"
#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/device/packed.cuh"

// This must come after number.cuh, which defines what the formulas are written in.
#include "kernels/common/formulas.h"

// A thread works on a pack: up to `kWidth` consecutive positions of a row, which is the innermost loop. `Index` is
// uint32 if every position and offset is below 2^31, and otherwise uint64.

namespace wick::gpu {

/// A tensor's address, or the value of a number that comes from the host.
union Word {
  void* address;
  double number;
};

/// How a tensor's elements lie along a row. Its strides never change, so this is part of a kernel's source.
enum class Along { Contiguous, Broadcast, Strided };

/// One pack of each tensor.
template <class Index, int kTensors, int kPackWidth>
struct Elements {
  static constexpr int kWidth = kPackWidth;

  template <class T, class Stored, Along kAlong>
  WICK_FORMULA Values<T, kWidth> load(int tensor) const {
    const Stored* first = static_cast<const Stored*>(words[tensor].address) + offsets[tensor];
    if (is_vector<kAlong>(first)) return Packed<Stored, kWidth>::load(first).template widened<T>();
    return load_strided<T, kWidth>(first, step<kAlong>(tensor), kAlong == Along::Broadcast ? kWidth : count);
  }

  template <class T>
  WICK_FORMULA Values<T, kWidth> number(int tensor) const {
    return Values<T, kWidth>::of([&](int /*lane*/) { return static_cast<T>(words[tensor].number); });
  }

  template <class Stored, Along kAlong, class T>
  WICK_FORMULA void store(int tensor, const Values<T, kWidth>& values) const {
    Stored* first = static_cast<Stored*>(words[tensor].address) + offsets[tensor];
    if (is_vector<kAlong>(first)) return Packed<Stored, kWidth>::narrowed(values).store(first);
    store_strided(first, step<kAlong>(tensor), count, values);
  }

  /// Each pack's address is tested: a kernel runs again with other addresses, and a row can start anywhere.
  template <Along kAlong, class Stored>
  WICK_FORMULA bool is_vector(const Stored* first) const {
    return kAlong == Along::Contiguous && kWidth > 1 && count == kWidth && Packed<Stored, kWidth>::is_aligned(first);
  }

  template <Along kAlong>
  WICK_FORMULA Index step(int tensor) const {
    return kAlong == Along::Strided ? static_cast<Index>(steps[tensor]) : kAlong == Along::Contiguous ? 1 : 0;
  }

  const Word* words;
  Index offsets[kTensors]{};
  const int64_t* steps = nullptr;
  int count = 1;
};

/// Loops over the tensors, the innermost first, whose positions are packs of `kWidth`.
template <int kTensors, int kLoops, int kWidth>
struct Loops {
  /// Moves the elements to a pack, and returns the number of the pack's first position.
  template <class Index, int kPackWidth>
  WICK_FORMULA Index advance(Index pack, Elements<Index, kTensors, kPackWidth>& elements) const {
    const auto step = [&](int loop, Index index) {
#pragma unroll
      for (int i = 0; i < kTensors; ++i) elements.offsets[i] += index * static_cast<Index>(strides[loop][i]);
    };
    const auto length = static_cast<Index>(row_length);
    const Index column = (kLoops > 1 ? sizes[0].divmod(pack) : pack) * kWidth;
    const Index row = kLoops > 1 ? pack : 0;
    step(0, column);
#pragma unroll
    for (int loop = 1; loop < kLoops; ++loop) step(loop, loop + 1 < kLoops ? sizes[loop].divmod(pack) : pack);
    if constexpr (kWidth > 1) {
      elements.steps = strides[0];
      elements.count = length - column < kWidth ? static_cast<int>(length - column) : kWidth;
    }
    return (row * length) + column;
  }

  int64_t packs;
  int64_t row_length;
  /// The first counts the packs of a row.
  IndexDivisor sizes[kLoops];
  int64_t strides[kLoops][kTensors];
};

/// Rounds the value as storing it in a tensor of `Stored` and loading it again would.
template <class Stored, class T>
WICK_FORMULA Number<T> rounded(Number<T> value) {
  return widen_element<T>(narrow_element<Stored>(value.value));
}

template <class Index, class Body>
WICK_FORMULA void stride_over(Index count, const Body& body) {
  const Index threads = Index{gridDim.x} * blockDim.x;
#pragma unroll 1
  for (Index i = (Index{blockIdx.x} * blockDim.x) + threadIdx.x; i < count; i += threads) body(i);
}

// The arguments of the two kinds of generated kernel. fuser.cpp writes their members in this order, as 8-byte words.

template <class Index, int kTensors, int kWidth, int kLoops>
struct Map {
  template <class Program>
  WICK_FORMULA void run(const Program& program) const {
    stride_over(static_cast<Index>(loops.packs), [&](Index pack) {
      Elements<Index, kTensors, kWidth> elements{words};
      loops.advance(pack, elements);
      program(elements);
    });
  }

  Word words[kTensors];
  Loops<kTensors, kLoops, kWidth> loops;
};

/// Each thread adds up every `chunks`-th term, and a plain sum then adds those partial sums. Packs and neighbouring
/// threads run along the terms of one output or along the outputs, whichever lie side by side in memory.
template <class Index, int kTensors, int kWidth, int kKept, int kReduced, class T, bool kChunksAreInner>
struct Reduce {
  template <class Program>
  WICK_FORMULA void run(const Program& program) const {
    stride_over(static_cast<Index>(kept.packs * chunks), [&](Index position) {
      Index slow = position;
      const Index fast = inner.divmod(slow);
      const Index chunk = kChunksAreInner ? fast : slow;
      Elements<Index, kTensors, kWidth> first{words};
      const Index output = kept.advance(kChunksAreInner ? slow : fast, first);
      Values<T, kChunksAreInner ? 1 : kWidth> sums{};
#pragma unroll 1
      for (Index pack = chunk; pack < static_cast<Index>(reduced.packs); pack += static_cast<Index>(chunks)) {
        auto elements = first;
        reduced.advance(pack, elements);
        const Values<T, kWidth> terms = program(elements);
#pragma unroll
        for (int lane = 0; lane < kWidth; ++lane) {
          if (lane < elements.count) sums[kChunksAreInner ? 0 : lane] += terms[lane];
        }
      }
      const Index offset = kChunksAreInner ? position : (chunk * static_cast<Index>(outputs)) + output;
      store_strided(partial_sums + offset, 1, first.count, sums);
    });
  }

  Word words[kTensors];
  Loops<kTensors, kKept, kChunksAreInner ? 1 : kWidth> kept;
  Loops<kTensors, kReduced, kChunksAreInner ? kWidth : 1> reduced;
  /// The chunks if they are inner, and otherwise the packs of outputs.
  IndexDivisor inner;
  int64_t chunks;
  int64_t outputs;
  T* partial_sums;
};

}  // namespace wick::gpu
