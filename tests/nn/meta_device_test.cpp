// Building a model on the meta device, and giving it its weights.

#include <wick/cpu.h>
#include <wick/data.h>
#include <wick/io.h>
#include <wick/nn.h>
#include <wick/ops.h>
#include <wick/serialize.h>

#include "tests/support/assertions.h"
#include "tests/support/scratch_folder.h"

#include <thread>

namespace wick::test {
namespace {

/// Its head is tied to its embedding.
struct SharedHead : nn::Module {
  explicit SharedHead(int64_t words = 10, int64_t width = 4)
      : embedding(register_module("embedding", nn::Embedding(words, width))),
        norm(register_module("norm", nn::BatchNorm1d(width))),
        head(register_module("head", nn::Linear(nn::LinearOptions(width, words).bias(false)))) {
    head->weight.set_data(embedding->weight);
    norm->bias.requires_grad_(false);
  }

  Tensor forward(const Tensor& words) { return head(norm(embedding(words))); }

  nn::Embedding embedding;
  nn::BatchNorm1d norm;
  nn::Linear head;
};

template <class Model, class... Args>
Model on_meta(const Args&... arguments) {
  const DefaultDeviceGuard guard(kMeta);
  return Model(arguments...);
}

TEST(DefaultDevice, AppliesToFactoriesThatNameNoDeviceOnItsThreadAndInItsScope) {
  const Tensor real = ones({2});
  {
    const DefaultDeviceGuard guard(kMeta);
    for (const Tensor& made : {empty({2}), zeros({2}), full({2}, 3), eye(2), arange(2), linspace(0, 1, 2), rand({2}),
                               randn({2}), randint(5, {2}), randperm(2), tensor({1, 2}), hann_window(2)}) {
      EXPECT_TRUE(made.is_meta());
    }
    float element = 1;
    for (const Tensor& made : {zeros({2}, kCPU), ones_like(real), real.new_zeros({2}), real * 2,
                               from_blob(&element, {1}), randperm(2, kCPU), tensor({1, 2}, kCPU)}) {
      EXPECT_TRUE(made.is_cpu());
    }
    EXPECT_EQ(data::samplers::RandomSampler(5).next(5)->size(), 5);
    std::thread([] { EXPECT_TRUE(empty({2}).is_cpu()); }).join();
    {
      const DefaultDeviceGuard inner(kCPU);
      EXPECT_TRUE(empty({2}).is_cpu());
    }
    EXPECT_TRUE(get_default_device().is_meta());
  }
  EXPECT_TRUE(empty({2}).is_cpu());
}

TEST(MetaModel, TakesNoMemoryAndDrawsNoNumbersHoweverLarge) {
  const Tensor state = default_generator().get_state();
  const size_t memory = cpu::memory_allocated();
  const DefaultDeviceGuard guard(kMeta);
  // Each of these would take terabytes.
  constexpr int64_t kWide = 1 << 20;
  const SharedHead tied(kWide, kWide);
  const nn::Conv2d convolution(kWide, kWide, 3);
  const nn::LSTM lstm(kWide, kWide);
  const nn::Embedding padded(nn::EmbeddingOptions(kWide, kWide).padding_idx(0));
  const nn::Transformer transformer(nn::TransformerOptions(kWide, 8, 2, 2));
  const Tensor weight = tied.head->weight;
  for (const Tensor& each :
       {nn::init::orthogonal_(weight.narrow(1, 0, 1024)), nn::init::trunc_normal_(weight), nn::init::eye_(weight),
        nn::init::sparse_(weight, 0.5), nn::init::dirac_(convolution->weight),
        nn::init::kaiming_normal_(lstm->parameters()[0]), transformer->parameters().back()}) {
    EXPECT_TRUE(each.is_meta());
  }
  EXPECT_EQ(cpu::memory_allocated(), memory);
  EXPECT_TRUE(matches(default_generator().get_state(), state));
}

TEST(MetaModel, TakesTheWeightsOfAFileThatHasEitherOfTwoTiedNames) {
  const ScratchFolder folder;
  SharedHead original;
  original.eval();
  const Tensor words = make({1, 5, 9}, kLong);
  for (const char* absent : {"head.weight", "embedding.weight", "norm.num_batches_tracked"}) {
    StateDict saved = original.state_dict();
    saved.erase(absent);
    io::save(saved, folder / "weights");
    for (const auto read : {io::load, io::map}) {
      // The guard does not affect reading.
      optional<DefaultDeviceGuard> guard(std::in_place, kMeta);
      SharedHead model;
      model.load_state_dict(read(folder / "weights", ""), /*strict=*/true, /*assign=*/true);
      guard.reset();
      model.eval();
      EXPECT_TRUE(model.head->weight.is_alias_of(model.embedding->weight));
      EXPECT_TRUE(model.head->weight.requires_grad() && !model.norm->bias.requires_grad());
      EXPECT_TRUE(matches(model.forward(words), original.forward(words)));
      model.train();
      model.forward(words).square().sum().backward();
      EXPECT_TRUE(model.norm->weight.grad().is_cpu());
      EXPECT_TRUE(holds(model.norm->num_batches_tracked, {1}));
    }
  }
}

TEST(MetaModel, LoadsInTheMemoryOfItsWeights) {
  const ScratchFolder folder;
  constexpr int64_t kWords = 4096;
  constexpr int64_t kWidth = 256;
  StateDict saved = SharedHead(kWords, kWidth).state_dict();
  saved.erase("head.weight");
  io::save(saved, folder / "weights");
  // The cache still holds whatever was freed, so this bounds the peak.
  const auto peak_of = [&](const auto read) {
    cpu::empty_cache();
    const size_t before = cpu::memory_allocated();
    on_meta<SharedHead>(kWords, kWidth).load_state_dict(read(folder / "weights", ""), /*strict=*/true, /*assign=*/true);
    return cpu::memory_allocated() + cpu::memory_cached() - before;
  };
  EXPECT_LE(peak_of(io::load), kWords * kWidth * sizeof(float) * 11 / 10);
  EXPECT_EQ(peak_of(io::map), 0);
}

TEST(MetaModel, RefusesToLoseWeightsOrToLeaveABufferEmpty) {
  const SharedHead original;
  auto model = on_meta<SharedHead>();
  EXPECT_TRUE(throws([&] { model.load_state_dict(original.state_dict()); },
                     {"load_state_dict", "'embedding.weight'", "assign = true", "to_empty"}));
  std::stringstream file;
  save(original, file);
  EXPECT_TRUE(throws([&] { load(model, file); }, {"load", "meta device", "to_empty"}));

  const Tensor table = model.register_buffer("table", ones({3}, kMeta), /*persistent=*/false);
  EXPECT_TRUE(throws([&] { model.load_state_dict(original.state_dict(), /*strict=*/true, /*assign=*/true); },
                     {"load_state_dict", "table", "left on the meta device", "kCPU"}));
  EXPECT_TRUE(model.head->weight.is_meta());
  model.load_state_dict(original.state_dict(), /*strict=*/false, /*assign=*/true);
  EXPECT_TRUE(throws([&] { return ones({3}) + table; }, {"add", "on meta", "no elements"}));
  table.set_data(ones({3}));
  EXPECT_TRUE(holds(model.named_buffers()["table"], {1, 1, 1}));
}

TEST(MetaModel, GetsMemoryFromToEmpty) {
  SharedHead original;
  auto model = on_meta<SharedHead>();
  model.to_empty(kCPU, /*recurse=*/false);
  EXPECT_TRUE(model.head->weight.is_meta());
  model.to_empty(kCPU);
  EXPECT_TRUE(model.head->weight.is_alias_of(model.embedding->weight) && model.head->weight.requires_grad());
  model.load_state_dict(original.state_dict());
  const Tensor words = make({1, 5, 9}, kLong);
  EXPECT_TRUE(matches(model.forward(words), original.forward(words)));
}

}  // namespace
}  // namespace wick::test
