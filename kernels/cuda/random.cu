#include "kernels/common/random.h"

#include <wick/dispatch/op.h>
#include <wick/ops/random.h>

#include "kernels/cuda/device/map.cuh"
#include "kernels/cuda/kernels.h"

#include <cmath>
#include <numbers>

namespace wick::gpu {
namespace {

/// A distribution turns the words of a pack into the element of one lane.
template <class Word, class Distribution>
struct Draw {
  __device__ auto operator()(int64_t first) const {
    constexpr int kPerCounter = RandomWords<Word>::kPerCounter;
    Lanes<Word> words;
#pragma unroll
    for (int lane = 0; lane < kLanes; lane += kPerCounter) bits.draw((first + lane) / kPerCounter, &words[lane]);
    return [this, words](int lane) { return distribution(words, lane); };
  }

  RandomWords<Word> bits;
  Distribution distribution;
};

template <class Out, class Word, class Distribution>
void draw(const Tensor& out, const Generator& generator, const Distribution& distribution) {
  generate<Out>(out, Draw<Word, Distribution>{{generator, out.numel()}, distribution});
}

template <class Element, class T = Widened<Element>>
struct Uniform {
  __device__ T operator()(const Lanes<WordFor<T>>& words, int lane) const {
    return uniform_element<Element>(words[lane], from, to);
  }

  T from;
  T to;
};

/// Box and Muller's transform: each pair of words gives a pair of elements.
template <class T>
struct Normal {
  __device__ T operator()(const Lanes<WordFor<T>>& words, int lane) const {
    const T radius = deviation * std::sqrt(-2 * std::log(1 - unit_interval<T>(words[lane & ~1])));
    const T angle = 2 * std::numbers::pi_v<T> * unit_interval<T>(words[lane | 1]);
    return std::fma(radius, lane % 2 == 0 ? std::cos(angle) : std::sin(angle), mean);
  }

  T mean;
  T deviation;
};

struct UniformInteger {
  __device__ int64_t operator()(const Lanes<uint64_t>& words, int lane) const {
    return integer_between(words[lane], low, high);
  }

  int64_t low;
  int64_t high;
};

struct Bernoulli {
  __device__ bool operator()(const Lanes<uint32_t>& words, int lane) const { return chance(words[lane]); }

  BernoulliThreshold chance;
};

void uniform_kernel(const Tensor& out, IntArrayRef /*sizes*/, ScalarType dtype, Device /*device*/, double from,
                    double to, const Generator& generator) {
  visit_floating(dtype, [&]<class Element> {
    using T = Widened<Element>;
    draw<StorageTypes<T, Element>, WordFor<T>>(out, generator,
                                               Uniform<Element>{static_cast<T>(from), static_cast<T>(to)});
  });
}

void normal_kernel(const Tensor& out, IntArrayRef /*sizes*/, ScalarType dtype, Device /*device*/, double mean,
                   double deviation, const Generator& generator) {
  visit_widened(dtype, [&]<class T> {
    draw<Reals<T>, WordFor<T>>(out, generator, Normal<T>{static_cast<T>(mean), static_cast<T>(deviation)});
  });
}

void randint_kernel(const Tensor& out, IntArrayRef /*sizes*/, ScalarType /*dtype*/, Device /*device*/, int64_t low,
                    int64_t high, const Generator& generator) {
  draw<AnyDtype<int64_t>, uint64_t>(out, generator, UniformInteger{low, high});
}

void bernoulli_kernel(const Tensor& out, IntArrayRef /*sizes*/, Device /*device*/, double p,
                      const Generator& generator) {
  draw<Only<bool>, uint32_t>(out, generator, Bernoulli{BernoulliThreshold(p)});
}

}  // namespace

void register_random_kernels() {
  set_kernel<uniform_kernel>(ops::uniform);
  set_kernel<normal_kernel>(ops::normal);
  set_kernel<randint_kernel>(ops::randint);
  set_kernel<bernoulli_kernel>(ops::bernoulli);
}

}  // namespace wick::gpu
