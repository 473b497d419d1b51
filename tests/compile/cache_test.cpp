// Tests which cached graph a call uses, and what happens when none fits.

#include "tests/compile/models.h"
#include "tests/support/mirror_device.h"

namespace wick::test {
namespace {

TEST(Cache, HasAGraphForEachKindOfArgument) {
  const auto function = [](const Tensor& x) { return (x * 2).sum(0); };
  const auto fast = compile(function);
  fast(noise({4, 3}));
  for (const Tensor& x :
       Tensors{noise({2, 3}), noise({3, 2}).t(), noise({3, 2}, 0, kDouble).t(),
               noise({3, 2}, 0, kDouble).t().requires_grad_(), noise({3, 2}, 0, kDouble).to(mirror_device()).t()}) {
    EXPECT_TRUE(matches(replayed(fast, x), function(x), 1e-6));
  }
  EXPECT_TRUE(mentions(fast.explain(), {"rebuilt: ", "kernel 0, mul(float32[2, 3] contiguous"}));
  fast(noise({4, 3}));
  EXPECT_EQ(fast.stats().compilations, 6);
}

TEST(Cache, FollowsGradModeAndEachModulesMode) {
  nn::Sequential model = make_cnn();
  const auto fast = compile([&](const Tensor& x) { return model->forward(x); });
  const Tensor x = noise({2, 3, 8, 8});
  EXPECT_TRUE(replayed(fast, x).requires_grad());
  const NoGradGuard no_grad;
  EXPECT_FALSE(replayed(fast, x).requires_grad());
  model[6]->eval();
  EXPECT_TRUE(matches(replayed(fast, x), model->forward(x), 1e-5));
  model->eval();
  const Tensor evaluated = replayed(fast, x);
  EXPECT_TRUE(matches(evaluated, model->forward(x), 1e-5));

  // A replay in training moves the statistics that the other graph has folded.
  model->train();
  fast(x * 3);
  model->eval();
  EXPECT_TRUE(matches(fast(x), model->forward(x), 1e-5));
  EXPECT_FALSE(matches(fast(x), evaluated, 1e-5));
  EXPECT_EQ(fast.stats().compilations, 4);
}

TEST(Cache, ServesOtherWeightsOfTheSameSizesAndKeepsNoneAlive) {
  const NoGradGuard no_grad;
  nn::Linear layer(64, 512);
  const auto fast = compile([&](const Tensor& x) { return layer(x).relu(); });
  const Tensor x = noise({16, 64});
  replayed(fast, x);
  const Storage old = layer->weight.storage();
  layer = nn::Linear(64, 512);
  EXPECT_EQ(old.use_count(), 1);
  EXPECT_TRUE(matches(fast(x), layer(x).relu(), 1e-5));
  EXPECT_EQ(fast.stats().compilations, 1);
  EXPECT_EQ(fast.stats().packings, 2);
}

TEST(Cache, NeverServesAStaleWeight) {
  Residual model(16, 1);
  model->eval();
  const auto fast = compile(model);
  const Tensor x = noise({1, 16, 9, 9});
  const Tensor& weight = model->first->weight;
  optim::Adam optimizer(model->parameters(), 0.1);
  const std::vector<std::function<void()>> writes{[&] { weight.mul_(2); },
                                                  [&] { weight[3].zero_(); },
                                                  [&] { weight.data().add_(0.1); },
                                                  [&] { model->second_norm->running_var[2].fill_(0.01); },
                                                  [&] { fast.load_state_dict(Residual(16, 2)->state_dict()); },
                                                  [&] {
                                                    weight.mutable_grad() = ones_like(weight);
                                                    optimizer.step();
                                                  }};
  const NoGradGuard no_grad;
  Tensor before = replayed(fast, x);
  for (const auto& write : writes) {
    write();
    const Tensor after = fast(x);
    EXPECT_TRUE(matches(after, model(x), 1e-3));
    EXPECT_FALSE(matches(after, std::exchange(before, after), 1e-3));
  }
  const int64_t packings = fast.stats().packings;
  model(x);
  weight.sum().item();
  std::stringstream file;
  save(model, file);
  Residual loaded(16, 3);
  load(loaded, file);
  fast(x);
  EXPECT_EQ(fast.stats().packings, packings);
  EXPECT_EQ(fast.stats().compilations, 1);

  // Saving and loading hand no pointer to the program, so weights that have been through them are still packed.
  loaded->eval();
  const auto reloaded = compile(loaded);
  // With channels last, every instruction set packs both weights.
  replayed(reloaded, x.contiguous(MemoryFormat::ChannelsLast));
  EXPECT_EQ(reloaded.stats().packings, 2);
}

TEST(Cache, StopsPackingAWeightThatChangesAtEachCall) {
  const NoGradGuard no_grad;
  nn::Linear layer(16, 32);
  const auto fast = compile(layer);
  const Tensor x = noise({16, 16});
  for (int call = 0; call < 40; ++call) {
    layer->weight.add_(0.01);
    ASSERT_TRUE(matches(fast(x), layer(x), 1e-5));
  }
  EXPECT_EQ(fast.stats().compilations, 2);
  EXPECT_LT(fast.stats().packings, 10);
}

TEST(Cache, MakesAnInputOfANumberThatChanges) {
  for (const ScalarType dtype : {kFloat, kBFloat16, kDouble}) {
    double bound = 0;
    const auto function = [&bound](const Tensor& x) { return where(x > bound, x / (bound + 2), bound).exp(); };
    const auto fast = compile(function);
    const Tensor x = noise({700}, 0, dtype);
    for (int call = 0; call < 20; ++call) {
      bound = call / 30.0;
      ASSERT_TRUE(matches(fast(x), function(x))) << dtype << ' ' << call;
    }
    EXPECT_EQ(fast.stats().compilations, 2) << fast.explain();
    EXPECT_EQ(fast.stats().replays, 18);
  }
}

TEST(Cache, ServesAnyOffsetWithOneGraph) {
  const Tensor table = arange(40, kFloat).view({20, 2});
  const Tensor log = zeros({20, 2});
  int64_t position = 0;
  const auto fast = compile([&](const Tensor& x) {
    ++position;
    log[position].copy_((x * table[position]) + table[position - 1].square());
  });
  for (int call = 1; call < 20; ++call) fast(make({1, 2}));
  EXPECT_TRUE(matches(log.slice(0, 1), (make({1, 2}) * table.slice(0, 1)) + table.slice(0, 0, -1).square()));
  EXPECT_LE(fast.stats().compilations, 2);
  EXPECT_EQ(fast.stats().fallbacks, 0);
}

TEST(Cache, TellsApartTensorsThatShareMemoryFromThoseThatDoNot) {
  const auto fast = compile([](const Tensor& a, const Tensor& b) {
    const Tensor before = b * 2;
    a.add_(1);
    return before + (b * 2);
  });
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(holds(fast(make({1}), make({1})), {4}));
    const Tensor both = make({1, 1});
    EXPECT_TRUE(holds(fast(both.slice(0, 0, 1), both.slice(0, 1, 2)), {4}));
    EXPECT_TRUE(holds(fast(both.slice(0, 1, 2), both.slice(0, 1, 2)), {6}));
  }
  EXPECT_EQ(fast.stats().compilations, 3);
}

TEST(Cache, FollowsAnArgumentThatIsAddressedByItsStorageOrInAnotherDtype) {
  const auto fast = compile([](const Tensor& x) { return x.as_strided({1}, {1}, 0) + x; });
  const Tensor all = make({1, 20, 300});
  EXPECT_TRUE(holds(replayed(fast, all.slice(0, 1, 2)), {21}));
  EXPECT_TRUE(holds(replayed(fast, all.slice(0, 2, 3)), {301}));

  const auto mixed = [](const Tensor& bytes) { return bytes[3].neg() + bytes.slice(0, 4, 8).view(kInt); };
  const auto fast_mixed = compile(mixed);
  for (const int64_t first : {0, 4, 0, 4}) {
    const Tensor bytes = arange(12, kByte).slice(0, first);
    EXPECT_TRUE(matches(fast_mixed(bytes), mixed(bytes)));
  }
}

TEST(Cache, FollowsTheDefaultDtype) {
  const auto fast = compile([] { return ones({1}); });
  EXPECT_EQ(replayed(fast).scalar_type(), kFloat);
  set_default_dtype(kDouble);
  EXPECT_EQ(replayed(fast).scalar_type(), kDouble);
  set_default_dtype(kFloat);
}

TEST(Cache, KeepsTheGraphsThatWereUsedLast) {
  const auto fast = compile([](const Tensor& x) { return x + 1; }, CompileOptions().cache_size(2));
  for (const size_t rank : {1, 2, 1, 3, 1}) fast(zeros(Ints(rank, 2)));
  EXPECT_EQ(fast.stats().compilations, 3);
  EXPECT_EQ(count_of(fast.explain(), "graph for"), 2);
  fast(zeros({2, 2}));
  EXPECT_EQ(fast.stats().compilations, 4);
}

TEST(Cache, KeepsAllTheGraphsOfOneCall) {
  const auto fast = compile(
      [](Tensor x) {
        while (x.sum().item<float>() < 40) x = cat({x, x});
        return x;
      },
      CompileOptions().cache_size(1));
  EXPECT_EQ(replayed(fast, ones({1})).numel(), 64);
  EXPECT_GT(fast.stats().compilations, 4);
}

TEST(Cache, LeavesCallsThatKeepMissingToEagerModeButNotThoseThatHit) {
  // The bits of the argument's size choose the operators, so no two sizes share a graph.
  const auto function = [](Tensor x) {
    for (int64_t bits = x.numel() % 512, left = 9; left > 0; --left, bits /= 2) x = bits % 2 == 0 ? x * 2 : x + 1;
    return x;
  };
  const auto fast = compile(function);
  const Tensor usual = ones({512 * 100});
  fast(usual);
  for (int64_t size = 1; size <= 300; ++size) ASSERT_TRUE(matches(fast(ones({size})), function(ones({size}))));
  EXPECT_EQ(fast.stats().compilations, 32);
  EXPECT_EQ(fast.stats().fallbacks, 300 - 31);
  EXPECT_TRUE(matches(replayed(fast, usual), function(usual)));

  // A trace that keeps recurring is compiled eventually.
  const Tensor later = ones({(512 * 100) + 400});
  for (int call = 0; call < 300; ++call) fast(later);
  EXPECT_TRUE(matches(replayed(fast, later), function(later)));
}

TEST(Cache, LeavesTinyKernelsThatGainNothingToEagerModeOnceTheirReplaysHaveCostEnough) {
  const auto fast = compile([](Tensor x) {
    for (int i = 0; i < 500; ++i) x = x.cumsum(0);
    return x;
  });
  for (int call = 0; call < 300; ++call) ASSERT_TRUE(holds(fast(make({1, 0})), {1, 500}));
  EXPECT_GT(fast.stats().replays, 0);
  EXPECT_GT(fast.stats().fallbacks, 100);
}

}  // namespace
}  // namespace wick::test
