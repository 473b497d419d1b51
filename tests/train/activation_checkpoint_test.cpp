// `wick::checkpoint`. Each test compares it with the same code run plainly.

#include "tests/train/problem.h"

#include <thread>

namespace wick::test {
namespace {

Tensor leaf_of(IntArrayRef sizes, uint64_t seed = 0) { return noise(sizes, seed).to(test_device()).requires_grad_(); }

/// Calls a function through `checkpoint`, or plainly.
struct MaybeCheckpoint {
  template <class Function, class... Args>
  auto operator()(const Function& function, const Args&... arguments) const {
    // A holder can be called only if it is not const, and so it is copied.
    return is_on ? checkpoint(function, arguments...) : Function(function)(arguments...);
  }

  bool is_on;
};

/// Checks that a program gives the same tensors, bit for bit, with and without checkpoints, and draws as many numbers.
void expect_no_difference(const std::function<std::vector<Tensor>(MaybeCheckpoint)>& program, double tolerance = 0) {
  const auto results = [&program](bool is_on) {
    manual_seed(3);
    std::vector<Tensor> tensors = program({is_on});
    tensors.push_back(rand({4}));
    return tensors;
  };
  const std::vector<Tensor> expected = results(false);
  const std::vector<Tensor> actual = results(true);
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) EXPECT_TRUE(matches(actual[i], expected[i], tolerance)) << "tensor " << i;
}

/// A model's gradients, and then its weights and buffers.
std::vector<Tensor> state_of(const nn::Module& model) {
  std::vector<Tensor> tensors;
  for (const Tensor& parameter : model.parameters()) tensors.push_back(parameter.grad());
  tensors.push_back(weights_of(model));
  return tensors;
}

TEST(Checkpoint, TrainsParametersWithDropoutAndBatchNormFromAnInputThatNeedsNoGradient) {
  expect_no_difference([](MaybeCheckpoint run) {
    nn::Sequential model = make_noisy_model();
    // Without momentum, the update depends on the count of batches.
    model->at<nn::BatchNorm1dImpl>(1).options.momentum(nullopt);
    const Tensor x = noise({8, 6}).to(test_device());
    (run(model, x).square().sum() + run(model, x * 2).sum()).backward();
    return state_of(*model);
  });
}

TEST(Checkpoint, TakesEachKindOfCallable) {
  nn::Linear layer(3, 2);
  const Tensor x = noise({4, 3});
  const auto gradient_of = [&layer](const Tensor& y) { return autograd::grad({y.tanh().sum()}, {layer->weight})[0]; };
  const Tensor expected = gradient_of(layer(x));
  for (const Tensor& y : {checkpoint(layer, x), checkpoint(layer.ptr(), x), checkpoint(*layer, x),
                          checkpoint(compile(layer), x), checkpoint(&nn::LinearImpl::forward, layer.get(), x)}) {
    EXPECT_TRUE(matches(gradient_of(y), expected, 1e-6));
  }
  const NoGradGuard no_grad;
  EXPECT_FALSE(checkpoint(layer, x).requires_grad());
}

TEST(Checkpoint, HasSeveralInputsAndOutputsOfAnyKind) {
  expect_no_difference([](MaybeCheckpoint run) {
    const auto function = [](const Tensor& a, TensorList list, const optional<Tensor>& b, const Tensor& absent,
                             IntArrayRef sizes, double factor) {
      const Tensor product = (a * list[0]).sin() * list[1].cos() * (absent.defined() ? 0 : factor);
      return std::tuple(product.view(sizes).exp(), (product * *b).tanh(), product.argmax());
    };
    const std::vector leaves{leaf_of({6}, 1), leaf_of({6}, 2), leaf_of({6}, 3), leaf_of({6}, 4)};
    const auto [first, second, place] = run(function, leaves[0], TensorList({leaves[1] * 2, leaves[2]}),
                                            optional(leaves[3]), Tensor(), IntArrayRef({2, 3}), 0.5);
    // Each output has a backward pass of its own.
    std::vector<Tensor> results = autograd::grad({second.sum()}, leaves, {}, /*retain_graph=*/true);
    first.sum().backward();
    results.insert(results.end(), {leaves[0].grad(), leaves[1].grad(), place});
    return results;
  });
}

TEST(Checkpoint, GivesAttentionTheSameTensorThriceAndTheSameDropout) {
  expect_no_difference([](MaybeCheckpoint run) {
    nn::MultiheadAttention attention(nn::MultiheadAttentionOptions(8, 2).dropout(0.3));
    attention->to(test_device());
    const Tensor x = leaf_of({5, 2, 8});
    const auto fused = [](const Tensor& q) { return scaled_dot_product_attention(q.sin(), q, q, {}, 0.3); };
    run(fused, std::get<0>(run(attention, x, x, x))).square().sum().backward();
    return std::vector{x.grad(), attention->in_proj_weight.grad()};
  });
}

TEST(Checkpoint, RepeatsTheDrawsOfAnyGeneratorWhateverOtherThreadsDraw) {
  expect_no_difference([](MaybeCheckpoint run) {
    const Generator own(5);
    const Tensor x = leaf_of({16});
    const auto noisy = [own](const Tensor& input) {
      const Tensor first = input * randn({16}, own, input.options()) * rand_like(input);
      std::thread([] { rand({64}); }).join();
      return (first * rand_like(input)).sin();
    };
    const Tensor y = run(noisy, x);
    // The other thread draws again in backward, which is a side effect like any other.
    const Tensor state = default_generator().get_state();
    y.sum().backward();
    default_generator().set_state(state);
    return std::vector{x.grad(), own.get_state()};
  });
}

TEST(Checkpoint, RunsAgainUnderTheSameAutocast) {
  expect_no_difference([](MaybeCheckpoint run) {
    nn::Sequential model = make_plain_model();
    Tensor loss;
    {
      const autocast::Scope scope(test_device(), kBFloat16);
      loss = run(model, leaf_of({4, 6})).to(kFloat).sum() + run(model, leaf_of({4, 6}, 1)).to(kFloat).sum();
    }
    loss.backward();
    return state_of(*model);
  });
}

TEST(Checkpoint, CallsEachHookOnce) {
  expect_no_difference([](MaybeCheckpoint run) {
    const auto twice = [](const Tensor& gradient) { return gradient * 2; };
    const Tensor x = leaf_of({4});
    const auto hooking = [twice](const Tensor& input) {
      input.register_hook(twice);
      const Tensor inner = input.sin();
      inner.register_hook(twice);
      return inner.exp();
    };
    run(hooking, x * 3).sum().backward({}, /*retain_graph=*/true);
    const Tensor y = run(hooking, x * 3);
    y.sum().backward({}, /*retain_graph=*/true);
    y.sum().backward();
    return std::vector{x.grad()};
  });
}

TEST(Checkpoint, NestsAndHasSecondDerivatives) {
  expect_no_difference([](MaybeCheckpoint run) {
    nn::Sequential model = make_noisy_model();
    const auto inner = [model](const Tensor& x) mutable { return model(x.sin()).tanh(); };
    const auto outer = [inner, run](const Tensor& x) { return run(inner, dropout(x.exp(), 0.2, true)).sigmoid(); };
    const Tensor x = leaf_of({8, 6});
    const Tensor slope = autograd::grad({run(outer, x).sum()}, {x}, {}, nullopt, /*create_graph=*/true)[0];
    slope.square().sum().backward();
    return std::vector{slope.detach(), x.grad(), weights_of(*model)};
  });
}

TEST(Checkpoint, MayCallGradItself) {
  expect_no_difference([](MaybeCheckpoint run) {
    const auto penalty = [](const Tensor& x) {
      return autograd::grad({x.sin().exp().sum()}, {x}, {}, nullopt, /*create_graph=*/true)[0].square();
    };
    const Tensor x = leaf_of({5});
    run(penalty, x).sum().backward();
    return std::vector{x.grad()};
  });
}

TEST(Checkpoint, FindsWhatTheFunctionWritesAsItWasAtFirst) {
  expect_no_difference([](MaybeCheckpoint run) {
    const Tensor state = ones({2, 4}, test_device());
    const auto writing = [state](const Tensor& input) {
      state[0].mul_(1.5);
      state.add_(0.25);
      return (input.mul_(3) * state.sum(0)).sin();
    };
    const Tensor x = leaf_of({4});
    const Tensor argument = x + 1;
    (run(writing, argument) * run(writing, x * 2) + argument).sum().backward();
    return std::vector{x.grad(), state, argument.detach()};
  });
}

TEST(Checkpoint, WorksWithinACompiledFunction) {
  expect_no_difference(
      [](MaybeCheckpoint run) {
        nn::Sequential model = make_noisy_model();
        const auto fast =
            compile([&](const Tensor& x) { return run(model, x.sin()).tanh() * 2; }, CompileOptions().check(true));
        for (int step = 0; step < 3; ++step) fast(leaf_of({8, 6}, step)).square().sum().backward();
        EXPECT_EQ(fast.stats().replays, 2);
        return state_of(*model);
      },
      1e-5);
}

TEST(Checkpoint, KeepsOnlyTheInputOfEachBlock) {
  constexpr size_t kBlocks = 8;
  constexpr size_t kActivationsInABlock = 10;
  const Tensor x = noise({1 << 16}).requires_grad_();
  const auto block = [](Tensor h) {
    for (size_t i = 0; i < kActivationsInABlock; ++i) h = h.sin();
    return h;
  };
  // The most memory that is in use between two blocks of the backward pass, in activations.
  const auto held_by = [&](const auto& network, bool retains) {
    x.mutable_grad().reset();
    const size_t before = cpu::memory_allocated();
    size_t most = 0;
    const Tensor y = network([&](const Tensor& /*gradient*/) { most = std::max(most, cpu::memory_allocated()); });
    y.sum().backward({}, retains);
    return (most - before) / x.nbytes();
  };
  const auto network = [&](MaybeCheckpoint run) {
    return [&, run](const std::function<void(const Tensor&)>& hook) {
      Tensor h = x;
      for (size_t i = 0; i < kBlocks; ++i) (h = run(block, h)).register_hook(hook);
      return h;
    };
  };
  EXPECT_GE(held_by(network({false}), false), kBlocks * kActivationsInABlock);
  EXPECT_LE(held_by(network({true}), false), kBlocks + 2);
  EXPECT_LE(held_by(network({true}), true), kBlocks + 2);

  const auto fast = compile([&](const Tensor& input) { return checkpoint(block, checkpoint(block, input)); },
                            CompileOptions().check(true));
  for (int call = 0; call < 2; ++call) fast(x);
  const size_t before = cpu::memory_allocated();
  const Tensor y = fast(x);
  EXPECT_LE(cpu::memory_allocated() - before, 2 * x.nbytes());
}

TEST(Checkpoint, ThrowsIfTheFunctionCannotRunAsItDid) {
  const Tensor x = leaf_of({4});
  const Tensor shift = ones({4}, test_device());
  const Tensor shifted = checkpoint([shift](const Tensor& input) { return (input + shift).sin(); }, x);
  shift.mul_(2);
  EXPECT_TRUE(throws([&] { shifted.sum().backward(); }, {"checkpointed function reads", "[4]", "mul"}));

  nn::Sequential model = make_noisy_model();
  const Tensor y = checkpoint(model, leaf_of({8, 6}));
  const Tensor weights = weights_of(*model);
  model[3]->eval();
  EXPECT_TRUE(throws([&] { y.sum().backward(); }, {"when it ran again", "train()"}));
  EXPECT_TRUE(matches(weights_of(*model), weights));

  int64_t length = 4;
  const Tensor part = checkpoint([&length](const Tensor& input) { return input.narrow(0, 0, length).exp(); }, x);
  length = 3;
  EXPECT_TRUE(throws([&] { part.sum().backward(); }, {"float32 [4]", "float32 [3]"}));
}

}  // namespace
}  // namespace wick::test
