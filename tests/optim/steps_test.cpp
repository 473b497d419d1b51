#include <wick/ops.h>
#include <wick/optim.h>

#include "tests/support/assertions.h"
#include "tests/support/mirror_device.h"

namespace wick::test {
namespace {

using namespace optim;

/// The parameter after six steps on a quadratic loss.
template <class Method, class Options>
Tensor descend(const Options& options, TensorOptions place = kDouble) {
  Tensor x = make({1, -2, 0.25}, kDouble).to(place).requires_grad_();
  const Tensor curvature = make({1, 0.5, 3}, kDouble).to(place);
  Method optimizer({x}, options);
  for (int step = 0; step < 6; ++step) {
    optimizer.zero_grad();
    (x * x * curvature).sum().backward();
    optimizer.step();
  }
  return x;
}

// The expected values are PyTorch 2.14's, to 12 digits.

TEST(SGD, StepsAsPyTorchDoes) {
  EXPECT_TRUE(holds(descend<SGD>(0.1), {0.262144, -1.062882, 0.001024}, 1e-11));
  EXPECT_TRUE(holds(descend<SGD>(SGDOptions(0.1).momentum(0.9).dampening(0.3).weight_decay(0.05)),
                    {-0.623115018167, 0.21143429471, -0.0242511176995}, 1e-11));
  EXPECT_TRUE(holds(descend<SGD>(SGDOptions(0.1).momentum(0.8).nesterov(true)),
                    {-0.263049969664, 0.151843911552, 0.011383668736}, 1e-11));
}

TEST(Adam, StepsAsPyTorchDoes) {
  EXPECT_TRUE(holds(descend<Adam>(AdamOptions()), {0.994000740554, -1.99400036905, 0.244003022464}, 1e-11));
  EXPECT_TRUE(holds(descend<Adam>(AdamOptions(0.1).betas({0.8, 0.5}).eps(1e-3).weight_decay(0.05).amsgrad(true)),
                    {0.422631999776, -1.40131669188, -0.089994591654}, 1e-11));
  EXPECT_TRUE(holds(descend<AdamW>(0.1), {0.409938436771, -1.39478175859, -0.134983458574}, 1e-11));
}

TEST(Adam, StepsInEveryFloatingDtypeAndOnAnyDevice) {
  const Reals expected = values_of(descend<Adam>(0.1));
  for (const ScalarType type : {kFloat, kHalf, kBFloat16}) {
    // Each step rounds the parameter once.
    EXPECT_TRUE(holds(descend<Adam>(0.1, type), expected, 6 * epsilon_of(type))) << type;
  }
  EXPECT_TRUE(holds(descend<Adam>(0.1, mirror_device()), expected));
}

template <class Method, class Options>
void expect_steps_of_the_parts(const Options& options) {
  const auto descend_from = [&](const Tensor& start) {
    Tensor x = start.clone().requires_grad_();
    Method optimizer({x}, options);
    for (int step = 0; step < 4; ++step) {
      optimizer.zero_grad();
      (x.is_complex() ? x : view_as_complex(x)).abs().pow(3).sum().backward();
      optimizer.step();
    }
    return x;
  };
  const Tensor pairs = noise({3, 2}, 1, kDouble);
  EXPECT_TRUE(matches(view_as_real(descend_from(view_as_complex(pairs))), descend_from(pairs), 1e-12));
}

TEST(Optimizers, TakeAComplexParameterAsItsParts) {
  expect_steps_of_the_parts<SGD>(SGDOptions(0.1).momentum(0.9).weight_decay(0.05));
  expect_steps_of_the_parts<Adam>(AdamOptions(0.1).amsgrad(true));
  expect_steps_of_the_parts<AdamW>(0.1);
  expect_steps_of_the_parts<RMSprop>(RMSpropOptions(0.1).weight_decay(0.05));
  expect_steps_of_the_parts<RMSprop>(RMSpropOptions(0.1).centered(true).momentum(0.5));
  expect_steps_of_the_parts<Adagrad>(AdagradOptions(0.1).initial_accumulator_value(2));
}

/// Where a weight ends after gradients whose squares are too small for float16.
template <class Method, class Options>
Tensor after_faint_gradients(const Options& options, ScalarType dtype) {
  const Tensor x = zeros({1}, dtype).requires_grad_();
  Method optimizer({x}, options);
  for (const double gradient : {0x1p-14, 0.0, 0x1p-15, 0.0}) {
    x.mutable_grad() = full({1}, gradient, dtype);
    optimizer.step();
  }
  for (const serialize::Field& field : optimizer.state().at(x.unsafeGetTensorImpl())->fields()) {
    Tensor* const* tensor = std::get_if<Tensor*>(&field.place);
    if (tensor == nullptr || !(*tensor)->defined()) continue;
    EXPECT_EQ((*tensor)->scalar_type(), dtype == kDouble ? kDouble : kFloat) << field.name;
  }
  return x;
}

template <class Method, class Options>
void expect_state_in_float32(const Options& options) {
  const Reals expected = values_of(after_faint_gradients<Method>(options, kDouble));
  for (const ScalarType dtype : {kHalf, kBFloat16}) {
    EXPECT_TRUE(holds(after_faint_gradients<Method>(options, dtype), expected, 4 * epsilon_of(dtype))) << dtype;
  }
}

TEST(Optimizer, KeepsTheStateOf16BitParametersInFloat32) {
  expect_state_in_float32<SGD>(SGDOptions(4096).momentum(0.9));
  expect_state_in_float32<Adam>(AdamOptions(0.25).amsgrad(true));
  expect_state_in_float32<AdamW>(AdamWOptions(0.25));
  expect_state_in_float32<RMSprop>(RMSpropOptions(0.01).centered(true).momentum(0.5));
  expect_state_in_float32<Adagrad>(AdagradOptions(0.5));
}

TEST(Adam, CountsTheStepsOfEachParameter) {
  const Tensor early = zeros({1}, requires_grad());
  const Tensor late = zeros({1}, requires_grad());
  Adam adam({early, late}, 0.5);
  for (const Tensor& used : {early, early, late}) {
    adam.zero_grad();
    used.sum().backward();
    adam.step();
  }
  EXPECT_TRUE(holds(early, {-1}, 1e-6));
  EXPECT_TRUE(holds(late, {-0.5}, 1e-6));
  EXPECT_EQ(static_cast<AdamParamState&>(*adam.state().at(early.unsafeGetTensorImpl())).step(), 2);
}

TEST(SGD, PairsElementsWhateverTheLayouts) {
  const Tensor storage = zeros({2, 4});
  const Tensor gapped = storage.slice(1, 0, 4, 2).t().detach().requires_grad_();
  const Tensor transposed = zeros({2, 2}).t().detach().requires_grad_();
  SGD sgd({gapped, transposed}, SGDOptions(1).momentum(0.5));
  gapped.mutable_grad() = make({2, 4, 6, 8}, {2, 2});
  transposed.mutable_grad() = make({2, 4}).expand({2, 2});
  sgd.step();
  sgd.step();
  EXPECT_TRUE(holds(storage, {-5, 0, -15, 0, -10, 0, -20, 0}));
  EXPECT_TRUE(holds(transposed, {-5, -10, -5, -10}));
  EXPECT_TRUE(holds(gapped.grad(), {2, 4, 6, 8}));
}

TEST(SGD, IdleMomentumEndsAtZeroRatherThanAmongTheSubnormals) {
  const Tensor x = zeros({1}, requires_grad());
  SGD sgd({x}, SGDOptions(1).momentum(0.9));
  x.mutable_grad() = make({1e-36});
  for (int step = 0; step < 100; ++step) {
    sgd.step();
    sgd.zero_grad(/*set_to_none=*/false);
  }
  EXPECT_TRUE(holds(static_cast<SGDParamState&>(*sgd.state().at(x.unsafeGetTensorImpl())).momentum_buffer(), {0}));
}

TEST(OptimizerThreads, GiveTheBitsOfOneThread) {
  const auto stepped = [](int threads) {
    const ThreadCount count(threads);
    Tensor x = noise({50001}).requires_grad_();
    x.mutable_grad() = noise({50001}, 1);
    Adam({x}, AdamOptions(0.1).weight_decay(0.1)).step();
    return x;
  };
  EXPECT_TRUE(matches(stepped(3), stepped(1)));
}

}  // namespace
}  // namespace wick::test
