#pragma once

#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include <functional>
#include <string>
#include <vector>

// The benchmark cases, named FAMILY/CASE. This folder compiles unchanged against Wick and against LibTorch.

namespace bench {

namespace F = torch::nn::functional;
using benchmark::State;
using torch::MemoryFormat;
using torch::Tensor;
using Sizes = std::vector<int64_t>;

void add_model_cases();
void add_tiny_cases();
void add_memory_cases();
void add_matmul_cases();
void add_convolution_cases();
void add_growth_cases();
void add_compiled_cases();
void add_function_cases();

torch::nn::TransformerEncoder make_encoder(int64_t width = 384);

/// The process's own peak, so it holds for a case that runs alone.
void report_peak_memory(State& state);

inline void add_case(const std::string& name, const std::function<void(State&)>& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime();
}

/// Times `work`, with the release of its result.
template <class Work>
void measure(State& state, const Work& work) {
  // The first call starts threads and fills caches.
  work();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(work());
}

/// States what one call must do, in a unit whose rate bench/limits.cpp measures: "flop", "flop64" or "bytes".
inline void count(State& state, const std::string& unit, int64_t amount) {
  state.counters[unit] = static_cast<double>(amount);
}

/// The gradients of `output` with respect to `inputs`, given the gradient of `output`.
inline std::vector<Tensor> gradients(const Tensor& output, const std::vector<Tensor>& inputs, const Tensor& grad) {
  return torch::autograd::grad({output}, inputs, {grad});
}

}  // namespace bench
