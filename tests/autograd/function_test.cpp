#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

#include <cmath>
#include <sstream>

namespace wick::test {
namespace {

using autograd::AutogradContext;
using autograd::variable_list;

/// factor * x * y, with y * y as a second output.
struct Product : autograd::Function<Product> {
  static variable_list forward(AutogradContext* context, const Tensor& x, double factor, const Tensor& y) {
    context->save_for_backward({x, y});
    context->saved_data["factor"] = factor;
    return {x * y * factor, y * y};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const Tensor scaled = grads[0] * context->saved_data["factor"].toDouble();
    return {context->needs_input_grad(0) ? scaled * saved[1] : Tensor(), Tensor(),
            (scaled * saved[0]) + (grads[1] * 2 * saved[1])};
  }
};

/// exp, in place if asked, whose gradient uses its saved output.
struct Exp : autograd::Function<Exp> {
  static Tensor forward(AutogradContext* context, const Tensor& x, bool in_place) {
    Tensor result = in_place ? x.exp_() : x.exp();
    if (in_place) context->mark_dirty({x});
    context->save_for_backward({result});
    return result;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    return {grads[0] * context->get_saved_variables()[0], Tensor()};
  }
};

/// Returns its input and a constant, and as gradients whatever it was told to.
struct Told : autograd::Function<Told> {
  static variable_list forward(AutogradContext* context, const Tensor& x,
                               const std::function<variable_list()>& gradients) {
    const Tensor constant = x * 2;
    context->mark_non_differentiable({constant});
    context->saved_data["gradients"] = gradients();
    return {x, constant};
  }

  static variable_list backward(AutogradContext* context, const variable_list& /*grads*/) {
    return context->saved_data["gradients"].toTensorVector();
  }
};

Tensor double_leaf(const Reals& values) { return make(values, kDouble).requires_grad_(); }

TEST(Function, GivesEachArgumentItsGradientAndAnUnusedOutputZeros) {
  const Tensor x = double_leaf({1, 2});
  const Tensor y = double_leaf({3});
  const variable_list outputs = Product::apply(x, 10.0, y);
  EXPECT_TRUE(mentions(outputs[0].grad_fn()->name(), {"Product"}));
  outputs[0].sum().backward();
  EXPECT_TRUE(holds(x.grad(), {30, 30}));
  EXPECT_TRUE(holds(y.grad(), {30}));
  EXPECT_TRUE(throws([&] { outputs[1].backward(); }, {"Product", "retain_graph"}));
}

TEST(Function, RecordsNothingWithoutGradients) {
  EXPECT_FALSE(Product::apply(make({1}), 1.0, make({2}))[0].requires_grad());
  const Tensor x = double_leaf({1});
  const InferenceMode inference;
  EXPECT_TRUE(InferenceMode::is_enabled());
  EXPECT_FALSE(Told::apply(x, [] { return variable_list(); })[0].requires_grad());
}

TEST(Function, DifferentiatesTwiceThroughSavedInputsAndOutputs) {
  const auto second_derivative = [](const Tensor& y, const Tensor& x) {
    return autograd::grad(autograd::grad({y}, {x}, {}, true, true), {x})[0];
  };
  const Tensor x = double_leaf({0.5});
  EXPECT_TRUE(holds(second_derivative(Exp::apply(x * 2, false), x), {4 * std::exp(1)}, 1e-14));
  EXPECT_TRUE(holds(second_derivative(Exp::apply(x * 2, true), x), {4 * std::exp(1)}, 1e-14));
  EXPECT_TRUE(holds(second_derivative(Product::apply(x, 3.0, x)[0], x), {6}));
}

TEST(Function, MayWriteToAViewButNotToALeaf) {
  const Tensor x = double_leaf({0, 1, 2});
  const Tensor base = x * 1;
  Exp::apply(base.narrow(0, 1, 1), true);
  base.sum().backward();
  EXPECT_TRUE(holds(x.grad(), {1, std::exp(1), 1}, 1e-14));
  EXPECT_TRUE(throws([&] { Exp::apply(x, true); }, {"Exp", "leaf"}));
}

TEST(Function, NoticesThatWhatItSavedWasOverwritten) {
  const Tensor y = Exp::apply(double_leaf({1}), false);
  y.detach().zero_();
  EXPECT_TRUE(throws([&] { y.backward(); }, {"Exp", "changed in place"}));
}

TEST(Function, LeavesNoCycleThroughASavedOutput) {
  for (const bool in_place : {false, true}) {
    std::weak_ptr<autograd::Node> node;
    {
      const Tensor base = double_leaf({1, 2}) * 1;
      const Tensor y = Exp::apply(base.narrow(0, 0, 1), in_place);
      node = (in_place ? base : y).grad_fn();
    }
    EXPECT_TRUE(node.expired());
  }
}

TEST(Function, PassesAnInputThroughUnderAnotherHandle) {
  const Tensor x = double_leaf({1, 2});
  const variable_list outputs = Told::apply(x, [] { return variable_list{make({5, 6}), Tensor()}; });
  EXPECT_TRUE(x.is_leaf());
  EXPECT_FALSE(outputs[1].requires_grad());
  outputs[0].sum().backward();
  EXPECT_TRUE(holds(x.grad(), {5, 6}));
  EXPECT_TRUE(throws([&] { outputs[0].mul_(2); }, {"view"}));
}

TEST(Function, RefusesGradientsThatDoNotFitItsArguments) {
  const auto returning = [](const variable_list& gradients) {
    return [gradients] { Told::apply(double_leaf({1, 2}), [&] { return gradients; })[0].sum().backward(); };
  };
  EXPECT_TRUE(throws(returning({make({1, 2})}), {"Told", "1 gradients for 2 arguments"}));
  EXPECT_TRUE(throws(returning({make({1, 2}), make({1})}), {"Told", "not a tensor"}));
  EXPECT_TRUE(throws(returning({make({1, 2, 3}), Tensor()}), {"Told", "[3]"}));
}

TEST(Anomalies, NameTheStepThatGaveNanWhileTheGuardLives) {
  const auto run = [] { (double_leaf({0}).sqrt() * 0).backward(); };
  {
    const autograd::DetectAnomalyGuard guard;
    EXPECT_TRUE(throws(run, {"SqrtBackward0", "NaN"}));
  }
  EXPECT_NO_THROW(run());
}

TEST(Parts, AddTheirGradientsToOneWhole) {
  const Tensor x = zeros({50, 2}).requires_grad_();
  std::vector<Tensor> rows = x.unbind();
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = rows[i] * static_cast<int>(i);
  const Tensor loss = stack(rows).sum();
  std::istringstream trace(trace_of([&] { loss.backward(); }));
  int wholes = 0;
  for (std::string line; std::getline(trace, line);)
    wholes += line.find("-> float32[50, 2]") != std::string::npos ? 1 : 0;
  // A few calls give something of that size, and not one or more for each row.
  EXPECT_GT(wholes, 0);
  EXPECT_LT(wholes, 10);
  EXPECT_TRUE(matches(x.grad(), arange(50.0).unsqueeze(1).expand({50, 2})));
}

}  // namespace
}  // namespace wick::test
