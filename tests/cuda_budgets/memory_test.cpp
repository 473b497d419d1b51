// The memory of training with CUDA graphs, and with lengths that vary.

#include "bench/gpu/models.h"
#include "tests/cuda_budgets/counts.h"

#include <gtest/gtest.h>
#include <wick/wick.h>

#include <algorithm>
#include <functional>
#include <iostream>
#include <random>

namespace wick::test {
namespace {

constexpr double kMemoryBudget = 1.3;

double ratio_of(size_t bytes, size_t baseline) { return static_cast<double>(bytes) / static_cast<double>(baseline); }

/// A model that is trained with AdamW in bfloat16 autocast.
struct Workload {
  std::shared_ptr<nn::Module> model;
  std::function<Tensor(const Tensor&)> forward;
  std::function<Tensor(int64_t length)> input;
  std::function<Tensor(const Tensor& output, const Tensor& input)> loss;
};

Workload gpt2_workload(double dropout) {
  bench::Gpt2 model(bench::Gpt2Config{.dropout = dropout});
  model->to(kCUDA);
  return {model.ptr(), [=](const Tensor& tokens) mutable { return model(tokens); },
          [=](int64_t length) { return zeros({8, length}, dtype(kLong).device(kCUDA)); }, bench::next_token_loss};
}

Workload encoder_workload(double dropout) {
  constexpr int64_t kWidth = 512;
  nn::TransformerEncoder model(
      nn::TransformerEncoderOptions(nn::TransformerEncoderLayerOptions(kWidth, 8).dropout(dropout), 6));
  model->to(kCUDA);
  return {model.ptr(), [=](const Tensor& x) mutable { return model(x); },
          [=](int64_t length) { return zeros({length, 32, kWidth}, kCUDA); },
          [](const Tensor& output, const Tensor& input) { return mse_loss(output, input); }};
}

Workload resnet_workload() {
  nn::Sequential model = bench::make_resnet50();
  model->to(kCUDA);
  return {model.ptr(), [=](const Tensor& x) mutable { return model->forward(x); },
          [=](int64_t length) { return zeros({64, 3, length, length}, kCUDA); },
          [](const Tensor& output, const Tensor& /*input*/) { return output.logsumexp(1).mean(); }};
}

struct TrainingCosts {
  cuda::MemoryStats memory;
  /// How often the cache was emptied for want of memory.
  int64_t flushes;
  std::vector<Counts> steps;
};

/// A step for each length, from an empty cache.
TrainingCosts train_on(const Workload& workload, const std::vector<int64_t>& lengths) {
  workload.model->zero_grad();
  cuda::empty_cache();
  cuda::reset_peak_memory_stats();
  const int64_t retries = cuda::memory_stats().retries;
  optim::AdamW optimizer(workload.model->parameters());
  const auto step = [&](int64_t length) {
    const Tensor input = workload.input(length);
    optimizer.zero_grad();
    const Tensor loss = [&] {
      const autocast::Scope autocast(kCUDA, kBFloat16);
      return workload.loss(workload.forward(input), input);
    }();
    loss.backward();
    optimizer.step();
  };
  std::vector<Counts> steps(lengths.size());
  for (size_t i = 0; i < steps.size(); ++i) steps[i] = counts_of([&] { step(lengths[i]); });
  return {cuda::memory_stats(), cuda::memory_stats().retries - retries, steps};
}

Workload with_graphs(Workload workload) {
  workload.forward = compile(workload.forward, CompileOptions().mode("reduce-overhead"));
  return workload;
}

Workload with_loss_in_forward(Workload workload) {
  workload.forward = [parts = workload](const Tensor& input) { return parts.loss(parts.forward(input), input); };
  workload.loss = [](const Tensor& output, const Tensor& /*input*/) { return output; };
  return workload;
}

void expect_graphs_within_budget(const Workload& eager, int64_t length) {
  // The third step records the graphs.
  const std::vector<int64_t> lengths(5, length);
  const TrainingCosts without = train_on(eager, {length, length});
  for (const Workload& compiled : {eager, with_loss_in_forward(eager)}) {
    const TrainingCosts with = train_on(with_graphs(compiled), lengths);
    const double allocated = ratio_of(with.memory.max_allocated, without.memory.max_allocated);
    const double reserved = ratio_of(with.memory.max_reserved, without.memory.max_reserved);
    std::cout << "with graphs over without: allocated " << allocated << ", reserved " << reserved << '\n';
    EXPECT_LE(allocated, kMemoryBudget);
    EXPECT_LE(reserved, kMemoryBudget);
    EXPECT_LT(with.steps.back().launches, without.steps.back().launches);
    EXPECT_EQ(with.steps.back().device_mallocs, 0);
  }
}

void expect_varying_lengths_within_budget(const Workload& workload, int64_t longest) {
  constexpr int64_t kSteps = 24;
  std::vector<int64_t> growing(kSteps);
  for (int64_t i = 0; i < kSteps; ++i) growing[i] = (longest / 2) + (longest / 2 * (i + 1) / kSteps);
  std::vector<int64_t> shuffled = growing;
  std::ranges::shuffle(shuffled, std::mt19937(1));
  for (std::vector<int64_t> lengths : {growing, shuffled}) {
    // In the steady state, a length that is new but no longer than the others needs no more memory.
    lengths.push_back((longest * 3 / 4) + 1);
    const TrainingCosts costs = train_on(workload, lengths);
    const double reserved = ratio_of(costs.memory.max_reserved, costs.memory.max_allocated);
    std::cout << "reserved over allocated: " << reserved << '\n';
    EXPECT_LE(reserved, kMemoryBudget);
    EXPECT_EQ(costs.flushes, 0);
    EXPECT_EQ(costs.steps.back().device_mallocs, 0);
  }
}

TEST(MemoryBudget, Gpt2) {
  const Workload workload = gpt2_workload(/*dropout=*/0);
  expect_graphs_within_budget(workload, 1024);
  expect_varying_lengths_within_budget(workload, 1024);
}

TEST(MemoryBudget, Gpt2WithDropout) { expect_graphs_within_budget(gpt2_workload(/*dropout=*/0.1), 1024); }

TEST(MemoryBudget, TransformerEncoder) {
  expect_graphs_within_budget(encoder_workload(/*dropout=*/0), 512);
  const Workload workload = encoder_workload(/*dropout=*/0.1);
  expect_graphs_within_budget(workload, 512);
  expect_varying_lengths_within_budget(workload, 512);
}

TEST(MemoryBudget, ResNet50) { expect_graphs_within_budget(resnet_workload(), 224); }

}  // namespace
}  // namespace wick::test
