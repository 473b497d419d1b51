// Training that is saved and resumed ends with the very bits of training that never stopped.

#include "tests/io/files.h"
#include "tests/support/warnings.h"

namespace wick::test {
namespace {

using namespace optim;
using Parameters = std::vector<Tensor>;

constexpr int64_t kExamples = 10;

template <class Optimizer, class Scheduler>
struct Training {
  template <class Options, class... Schedule>
  Training(const Options& options, const Schedule&... schedule)
      : optimizer(model->parameters(), options), scheduler(optimizer, schedule...) {}

  void take_steps(int count) {
    for (int step = 0; step < count; ++step) {
      if (sampler.index() == kExamples) sampler.reset();
      const auto example = static_cast<int64_t>(sampler.next(1)->front());
      optimizer.zero_grad();
      const Tensor loss = model->forward(noise({kExamples, 4, 3})[example]).square().mean();
      loss.backward();
      optimizer.step();
      if constexpr (std::is_same_v<Scheduler, ReduceLROnPlateauScheduler>) {
        scheduler.step(loss.item<float>());
      } else {
        scheduler.step();
      }
    }
  }

  void for_each_part(const auto& visit) {
    const Generator& generator = default_generator();
    visit(model, "model");
    visit(optimizer, "optimizer");
    visit(scheduler, "scheduler");
    visit(sampler, "sampler");
    visit(generator, "generator");
  }

  nn::Sequential model{nn::Linear(3, 8), nn::BatchNorm1d(8), nn::Dropout(0.3), nn::Linear(8, 2)};
  Optimizer optimizer;
  Scheduler scheduler;
  data::samplers::RandomSampler sampler{kExamples};
};

/// The resumed training starts from other weights and another seed.
template <class Optimizer, class Scheduler, class... Arguments>
testing::AssertionResult resumes_exactly(const Arguments&... arguments) {
  const ScratchFolder folder;
  manual_seed(1);
  Training<Optimizer, Scheduler> whole(arguments...);
  whole.take_steps(7);
  whole.for_each_part([&](auto& part, const char* name) { save(part, folder / name); });
  whole.take_steps(8);

  manual_seed(2);
  Training<Optimizer, Scheduler> resumed(arguments...);
  resumed.for_each_part([&](auto& part, const char* name) { load(part, folder / name); });
  resumed.take_steps(8);
  return same_weights(resumed.model->state_dict(), whole.model->state_dict());
}

TEST(Resuming, EveryOptimizerAndScheduler) {
  EXPECT_TRUE((resumes_exactly<SGD, StepLR>(SGDOptions(0.1).momentum(0.9).dampening(0.1), 3U, 0.7)));
  EXPECT_TRUE((resumes_exactly<SGD, OneCycleLR>(SGDOptions(0.1).momentum(0.9), 0.3, 20)));
  EXPECT_TRUE((resumes_exactly<Adam, CosineAnnealingLR>(AdamOptions(0.1).amsgrad(true), 20)));
  EXPECT_TRUE((resumes_exactly<AdamW, OneCycleLR>(AdamWOptions(0.1).weight_decay(0.3), 0.3, 20)));
  EXPECT_TRUE((resumes_exactly<RMSprop, LinearLR>(RMSpropOptions(0.1).centered(true).momentum(0.5), 0.1, 1.0, 12)));
  EXPECT_TRUE((resumes_exactly<Adagrad, ReduceLROnPlateauScheduler>(AdagradOptions(0.1).lr_decay(0.1),
                                                                    ReduceLROnPlateauScheduler::min, 0.5F, 1)));
}

TEST(Resuming, EachGroupGetsItsOptions) {
  const auto make_optimizer = [](double second_rate) {
    SGD optimizer(Parameters{ones({1}, requires_grad())}, 0.5);
    optimizer.add_param_group({Parameters{ones({2}, requires_grad())}, std::make_unique<SGDOptions>(second_rate)});
    return optimizer;
  };
  std::stringstream file;
  save(make_optimizer(0.25), file);
  SGD optimizer = make_optimizer(1);
  load(optimizer, file);
  EXPECT_EQ(optimizer.param_groups()[1].options().get_lr(), 0.25);
}

TEST(Resuming, AnOptimizerThatDoesNotFitIsUnchanged) {
  const std::string path = sample_file("libtorch.optimizer.pt");
  const auto parameters = [](size_t count) {
    Parameters made(count);
    for (Tensor& parameter : made) parameter = ones({9}, requires_grad());
    return made;
  };
  Adam fewer(parameters(2));
  EXPECT_TRUE(throws([&] { load(fewer, path); }, {"load", "5 parameters", "has 2"}));
  Adam other_sizes(parameters(5), 0.5);
  EXPECT_TRUE(throws([&] { load(other_sizes, path); }, {"load", "[2, 1, 3, 3]", "[9]"}));
  EXPECT_EQ(other_sizes.param_groups()[0].options().get_lr(), 0.5);
  EXPECT_TRUE(other_sizes.state().empty());
  SGD other_kind(parameters(5), 0.5);
  EXPECT_TRUE(throws([&] { load(other_kind, path); }, {"load", "momentum"}));
}

/// Saves one and loads the other.
void hand_over(const auto& from, auto& to) {
  std::stringstream file;
  save(from, file);
  load(to, file);
}

TEST(Resuming, OneClassDoesNotTakeTheStateOfAnother) {
  const Parameters parameters{ones({1}, requires_grad())};
  Adam adam(parameters);
  AdamW adamw(parameters);
  EXPECT_TRUE(throws([&] { hand_over(adamw, adam); }, {"load", "state of AdamW, and not of Adam"}));
  EXPECT_TRUE(throws([&] { hand_over(adam, adamw); }, {"load", "state of Adam, and not of AdamW"}));
  struct Derived : Adam {
    using Adam::Adam;
  } derived(parameters, 0.5);
  hand_over(derived, adam);
  EXPECT_EQ(adam.param_groups()[0].options().get_lr(), 0.5);

  struct Constant : LRScheduler {
    using LRScheduler::LRScheduler;
    std::vector<double> get_lrs() override { return get_current_lrs(); }
  } constant(adam);
  EXPECT_TRUE(throws([&] { hand_over(StepLR(adam, 1), constant); }, {"state of StepLR, and not of Constant"}));
}

TEST(Resuming, WarnsOfAWeightDecayWhoseClassTheFileDoesNotName) {
  serialize::OutputArchive group;
  AdamWOptions().serialize(group);
  group.write("params", std::vector<int64_t>{0});
  serialize::OutputArchive archive;
  archive.write("param_groups.0", group);
  const ScratchFolder folder;
  archive.save_to(folder / "optimizer");

  const CollectedWarnings warnings;
  const Parameters parameters{ones({1}, requires_grad())};
  AdamW adamw(parameters);
  load(adamw, folder / "optimizer");
  EXPECT_TRUE(warnings.messages.empty());
  Adam adam(parameters);
  load(adam, folder / "optimizer");
  EXPECT_TRUE(mentions(warnings.messages.at(0), {"weight decay of 0.01", "Adam's or AdamW's"}));
}

TEST(Resuming, StateBesideAFloat16ParameterIsInFloat32) {
  const Tensor x = ones({1}, kHalf).requires_grad_();
  const auto state_of = [&x](Adam& adam) -> auto& {
    return static_cast<AdamParamState&>(*adam.state().at(x.unsafeGetTensorImpl()));
  };
  Adam saved({x});
  x.mutable_grad() = full({1}, 1e-3, kHalf);
  saved.step();
  Adam loaded({x});
  hand_over(saved, loaded);
  EXPECT_TRUE(matches(state_of(loaded).exp_avg_sq(), state_of(saved).exp_avg_sq()));

  // In a file with float16 state, the mean square has underflowed.
  AdamParamState& state = state_of(saved);
  state.exp_avg(state.exp_avg().to(kHalf)).exp_avg_sq(state.exp_avg_sq().to(kHalf));
  hand_over(saved, loaded);
  EXPECT_EQ(state_of(loaded).exp_avg().scalar_type(), kFloat);
  x.mutable_grad().zero_();
  loaded.step();
  EXPECT_TRUE(holds(x, {1 - 1e-3 - 6.7e-4}, epsilon_of(kHalf)));
}

}  // namespace
}  // namespace wick::test
