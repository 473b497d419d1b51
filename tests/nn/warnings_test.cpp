#include "tests/support/warnings.h"

#include "tests/support/assertions.h"

#include <torch/torch.h>

#include <thread>

namespace wick::test {
namespace {

TEST(WarningHandler, IsTheThreadsOwnAndIsRestored) {
  WarningHandler* const usual = WarningUtils::get_warning_handler();
  {
    const CollectedWarnings warnings;
    TORCH_WARN("layer ", 3, " is slow");
    EXPECT_EQ(warnings.messages, std::vector<std::string>{"layer 3 is slow"});
    std::thread([usual] { EXPECT_EQ(WarningUtils::get_warning_handler(), usual); }).join();
  }
  testing::internal::CaptureStderr();
  TORCH_WARN("printed");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "Warning: printed\n");
}

TEST(WarningHandler, GetsEachKeyOnce) {
  const CollectedWarnings warnings;
  const WarningUtils::WarnAlways as_by_default(false);
  for (const char* key : {"one key", "another key", "one key"}) detail::warn_once(key, key);
  EXPECT_EQ(warnings.messages, (std::vector<std::string>{"one key", "another key"}));
}

TEST(WarningHandler, MayThrow) {
  struct Strict : WarningHandler {
    void process(const Warning& warning) override { throw Error(warning.msg()); }
  } strict;
  const WarningUtils::WarningHandlerGuard guard(&strict);
  const WarningUtils::WarnAlways always;
  EXPECT_TRUE(throws([] { nn::functional::mse_loss(ones({2, 1}), ones({2})); }, {"broadcast"}));
}

template <class Loss>
void expect_a_warning_if_broadcast(std::string_view name) {
  const CollectedWarnings warnings;
  Loss()(ones({4, 1}), ones({4, 1}));
  EXPECT_TRUE(throws([] { Loss()(ones({4}), ones({3})); }));
  EXPECT_TRUE(warnings.messages.empty()) << name;
  Loss()(ones({4, 1}), ones({4}));
  ASSERT_EQ(warnings.messages.size(), 1U) << name;
  EXPECT_TRUE(mentions(warnings.messages[0], {name, "[4, 1]", "[4]", "broadcast"}));
}

TEST(Warnings, TellOfALossWhoseOperandsBroadcast) {
  expect_a_warning_if_broadcast<nn::MSELoss>("mse_loss");
  expect_a_warning_if_broadcast<nn::L1Loss>("l1_loss");
  expect_a_warning_if_broadcast<nn::SmoothL1Loss>("smooth_l1_loss");
  expect_a_warning_if_broadcast<nn::HuberLoss>("huber_loss");
  expect_a_warning_if_broadcast<nn::KLDivLoss>("kl_div");
}

TEST(Warnings, TellOfAGradientThatWasNotKept) {
  const CollectedWarnings warnings;
  const Tensor leaf = ones({2}).requires_grad_();
  const Tensor kept = leaf * 2;
  const Tensor dropped = kept * 3;
  kept.retain_grad();
  for (const Tensor& quiet : {leaf, kept, ones({2})}) EXPECT_FALSE(quiet.grad().defined());
  dropped.sum().backward();
  EXPECT_TRUE(holds(kept.grad(), {3, 3}));
  EXPECT_TRUE(warnings.messages.empty());
  EXPECT_FALSE(dropped.grad().defined());
  ASSERT_EQ(warnings.messages.size(), 1U);
  EXPECT_TRUE(mentions(warnings.messages[0], {"not a leaf", "retain_grad"}));
}

TEST(Warnings, DoNotComeFromTheLibrarysOwnUseOfGradients) {
  const CollectedWarnings warnings;
  const Tensor leaf = ones({2}).requires_grad_();
  nn::Module module;
  module.register_parameter("computed", leaf * 2);
  module.register_buffer("state", leaf * 3);
  module.zero_grad();
  nn::utils::clip_grad_norm_(module.parameters(), 1);
  module.to(kDouble);
  EXPECT_EQ(warnings.messages, std::vector<std::string>());
}

}  // namespace
}  // namespace wick::test
