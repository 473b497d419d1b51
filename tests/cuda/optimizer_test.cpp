// The kernels that take many tensors in a launch, against the CPU, which takes one at a time.

#include "tests/cuda/on_both.h"

namespace wick::test {
namespace {

using namespace optim;

/// Parameters of every size, layout and dtype that the kernels tell apart. Some lie in `storage`.
struct AssortedParameters {
  explicit AssortedParameters(Device where) : storage(noise({200}).to(where)) {
    const auto add = [this](const Tensor& tensor) { all.push_back(tensor.detach().requires_grad_()); };
    for (const ScalarType dtype : {kFloat, kBFloat16, kDouble, kHalf}) {
      for (const int64_t size : {0, 3, 4099}) add(noise({size}, size, dtype).to(where));
    }
    add(noise({}).to(where));
    add(noise({20000}).to(where));
    add(noise({2, 3, 4, 5}).to(where).contiguous(MemoryFormat::ChannelsLast));
    add(view_as_complex(noise({5, 2})).to(where));
    // Views that are misaligned, that overlap, and that have gaps.
    add(storage.slice(0, 1, 50));
    add(storage.slice(0, 40, 100));
    add(storage.slice(0, 90, 200, 3));
    // A tensor that is listed twice, and two on other devices.
    all.push_back(all[2]);
    add(noise({6}));
    add(noise({6}).to(where.is_cuda() ? Device(kCUDA, static_cast<DeviceIndex>(cuda::device_count() - 1)) : where));
  }

  /// A third of the parameters get none, so that their step counts come to differ. All gradients are contiguous.
  void set_gradients(size_t round) const {
    for (size_t i = 0; i < all.size(); ++i) {
      const Tensor& parameter = all[i];
      const Tensor gradient = noise(parameter.sizes(), i + (100 * round)).to(parameter.options().requires_grad(false));
      parameter.mutable_grad() = round > 0 && (i + round) % 3 == 0 ? Tensor() : gradient;
    }
  }

  Tensor storage;
  std::vector<Tensor> all;
};

testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected) {
  if (actual.is_complex()) return is_close(view_as_real(actual), view_as_real(expected));
  return matches(actual.cpu(), expected, 4 * epsilon_of(expected.scalar_type()));
}

template <class Method, class Options>
void expect_the_steps_of_the_cpu(const Options& options) {
  const auto stepped = [&options](Device where) {
    const AssortedParameters parameters(where);
    Method optimizer(parameters.all, options);
    for (const size_t round : {1, 2, 0}) {
      parameters.set_gradients(round);
      optimizer.step();
    }
    std::vector<Tensor> results = parameters.all;
    results.push_back(parameters.storage);
    return results;
  };
  const std::vector<Tensor> actual = stepped(kCUDA);
  const std::vector<Tensor> expected = stepped(kCPU);
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(is_close(actual[i], expected[i])) << i;
}

TEST(CudaOptimizers, StepAssortedParametersAsTheCpuDoes) {
  expect_the_steps_of_the_cpu<SGD>(SGDOptions(0.1));
  expect_the_steps_of_the_cpu<SGD>(SGDOptions(0.1).momentum(0.9).dampening(0.3).weight_decay(0.1));
  expect_the_steps_of_the_cpu<Adam>(AdamOptions(0.1).amsgrad(true).weight_decay(0.1));
  expect_the_steps_of_the_cpu<AdamW>(AdamWOptions(0.1));
  expect_the_steps_of_the_cpu<RMSprop>(RMSpropOptions(0.01).centered(true).momentum(0.5));
  expect_the_steps_of_the_cpu<Adagrad>(AdagradOptions(0.1).lr_decay(0.5).initial_accumulator_value(2));
}

TEST(CudaOptimizers, ClipAndZeroAssortedGradientsAsTheCpuDoes) {
  const AssortedParameters on_gpu(kCUDA);
  const AssortedParameters on_cpu(kCPU);
  const auto expect_agreement = [&](const auto& change, double tolerance) {
    on_gpu.set_gradients(0);
    on_cpu.set_gradients(0);
    const double expected = change(on_cpu.all);
    EXPECT_NEAR(change(on_gpu.all), expected, expected * tolerance);
    for (size_t i = 0; i < on_cpu.all.size(); ++i) {
      // The factor is only as accurate as the norms of float32 gradients.
      const auto narrowed = [](const Tensor& x) { return x.scalar_type() == kDouble ? x.to(kFloat) : x; };
      EXPECT_TRUE(is_close(narrowed(on_gpu.all[i].grad()), narrowed(on_cpu.all[i].grad()))) << i;
    }
  };
  for (const double p : {2.0, 1.0, 3.0, 0.0, kInf, -kInf}) {
    SCOPED_TRACE(p);
    expect_agreement([p](TensorList all) { return nn::utils::clip_grad_norm_(all, 0.5, p); }, 1e-6);
  }
  const auto clip_values = [](std::vector<Tensor> all) {
    std::erase_if(all, [](const Tensor& tensor) { return tensor.is_complex(); });
    return nn::utils::clip_grad_value_(all, 0.25), 0.0;
  };
  expect_agreement(clip_values, 0);
  expect_agreement([](const std::vector<Tensor>& all) { return SGD(all, 1).zero_grad(/*set_to_none=*/false), 0.0; }, 0);
}

TEST(CudaOptimizers, TakeMoreParametersThanOneLaunchDoes) {
  constexpr int64_t kCount = 300;
  const auto stepped = [](const Tensor& values, const Tensor& gradients) {
    const Tensor weights = values.clone();
    const Tensor clipped = gradients.clone();
    std::vector<Tensor> parameters;
    for (int64_t i = 0; i < kCount; ++i) {
      parameters.push_back(weights[i].detach().requires_grad_());
      parameters.back().mutable_grad() = clipped[i];
    }
    nn::utils::clip_grad_norm_(parameters, 1);
    Adam(parameters, AdamOptions(0.1).eps(0.1)).step();
    return cat({weights, clipped});
  };
  EXPECT_TRUE(agrees(1e-6, stepped, noise({kCount, 3}), noise({kCount, 3}, 1)));
}

TEST(CudaOptimizers, FindAnInfinityInAnyPartOfAnyGradient) {
  for (const int64_t position : {0, 4095, 4096, 4098}) {
    const std::vector parameters{zeros({5}, kCUDA).requires_grad_(), zeros({4099}, kCUDA).requires_grad_()};
    for (const Tensor& parameter : parameters) parameter.mutable_grad() = ones_like(parameter);
    parameters[1].grad()[position].fill_(position == 0 ? kNan : -kInf);
    SGD optimizer(parameters, 1);
    EXPECT_FALSE(GradScaler().step(optimizer)) << position;
    EXPECT_EQ(cat(parameters).count_nonzero().item<int64_t>(), 0);
  }
}

/// The weights after a few calls of a whole training step, which `wrap` may compile.
template <class Method, class Options, class Wrap>
Tensor after_whole_steps(const Options& options, const Wrap& wrap) {
  manual_seed(1);
  nn::Sequential model(nn::Linear(4, 5), nn::Tanh(), nn::Linear(5, 2));
  model->to(kCUDA);
  Method optimizer(model->parameters(), options);
  const auto step = wrap([&](const Tensor& x) {
    optimizer.zero_grad(/*set_to_none=*/false);
    model->forward(x).cumsum(0).sum().backward();
    nn::utils::clip_grad_value_(model->parameters(), 1);
    optimizer.step();
  });
  for (int call = 0; call < 9; ++call) {
    // The graph that makes the state is replayed too.
    if (call == 6) optimizer.state().clear();
    step(noise({3, 4}, call).cuda());
  }
  return nn::utils::parameters_to_vector(model->parameters());
}

TEST(CudaOptimizers, StepInsideCudaGraphsAsInEagerMode) {
  const auto compiled = [](const auto& step) { return compile(step, CompileOptions().mode("reduce-overhead")); };
  const auto eager = [](const auto& step) { return step; };
  const SGDOptions sgd = SGDOptions(0.1).momentum(0.9).dampening(0.5);
  EXPECT_TRUE(matches(after_whole_steps<SGD>(sgd, compiled), after_whole_steps<SGD>(sgd, eager), 1e-6));
  const AdamWOptions adam(0.1);
  EXPECT_TRUE(matches(after_whole_steps<AdamW>(adam, compiled), after_whole_steps<AdamW>(adam, eager), 1e-6));
}

TEST(CudaOptimizers, ForgetAnOverflowBetweenCompiledCalls) {
  const Tensor weight = zeros({2}, kCUDA).requires_grad_();
  SGD optimizer({weight}, SGDOptions(1).momentum(0.5));
  GradScaler scaler;
  const auto step = compile(
      [&](const Tensor& slope) {
        optimizer.zero_grad();
        scaler.scale(weight.dot(slope)).backward();
        scaler.unscale_(optimizer);
        nn::utils::clip_grad_norm_(weight, 1, kInf);
        const bool has_stepped = scaler.step(optimizer);
        scaler.update();
        return has_stepped;
      },
      CompileOptions().mode("reduce-overhead"));
  for (const double slope : {kInf, 2.0, 2.0, 2.0, kInf, kNan, 2.0, 2.0})
    EXPECT_EQ(step(full({2}, slope, kCUDA)), slope == 2);
  // The momentum is 1, 1.5, 1.75, 1.875 and 1.9375.
  EXPECT_TRUE(holds(weight, {-8.0625, -8.0625}, 1e-5));
}

}  // namespace
}  // namespace wick::test
