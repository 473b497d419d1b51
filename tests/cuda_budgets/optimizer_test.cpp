// Optimizers, clipping, unscaling and the steps of `fit`.

#include <wick/wick.h>

#include "bench/gpu/models.h"
#include "tests/cuda_budgets/counts.h"
#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// The parameters of a model that is made on the GPU, each with a gradient.
template <class MakeModel>
std::vector<Tensor> parameters_with_gradients(const MakeModel& make_model, ScalarType dtype = kFloat) {
  const auto model = [&] {
    const DefaultDeviceGuard on_gpu(kCUDA);
    return make_model();
  }();
  model.ptr()->to(dtype);
  std::vector<Tensor> parameters = model->parameters();
  for (const Tensor& parameter : parameters) parameter.mutable_grad() = empty_like(parameter);
  return parameters;
}

std::vector<Tensor> resnet50_parameters(ScalarType dtype = kFloat) {
  return parameters_with_gradients([] { return bench::make_resnet50(); }, dtype);
}

void expect_one_launch_a_step(optim::Optimizer&& optimizer) {
  // The first step also fills the state, of which Adam has more tensors than one launch takes.
  const Counts first = counts_of([&] { optimizer.step(); });
  EXPECT_LE(first.launches, 3);
  const Counts second = counts_of([&] { optimizer.step(); });
  EXPECT_EQ(second.launches, 1);
  EXPECT_EQ(first.waits + second.waits, 0);
}

TEST(OptimizerBudgets, AStepOfResNet50IsOneLaunch) {
  for (const ScalarType dtype : {kFloat, kBFloat16}) {
    const std::vector<Tensor> parameters = resnet50_parameters(dtype);
    ASSERT_EQ(parameters.size(), 161);
    expect_one_launch_a_step(optim::SGD(parameters, optim::SGDOptions(0.1).momentum(0.9).weight_decay(1e-4)));
    expect_one_launch_a_step(optim::Adam(parameters));
    expect_one_launch_a_step(optim::RMSprop(parameters));
    expect_one_launch_a_step(optim::Adagrad(parameters));
  }
}

TEST(OptimizerBudgets, AStepOfGpt2IsOneLaunch) {
  for (const ScalarType dtype : {kFloat, kBFloat16}) {
    const std::vector<Tensor> parameters =
        parameters_with_gradients([] { return bench::Gpt2(bench::Gpt2Config()); }, dtype);
    ASSERT_EQ(parameters.size(), 148);
    expect_one_launch_a_step(optim::AdamW(parameters));
  }
}

TEST(OptimizerBudgets, ThousandsOfParametersTakeFewLaunches) {
  std::vector<Tensor> parameters;
  for (int i = 0; i < 2000; ++i) {
    const Tensor parameter =
        empty({4, 4, 3, 3}, dtype(i % 2 == 0 ? kFloat : kHalf).device(kCUDA), MemoryFormat::ChannelsLast);
    parameter.requires_grad_().mutable_grad() = empty_like(parameter);
    parameters.push_back(parameter);
  }
  optim::SGD optimizer(parameters, 0.1);
  EXPECT_EQ(counts_of([&] { optimizer.step(); }).launches, 8);
}

TEST(OptimizerBudgets, ClippingAndZeroingResNet50) {
  const std::vector<Tensor> parameters = resnet50_parameters();
  for (const double p : {2.0, 1.0, 3.0, 0.0, kInf}) {
    const Counts counts = counts_of([&] { nn::utils::clip_grad_norm_(parameters, 1, p); });
    EXPECT_LE(counts.launches, 10) << p;
    EXPECT_EQ(counts.waits, 1) << p;
  }
  EXPECT_EQ(counts_of([&] { nn::utils::clip_grad_value_(parameters, 1); }).launches, 1);
  optim::SGD optimizer(parameters, 0.1);
  EXPECT_EQ(counts_of([&] { optimizer.zero_grad(/*set_to_none=*/false); }).launches, 1);
}

TEST(OptimizerBudgets, ClippingResNet50OfTwoDtypes) {
  const std::vector<Tensor> parameters = resnet50_parameters(kBFloat16);
  for (const Tensor& parameter : parameters) {
    if (parameter.dim() > 1) continue;
    parameter.mutable_grad().reset();
    parameter.set_data(empty_like(parameter, kFloat));
    parameter.mutable_grad() = empty_like(parameter);
  }
  EXPECT_LE(counts_of([&] { nn::utils::clip_grad_norm_(parameters, 1); }).launches, 10);
}

struct KeepsItsGradients : nn::LinearImpl {
  using LinearImpl::LinearImpl;

  void zero_grad(bool /*set_to_none*/) override { ++calls; }

  int calls = 0;
};

TEST(OptimizerBudgets, ZeroingTakesALaunchForEachModuleAndRespectsOverrides) {
  const auto own = std::make_shared<KeepsItsGradients>(2, 2);
  nn::ModuleList model(nn::Linear(2, 2),
                       nn::Sequential(nn::Linear(2, 2), nn::LayerNorm(nn::LayerNormOptions({2})), own));
  model->to(kCUDA);
  for (const Tensor& parameter : model->parameters()) parameter.mutable_grad() = empty_like(parameter);
  EXPECT_EQ(counts_of([&] { model->zero_grad(/*set_to_none=*/false); }).launches, 3);
  EXPECT_EQ(own->calls, 1);
  for (const auto& parameter : model->named_parameters())
    EXPECT_EQ(parameter->grad()._version(), parameter.key().starts_with("1.2.") ? 0 : 1) << parameter.key();
}

TEST(OptimizerBudgets, UnscalingResNet50) {
  optim::SGD optimizer(resnet50_parameters(), 0.1);
  GradScaler scaler;
  const Counts unscaling = counts_of([&] { scaler.unscale_(optimizer); });
  EXPECT_EQ(unscaling.launches, 2);
  EXPECT_EQ(unscaling.waits, 0);
  const Counts rest = counts_of([&] {
    scaler.step(optimizer);
    scaler.update();
  });
  EXPECT_EQ(rest.launches, 2);
  EXPECT_EQ(rest.waits, 1);
}

/// Notes the waits of each step of `fit`, from the end of the one before.
class StepWatcher final : public Callback {
 public:
  void on_epoch_begin(Training& /*training*/) override { at_start_ = total_counts(); }
  void on_before_optimizer_step(Training& /*training*/) override { before_optimizer_ = total_counts(); }

  void on_step_end(Training& training) override {
    const Counts now = total_counts();
    EXPECT_EQ(before_optimizer_.waits, at_start_.waits);
    EXPECT_EQ(now.waits - at_start_.waits, 1);
    // The simulation runs only what the host waits for, so nothing can have been queued after the wait.
    EXPECT_TRUE(cuda::current_stream().query());
    at_start_ = now;
    // Every number reads as 0 here, so the epoch may seem to have no targets.
    if (++steps == 2) training.stop();
  }

  int steps = 0;

 private:
  Counts at_start_;
  Counts before_optimizer_;
};

void expect_one_wait_a_step(const Criterion& loss, FitOptions options, const data::Example<>& batch) {
  nn::Sequential model(nn::Linear(batch.data.size(-1), 8), nn::ReLU(), nn::Dropout(0.1), nn::Linear(8, 5));
  model->to(kCUDA);
  optim::AdamW optimizer(model->parameters());
  const auto watcher = std::make_shared<StepWatcher>();
  fit(model, loss, optimizer, std::vector(8, batch), options.verbose(false).callbacks({watcher}));
  EXPECT_EQ(watcher->steps, 2);
}

TEST(FitBudgets, AStepWaitsOnceAfterItsLastLaunch) {
  const data::Example<> on_cpu{ones({4, 6, 3}), ones({4, 6}, kLong)};
  const data::Example<> on_gpu{on_cpu.data.cuda(), on_cpu.target.cuda()};
  const Tensor class_weights = ones({5}, kCUDA);
  const Criterion flat = [](const Tensor& scores, const Tensor& classes) {
    return cross_entropy_loss(scores.flatten(0, 1), classes.flatten());
  };
  const Criterion shifted = [&](const Tensor& scores, const Tensor& classes) {
    return cross_entropy_loss(scores.slice(1, 0, -1).flatten(0, 1), classes.slice(1, 1).flatten(), class_weights);
  };
  const FitOptions everything =
      FitOptions(1).metrics({metrics::accuracy(), metrics::top_k_accuracy(2)}).max_grad_norm(1).accumulate(3);
  for (const data::Example<>& batch : {on_cpu, on_gpu}) {
    for (const Criterion& loss : {flat, shifted}) {
      expect_one_wait_a_step(loss, FitOptions(1), batch);
      for (const ScalarType dtype : {kBFloat16, kHalf}) {
        const autocast::Scope scope(kCUDA, dtype);
        expect_one_wait_a_step(loss, everything, batch);
      }
    }
  }
}

TEST(FitBudgets, NeitherALossModuleNorAMarginAddsAWait) {
  const data::Example<> batch{ones({4, 3}, kCUDA), ones({4}, kLong).cuda()};
  const FitOptions options = FitOptions(1).metrics({metrics::accuracy()});
  expect_one_wait_a_step(nn::CrossEntropyLoss(), options, batch);
  const auto with_margin = [](const Tensor& scores, const Tensor& classes) {
    return cross_entropy_loss(scores - 1, classes.clone());
  };
  expect_one_wait_a_step(with_margin, options, batch);
}

TEST(FitBudgets, NeitherProbabilitiesNorPinnedBatchesAddAWait) {
  const Criterion loss = [](const Tensor& scores, const Tensor& wanted) {
    return binary_cross_entropy(scores.sigmoid(), wanted);
  };
  expect_one_wait_a_step(loss, FitOptions(1), {ones({4, 3}), ones({4, 5})});
  expect_one_wait_a_step(loss, FitOptions(1).accumulate(3), {ones({4, 3}).pin_memory(), ones({4, 5}).pin_memory()});
}

TEST(FitBudgets, TargetsOnTheGpuAddNoLaunchesForEachParameter) {
  nn::Sequential model;
  for (int i = 0; i < 50; ++i) model->push_back(nn::Linear(3, 3));
  model->to(kCUDA);
  optim::SGD optimizer(model->parameters(), 0.1);
  const auto launches_with_targets_on = [&](Device device) {
    const std::vector<data::Example<>> batches(4, {ones({4, 3}), ones({4}, kLong).to(device)});
    const auto stop = callbacks::after_each_step([](Training& training) { training.stop(); });
    const FitOptions options = FitOptions(1).accumulate(2).verbose(false).callbacks({stop});
    return counts_of([&] { fit(model, nn::CrossEntropyLoss(), optimizer, batches, options); }).launches;
  };
  EXPECT_LE(launches_with_targets_on(kCUDA), launches_with_targets_on(kCPU));
}

TEST(FitBudgets, ALargeBatchIsCopiedWithoutAWait) {
  expect_one_wait_a_step(nn::MSELoss(), FitOptions(1), {empty({5, 1 << 20}), ones({5, 5})});
}

}  // namespace
}  // namespace wick::test
