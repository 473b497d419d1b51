// Steps that must change nothing. On a GPU it is the kernels that skip them, and the host learns of it afterwards. The
// mirror device takes the same path.

#include "tests/support/mirror_device.h"
#include "tests/train/sequences.h"

#include <ranges>

namespace wick::test {
namespace {

using namespace optim;

std::vector<Device> devices_to_train_on() {
  return is_testing_cuda() ? std::vector<Device>{kCUDA} : std::vector<Device>{kCPU, mirror_device()};
}

/// The class of a program, whose `step` does more than the built-in one.
struct ShrinkingSgd : SGD {
  using SGD::SGD;

  Tensor step(LossClosure closure) override {
    const NoGradGuard no_grad;
    parameters()[0].mul_(0.5);
    return SGD::step(std::move(closure));
  }
};

using MakeOptimizer = std::function<std::unique_ptr<Optimizer>(const std::vector<Tensor>&)>;

template <class Method, class Options>
MakeOptimizer maker_of(const Options& options) {
  return [options](const std::vector<Tensor>& parameters) { return std::make_unique<Method>(parameters, options); };
}

std::vector<MakeOptimizer> every_optimizer() {
  return {maker_of<SGD>(SGDOptions(0.1).momentum(0.9).dampening(0.5)),
          maker_of<Adam>(AdamOptions(0.1).amsgrad(true)),
          maker_of<AdamW>(AdamWOptions(0.1)),
          maker_of<RMSprop>(RMSpropOptions().centered(true).momentum(0.5)),
          maker_of<Adagrad>(AdagradOptions(0.1).lr_decay(0.5)),
          maker_of<ShrinkingSgd>(SGDOptions(0.1).momentum(0.9))};
}

/// A model and its optimizer.
struct Learner {
  Learner(Device device, const MakeOptimizer& make_optimizer) {
    model->to(device);
    optimizer = make_optimizer(model->parameters());
  }

  /// The weights, and every number in the optimizer's state.
  Reals everything() const {
    Reals all = values_of(weights_of(*model));
    all.push_back(static_cast<double>(optimizer->state().size()));
    for (const Tensor& parameter : model->parameters()) {
      const auto state = optimizer->state().find(parameter.unsafeGetTensorImpl());
      if (state == optimizer->state().end()) continue;
      for (const serialize::Field& field : state->second->fields()) {
        if (int64_t* const* steps = std::get_if<int64_t*>(&field.place)) all.push_back(static_cast<double>(**steps));
        Tensor* const* tensor = std::get_if<Tensor*>(&field.place);
        if (tensor != nullptr && (*tensor)->defined()) std::ranges::copy(values_of(**tensor), std::back_inserter(all));
      }
    }
    return all;
  }

  nn::Sequential model = make_plain_model();
  std::unique_ptr<Optimizer> optimizer;
};

std::vector<data::Example<>> two_batches() {
  const Points points(8);
  return {{points.inputs.slice(0, 0, 4), points.classes.slice(0, 0, 4)},
          {points.inputs.slice(0, 4), points.classes.slice(0, 4)}};
}

/// Its gradients are finite, so only the loss tells that it has diverged.
Tensor infinite_loss(const Tensor& output, const Tensor& target) { return cross_entropy(output, target) + kInf; }

TEST(SkippedSteps, ThatDivergeChangeNeitherWeightsNorState) {
  for (const Device device : devices_to_train_on()) {
    for (const MakeOptimizer& make_optimizer : every_optimizer()) {
      const Learner learner(device, make_optimizer);
      // The first step would have made the state.
      for (const FitOptions& options : {quietly(1), quietly(1).accumulate(2).max_grad_norm(0.1)}) {
        const Reals before = learner.everything();
        EXPECT_THROW(fit(learner.model, infinite_loss, *learner.optimizer, two_batches(), options), TrainingDiverged);
        EXPECT_EQ(learner.everything(), before) << device;
        fit(learner.model, cross_entropy, *learner.optimizer, two_batches(), options);
        EXPECT_NE(learner.everything(), before) << device;
      }
    }
  }
}

TEST(SkippedSteps, ThatOverflowChangeNeitherWeightsNorState) {
  for (const Device device : devices_to_train_on()) {
    for (const MakeOptimizer& make_optimizer : every_optimizer()) {
      Learner learner(device, make_optimizer);
      GradScaler scaler;
      for (const double factor : {kInf, 1.0, kNan}) {
        const Reals before = learner.everything();
        learner.optimizer->zero_grad();
        scaler.scale(learner.model->forward(ones({1, 6}, device)).sum() * factor).backward();
        EXPECT_EQ(scaler.step(*learner.optimizer), factor == 1);
        scaler.update();
        EXPECT_EQ(learner.everything() != before, factor == 1) << device;
      }
    }
  }
}

TEST(SkippedSteps, ThatOverflowInFitHalveTheScale) {
  const Learner learner(test_device(), maker_of<Adam>(AdamOptions(0.1)));
  const autocast::Scope scope(test_device(), kHalf);
  // The gradient of each of the 12 outputs is 4 times the scale, which float16 holds once that is down to 8192.
  const auto steep = [](const Tensor& output, const Tensor& /*target*/) { return output.to(kFloat).sum() * 4; };
  const Reals before = learner.everything();
  int64_t first_change = 0;
  const auto watch = callbacks::after_each_step([&](Training& training) {
    if (first_change == 0 && learner.everything() != before) first_change = training.steps();
  });
  fit(learner.model, steep, *learner.optimizer, two_batches(), quietly(4).max_grad_norm(1).callbacks({watch}));
  // The bias's gradient is the sum over 4 examples, which takes two more halvings.
  EXPECT_EQ(first_change, 6);
  EXPECT_TRUE(weights_of(*learner.model).isfinite().all().item<bool>());
}

/// It is 0 / 0 if every target is ignored, and its gradients are then NaN.
Criterion masked_mean() {
  Criterion loss = [](const Tensor& output, const Tensor& target) {
    return (output.square().sum(1) * (target >= 0)).sum() / (target >= 0).sum();
  };
  loss.count = [](const Tensor& /*output*/, const Tensor& target) { return (target >= 0).sum(); };
  return loss;
}

TEST(SkippedSteps, LeaveOutBatchesWithNoWeight) {
  const std::vector<data::Example<>> real = two_batches();
  const data::Example<> ignored{real[0].data, full({4}, kIgnoredTarget, kLong)};
  const std::vector padded{ignored, real[0], ignored, ignored, ignored, ignored, real[1], ignored};
  const MakeOptimizer make_optimizer = maker_of<AdamW>(AdamWOptions(0.1).eps(0.1));
  for (const Device device : devices_to_train_on()) {
    for (const auto& [accumulate, real_per_step] : {std::pair{1, 1}, {2, 1}, {8, 2}}) {
      const Learner actual(device, make_optimizer);
      const Learner expected(device, make_optimizer);
      const History history =
          fit(actual.model, masked_mean(), *actual.optimizer, padded, quietly(1).accumulate(accumulate));
      const History wanted =
          fit(expected.model, masked_mean(), *expected.optimizer, real, quietly(1).accumulate(real_per_step));
      EXPECT_EQ(actual.everything(), expected.everything()) << device << ' ' << accumulate;
      EXPECT_EQ(history["loss"], wanted["loss"]);
    }
  }
}

TEST(SkippedSteps, IncludeOneWithANegativeWeight) {
  for (const Device device : devices_to_train_on()) {
    const Learner learner(device, maker_of<AdamW>(AdamWOptions(0.1)));
    Criterion loss = cross_entropy;
    int calls = 0;
    loss.count = [&](const Tensor& output, const Tensor& /*target*/) {
      return output.new_full({}, ++calls == 1 ? 4 : -1);
    };
    const Reals before = learner.everything();
    EXPECT_TRUE(throws([&] { fit(learner.model, loss, *learner.optimizer, two_batches(), quietly(1).accumulate(2)); },
                       {"fit", "weight of -1"}));
    EXPECT_EQ(learner.everything(), before) << device;
  }
}

TEST(SkippedSteps, IncludeOneWithAClassOutOfRange) {
  const Learner learner(test_device(), maker_of<AdamW>(AdamWOptions(0.1)));
  const std::vector<data::Example<>> batches{{ones({1, 6}), full({1}, 7, kLong)}};
  const Reals before = learner.everything();
  EXPECT_TRUE(throws([&] { fit(learner.model, cross_entropy, *learner.optimizer, batches, quietly(1)); }, {"7"}));
  EXPECT_EQ(learner.everything(), before);
}

/// On a GPU an index out of range reads as 0, so this stays finite.
Tensor gathered_loss(const Tensor& output, const Tensor& target) {
  return output.gather(1, target.unsqueeze(1)).mean();
}

TEST(SkippedSteps, IncludeOneWithAnIndexOutOfRange) {
  const std::vector<data::Example<>> batches{{ones({2, 6}), arange(2) * 7}};
  for (const MakeOptimizer& make_optimizer : every_optimizer()) {
    const Learner learner(test_device(), make_optimizer);
    for (const bool has_scale : {false, true}) {
      optional<autocast::Scope> scope;
      if (has_scale) scope.emplace(test_device(), kHalf);
      const Reals before = learner.everything();
      EXPECT_TRUE(throws([&] { fit(learner.model, gathered_loss, *learner.optimizer, batches, quietly(1)); }, {"7"}));
      EXPECT_EQ(learner.everything(), before);
      fit(learner.model, gathered_loss, *learner.optimizer, two_batches(), quietly(1));
      EXPECT_TRUE(has_scale || learner.everything() != before);
    }
  }
}

TEST(SkippedSteps, IncludeOneWithAProbabilityOutOfRange) {
  for (const Device device : devices_to_train_on()) {
    const Learner learner(device, maker_of<AdamW>(AdamWOptions(0.1)));
    const Criterion loss = [](const Tensor& output, const Tensor& target) {
      return binary_cross_entropy(output.sum(1).sigmoid(), target);
    };
    const auto train_towards = [&](double target) {
      const std::vector<data::Example<>> batches{{ones({2, 6}), arange(2.0) * target}};
      fit(learner.model, loss, *learner.optimizer, batches, quietly(1));
    };
    const Reals before = learner.everything();
    EXPECT_TRUE(throws([&] { train_towards(1.5); }, {"binary_cross_entropy", "1.5"}));
    EXPECT_TRUE(throws([&] { train_towards(-2); }, {"binary_cross_entropy", "-2"}));
    EXPECT_EQ(learner.everything(), before) << device;
    train_towards(1);
    EXPECT_NE(learner.everything(), before) << device;
  }
}

/// It throws if every target is ignored.
Tensor highest_kept_score(const Tensor& output, const Tensor& target) { return output.index({target >= 0}).max(); }

TEST(SkippedSteps, SpareLossesAndMetricsThatNeedATarget) {
  Criterion constant_if_empty = masked_mean();
  constant_if_empty.function::operator=([](const Tensor & output, const Tensor & target) {
    return (target >= 0).any().item<bool>() ? masked_mean()(output, target) : output.new_zeros({});
  });
  Criterion throws_if_empty = highest_kept_score;
  throws_if_empty.ignore_index = kIgnoredTarget;
  const FitOptions options = quietly(1).metrics({{"highest", highest_kept_score}});
  const MakeOptimizer make_optimizer = maker_of<AdamW>(AdamWOptions(0.1));
  for (const Device device : devices_to_train_on()) {
    const data::Example<> real{two_batches()[0].data.to(device), two_batches()[0].target.to(device)};
    const data::Example<> ignored{real.data, full_like(real.target, kIgnoredTarget)};
    for (const Criterion& loss : {constant_if_empty, throws_if_empty, Criterion(cross_entropy)}) {
      for (const FitOptions& each : {quietly(1), options}) {
        const Learner actual(device, make_optimizer);
        const Learner expected(device, make_optimizer);
        const History history = fit(actual.model, loss, *actual.optimizer, std::vector{ignored, real}, each);
        const History wanted = fit(expected.model, loss, *expected.optimizer, std::vector{real}, each);
        EXPECT_EQ(actual.everything(), expected.everything()) << device;
        const char* const score = each.metrics().empty() ? "loss" : "highest";
        EXPECT_EQ(history[score], wanted[score]);
      }
    }
  }
}

TEST(SkippedSteps, ReportAnIndexOutOfRangeBeforeABatchWithNoTargets) {
  const Learner learner(test_device(), maker_of<AdamW>(AdamWOptions(0.1)));
  const Tensor inputs = ones({1, 6}, test_device());
  const std::vector<data::Example<>> batches{{inputs, inputs.new_full({1}, 7, kLong)},
                                             {inputs, inputs.new_full({1}, kIgnoredTarget, kLong)}};
  int calls = 0;
  Criterion loss = [&calls](const Tensor& output, const Tensor& target) {
    return ++calls == 1 ? gathered_loss(output, target) : highest_kept_score(output, target);
  };
  loss.ignore_index = kIgnoredTarget;
  EXPECT_TRUE(throws([&] { fit(learner.model, loss, *learner.optimizer, batches, quietly(1).accumulate(2)); }, {"7"}));
}

TEST(PinnedBatches, MayShareOneBuffer) {
  if (!is_testing_cuda()) GTEST_SKIP();
  const std::vector<data::Example<>> batches = two_batches();
  const data::Example<> buffer{batches[0].data.cpu().pin_memory(), batches[0].target.cpu().pin_memory()};
  const auto refilled = batches | std::views::transform([&buffer](const data::Example<>& batch) {
                          return data::Example<>{buffer.data.copy_(batch.data), buffer.target.copy_(batch.target)};
                        });
  const MakeOptimizer make_optimizer = maker_of<AdamW>(AdamWOptions(0.1));
  for (const int accumulate : {1, 2, 3}) {
    const Learner actual(kCUDA, make_optimizer);
    const Learner expected(kCUDA, make_optimizer);
    fit(actual.model, cross_entropy, *actual.optimizer, refilled, quietly(1).accumulate(accumulate));
    fit(expected.model, cross_entropy, *expected.optimizer, batches, quietly(1).accumulate(accumulate));
    EXPECT_EQ(actual.everything(), expected.everything()) << accumulate;
    EXPECT_EQ(evaluate(actual.model, cross_entropy, refilled)["loss"],
              evaluate(actual.model, cross_entropy, batches)["loss"]);
  }
}

}  // namespace
}  // namespace wick::test
