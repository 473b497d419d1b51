// Schedulers that share an optimizer. The oracle checks each alone. The expected rates are PyTorch 2.14's, to 12
// digits.

#include <wick/ops.h>
#include <wick/optim.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

using namespace optim;

OptimizerParamGroup group_with(double rate) {
  return {{ones({1}, requires_grad())}, std::make_unique<SGDOptions>(rate)};
}

TEST(Schedulers, ACosineClimbsBackToTheRateFromBeforeAWarmUp) {
  SGD sgd({group_with(0.5)}, 1);
  LinearLR warm_up(sgd, 0.25, 1, 2);
  CosineAnnealingLR cosine(sgd, 3, 0.01);
  Reals rates;
  for (int step = 0; step < 8; ++step) {
    step < 2 ? warm_up.step() : cosine.step();
    rates.push_back(cosine.get_last_lr()[0]);
  }
  EXPECT_TRUE(holds(make(rates, kDouble), {0.3125, 0.5, 0.3775, 0.1325, 0.01, 0.1325, 0.3775, 0.5}, 1e-11));
}

TEST(Schedulers, TakeAGroupThatIsAddedLater) {
  SGD sgd({group_with(0.5)}, 1);
  LinearLR linear(sgd, 0.25, 1, 3);
  StepLR stairs(sgd, 2, 0.5);
  CosineAnnealingLR cosine(sgd, 5, 0.01);
  for (int step = 0; step < 4; ++step) {
    if (step == 1) sgd.add_param_group(group_with(0.2));
    for (LRScheduler* each : std::array<LRScheduler*, 3>{&linear, &stairs, &cosine}) each->step();
  }
  EXPECT_TRUE(holds(make(cosine.get_last_lr(), kDouble), {0.020144223034, 0.018714659552}, 1e-11));
}

TEST(Schedulers, APlateauHasNoFloorForAGroupThatIsAddedLater) {
  SGD sgd({group_with(1), group_with(1)}, 1);
  ReduceLROnPlateauScheduler plateau(sgd, ReduceLROnPlateauScheduler::min, 0.5, /*patience=*/0, 1e-4,
                                     ReduceLROnPlateauScheduler::rel, 0, {0.1F, 0.2F});
  sgd.add_param_group(group_with(1));
  plateau.step(1);
  EXPECT_TRUE(throws([&] { plateau.step(1); }, {"2 values for 3 groups"}));
}

}  // namespace
}  // namespace wick::test
