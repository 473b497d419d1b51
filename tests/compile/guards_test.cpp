// What makes a graph be rebuilt, and what makes a call run eagerly.

#include "tests/compile/models.h"
#include "tests/support/mirror_device.h"

namespace wick::test {
namespace {

TEST(Guards, RebuildForEachChangeOfAnArgument) {
  const auto function = [](const Tensor& x) { return (x * 2).sum(0); };
  const auto fast = compile(function);
  const std::vector<std::pair<Tensor, const char*>> changes{
      {noise({2, 3}), "other sizes"},
      {noise({3, 2}).t(), "other strides"},
      {noise({3, 2}, 0, kDouble).t(), "another dtype"},
      {noise({3, 2}, 0, kDouble).t().requires_grad_(), "requires_grad"},
      {noise({3, 2}, 0, kDouble).to(mirror_device()).t(), "another device"}};
  fast(noise({4, 3}));
  for (const auto& [x, reason] : changes) {
    EXPECT_TRUE(matches(replayed(fast, x), function(x), 1e-6));
    EXPECT_TRUE(mentions(fast.explain(), {"rebuilt: tensor argument 0", reason}));
  }
  fast(noise({4, 3}));
  EXPECT_EQ(fast.stats().compilations, 6);
}

TEST(Guards, FollowGradModeAndEachModulesMode) {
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
  EXPECT_TRUE(mentions(fast.explain(), {"grad mode has changed", "between train and eval"}));

  // A replay in training moves the statistics that the other graph has folded.
  model->train();
  fast(x * 3);
  model->eval();
  EXPECT_TRUE(matches(fast(x), model->forward(x), 1e-5));
  EXPECT_FALSE(matches(fast(x), evaluated, 1e-5));
  EXPECT_EQ(fast.stats().compilations, 4);
}

TEST(Guards, FollowTheIdentityOfParametersAndModules) {
  nn::Sequential model = make_mlp();
  const Tensors held_by_an_optimizer = model->parameters();
  nn::LinearImpl& first = model->at<nn::LinearImpl>(0);
  const auto fast = compile([&](const Tensor& x) { return model->forward(x); });
  const std::vector<std::function<void()>> changes{[] {},
                                                   [&] { first.weight.set_data(noise({20, 6}, 1)); },
                                                   [&] { first.weight = noise({20, 6}, 2).requires_grad_(); },
                                                   [&] { first.bias.requires_grad_(false); },
                                                   [&] { model->replace_module("2", nn::Linear(20, 3)); },
                                                   [&] { model->push_back(nn::Sigmoid()); }};
  int64_t compilations = 0;
  for (const auto& change : changes) {
    change();
    EXPECT_TRUE(matches(replayed(fast, noise({2, 6})), model->forward(noise({2, 6})), 1e-6));
    EXPECT_EQ(fast.stats().compilations, ++compilations);
  }
}

TEST(Guards, NoticeACapturedTensorThatIsGone) {
  Tensors queue{make({1})};
  const auto fast = compile([&](const Tensor& x) { return x + queue.back(); });
  EXPECT_TRUE(holds(replayed(fast, make({1})), {2}));
  queue.clear();
  queue.push_back(make({5}));
  EXPECT_TRUE(holds(fast(make({1})), {6}));
}

TEST(Guards, NeverServeAStaleWeight) {
  Residual model(16, 1);
  model->eval();
  const auto fast = compile(model);
  const Tensor x = noise({1, 16, 9, 9});
  const Tensor& weight = model->first->weight;
  optim::Adam optimizer(model->parameters(), 0.1);
  const std::vector<std::function<void()>> writes{
      [&] { weight.mul_(2); },
      [&] { weight[3].zero_(); },
      [&] { weight.data().add_(0.1); },
      [&] { weight.data_ptr<float>()[0] = 9; },
      [&] { model->second_norm->running_var.accessor<float, 1>()[2] = 0.01F; },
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
  fast(x);
  EXPECT_EQ(fast.stats().packings, packings);
  EXPECT_EQ(fast.stats().compilations, 1);
}

TEST(Guards, ReadBorrowedMemoryAtEachCall) {
  float scale = 2;
  const Tensor borrowed = from_blob(&scale, {1});
  const auto fast = compile([&](const Tensor& x) { return x * borrowed.square(); });
  EXPECT_TRUE(holds(replayed(fast, make({1})), {4}));
  scale = 3;
  EXPECT_TRUE(holds(fast(make({1})), {9}));
}

TEST(Guards, TellApartTheRolesOfOneTensor) {
  const Tensor kept = make({1});
  const auto fast = compile([&](const Tensor& a, const Tensor& b) { return (a * 100) + (b * 10) + kept; });
  EXPECT_TRUE(holds(fast(kept, kept), {111}));
  EXPECT_TRUE(holds(fast(make({3}), make({2})), {321}));
  EXPECT_EQ(fast.stats().replays, 1);
}

TEST(Guards, RunEagerlyWhenAWriteGoesToSharedMemory) {
  const auto fast = compile([](const Tensor& a, const Tensor& b) {
    const Tensor before = b * 2;
    a.add_(1);
    return before + (b * 2);
  });
  EXPECT_TRUE(holds(replayed(fast, make({1}), make({1})), {4}));
  const Tensor both = make({1});
  EXPECT_TRUE(holds(fast(both, both), {6}));
  EXPECT_EQ(fast.stats().fallbacks, 1);
}

TEST(Guards, PinAnArgumentThatIsAddressedByItsStorage) {
  const auto fast = compile([](const Tensor& x) { return x.as_strided({1}, {1}, 0) + x; });
  const Tensor all = make({1, 20, 300});
  EXPECT_TRUE(holds(replayed(fast, all.slice(0, 1, 2)), {21}));
  EXPECT_TRUE(holds(replayed(fast, all.slice(0, 2, 3)), {301}));
}

TEST(Guards, FollowTheDefaultDtype) {
  const auto fast = compile([] { return ones({1}); });
  EXPECT_EQ(replayed(fast).scalar_type(), kFloat);
  set_default_dtype(kDouble);
  EXPECT_EQ(replayed(fast).scalar_type(), kDouble);
  set_default_dtype(kFloat);
}

TEST(Guards, KeepTheGraphsThatWereUsedLast) {
  const auto fast = compile([](const Tensor& x) { return x + 1; }, CompileOptions().cache_size(2));
  for (const int64_t size : {1, 2, 1, 3, 1}) fast(zeros({size}));
  EXPECT_EQ(fast.stats().compilations, 3);
  EXPECT_EQ(count_of(fast.explain(), "graph for"), 2);
  fast(zeros({2}));
  EXPECT_EQ(fast.stats().compilations, 4);
}

TEST(Fallbacks, NameTheCallAndStayRight) {
  using Function = std::function<Tensor(const Tensor&)>;
  Tensor member;
  float outside = 1;
  nn::Dropout layer;
  const std::vector<std::pair<const char*, Function>> cases{
      {"item", [](const Tensor& x) { return x * x.sum().item(); }},
      {"data_ptr", [](const Tensor& x) { return x * *x.data_ptr<float>(); }},
      {"accessor", [](const Tensor& x) { return x * x.accessor<float, 1>()[1]; }},
      {"printing", [](const Tensor& x) { return x * static_cast<int>(str(x).size()); }},
      {"nonzero", [](const Tensor& x) { return x.index({x > 0}); }},
      {"from_blob", [&](const Tensor& x) { return x + from_blob(&outside, {1}); }},
      {"seeding", [](const Tensor& x) { return manual_seed(1), x + rand({1}); }},
      {"requires_grad_", [](const Tensor& x) { return x.clone().requires_grad_().detach(); }},
      {"keeps a tensor", [&](const Tensor& x) { return (member = x * 2) + 1; }},
      {"keeps a tensor", [&](const Tensor& x) { return member = x * 2; }},
      {"a module's mode", [&](const Tensor& x) { return layer->train(!layer->is_training()), x + 1; }}};
  for (const auto& [call, function] : cases) {
    const auto fast = compile(function);
    for (const Tensor& x : {make({1, -2}), make({30, 4}), make({-5, 6})})
      EXPECT_TRUE(matches(fast(x), function(x))) << call;
    EXPECT_EQ(fast.stats().fallbacks, 3) << call;
    EXPECT_TRUE(mentions(fast.explain(), {"ran eagerly", call}));
    const auto strict = compile(function, CompileOptions().fullgraph(true));
    EXPECT_TRUE(throws([&] { strict(make({1, 2})); }, {"compile", call, "fullgraph"}));
  }
}

TEST(Fallbacks, DoToArgumentsWhatTheFunctionDoes) {
  const Tensor x = make({1, 2});
  compile([](const Tensor& input) { input.unsqueeze_(0); })(x);
  EXPECT_EQ(x.dim(), 2);
  const auto slope = compile([](const Tensor& input) {
    input.requires_grad_().square().sum().backward();
    return input.grad();
  });
  EXPECT_TRUE(holds(slope(x), {2, 4}) && holds(x.grad(), {2, 4}));

  const auto doubled = compile([](const Tensor& input) { input.mul_(2); });
  for (int i = 0; i < 3; ++i) {
    const Tensor y = x * 1;
    doubled(y);
    EXPECT_TRUE(holds(autograd::grad({y.sum()}, {x})[0], {2, 2}));
  }
}

TEST(Fallbacks, EndOnceALazyMemberIsSet) {
  Tensor table;
  const auto fast = compile([&](const Tensor& x) {
    if (!table.defined()) table = arange(2);
    return x + table;
  });
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(holds(fast(make({1, 1})), {1, 2}));
  EXPECT_EQ(fast.stats().replays, 1);
}

}  // namespace
}  // namespace wick::test
