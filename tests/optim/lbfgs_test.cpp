#include <wick/ops.h>
#include <wick/optim.h>
#include <wick/serialize.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"

#include <sstream>

namespace wick::test {
namespace {

void descend_rosenbrocks_valley(optim::LBFGS& optimizer, int steps) {
  const Tensor x = optimizer.parameters()[0];
  for (int step = 0; step < steps; ++step) {
    optimizer.step([&] {
      optimizer.zero_grad();
      Tensor loss = (1 - x[0]).square() + (100 * (x[1] - x[0].square()).square());
      loss.backward();
      return loss;
    });
  }
}

TEST(Lbfgs, ResumesExactlyAndConverges) {
  const Tensor x = tensor({-1.2, 1.0}, kDouble).requires_grad_();
  optim::LBFGS first({x},
                     optim::LBFGSOptions().max_iter(5).max_eval(20).history_size(3).line_search_fn("strong_wolfe"));
  descend_rosenbrocks_valley(first, 2);
  std::stringstream file;
  save(first, file);
  const Tensor y = x.detach().clone().requires_grad_();
  optim::LBFGS second({y});
  load(second, file);

  descend_rosenbrocks_valley(first, 1);
  descend_rosenbrocks_valley(second, 1);
  EXPECT_TRUE(x.equal(y));
  descend_rosenbrocks_valley(second, 12);
  EXPECT_TRUE(y.allclose(ones_like(y), 1e-4));
  EXPECT_TRUE(throws([&] { second.step(nullptr); }, {"LBFGS", "closure"}));
}

TEST(SequentialScheduler, ResumesWithinALaterPhase) {
  optim::SGD optimizer({zeros(1)}, 1.0);
  const auto make = [&] {
    return optim::SequentialLR(
        optimizer, {std::make_shared<optim::LinearLR>(optimizer), std::make_shared<optim::StepLR>(optimizer, 2, 0.5)},
        {3});
  };
  optim::SequentialLR first = make();
  for (int step = 0; step < 4; ++step) first.step();
  std::stringstream file;
  save(first, file);
  optim::SequentialLR second = make();
  load(second, file);
  second.step();
  EXPECT_EQ(second.get_last_lr(), std::vector{0.5});
}

}  // namespace
}  // namespace wick::test
