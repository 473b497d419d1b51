// Each test trains a model on the ranks' shares of the batches, and a twin in this process alone on the whole of them.

#include <wick/distributed.h>

#include "tests/train/problem.h"

#include <unistd.h>

namespace wick::test {
namespace {

using distributed::DistributedOptimizer;
using distributed::DistributedOptions;
using Batch = data::Example<>;

optim::SGD sgd_for(const std::vector<Tensor>& parameters) {
  return optim::SGD(parameters, optim::SGDOptions(0.2).momentum(0.9).weight_decay(0.01));
}

Batch batch_of(int64_t count, uint64_t seed) {
  const Points points(count, seed);
  return {points.inputs.to(test_device()), points.classes.to(test_device())};
}

Batch rows_of(const Batch& batch, int64_t first, int64_t count) {
  return {batch.data.narrow(0, first, count), batch.target.narrow(0, first, count)};
}

template <class Model>
Tensor loss_of(Model& model, const Batch& batch) {
  return cross_entropy(model->forward(batch.data), batch.target);
}

class Distributed : public testing::Test {
 protected:
  /// The shares differ in size unless the ranks divide the batch.
  Batch share_of(const Batch& batch) const {
    const auto start = [&](int64_t rank) { return batch.data.size(0) * rank / world.size(); };
    return rows_of(batch, start(world.rank()), start(world.rank() + 1) - start(world.rank()));
  }

  void step_twin(const Batch& batch) {
    alone.zero_grad();
    loss_of(twin, batch).backward();
    alone.step();
  }

  void expect_to_match(const nn::Module& trained, const nn::Module& expected) const {
    const Tensor weights = weights_of(trained);
    EXPECT_TRUE(matches(weights, weights_of(expected), 1e-5));
    EXPECT_TRUE(matches(weights, world.all_gather(weights)[0])) << "the ranks differ in their bits";
  }
  void expect_to_match() const { expect_to_match(*model, *twin); }

  distributed::World world;
  nn::Sequential twin = make_plain_model(0);
  optim::SGD alone = sgd_for(twin->parameters());
  /// Each rank starts with other weights, and each parameter has a bucket of its own.
  nn::Sequential model = make_plain_model(world.rank());
  DistributedOptimizer optimizer{world, sgd_for(model->parameters()), DistributedOptions().bucket_bytes(1)};
};

TEST_F(Distributed, EndsAsOneProcessDoesOnTheWholeBatch) {
  for (int step = 0; step < 10; ++step) {
    optimizer.zero_grad();
    loss_of(model, share_of(batch_of(12, step))).backward();
    optimizer.step();
    step_twin(batch_of(12, step));
  }
  expect_to_match();
  const bool is_alone = world.size() == 1;
  EXPECT_EQ(optimizer.stats().averages, is_alone ? 0 : 10);
  EXPECT_EQ(optimizer.stats().bytes, is_alone ? 0 : 10 * 4 * 163);
}

TEST_F(Distributed, ReducesABucketBeforeBackwardEnds) {
  if (world.size() == 1) GTEST_SKIP() << "there is only one rank";
  nn::Linear first(6, 6);
  nn::Linear last(6, 3);
  // The optimizer lists the layers in reverse, so the reducer must learn their order from the graph.
  DistributedOptimizer early(world, sgd_for({last->weight, last->bias, first->weight, first->bias}),
                             DistributedOptions().bucket_bytes(1));
  const Tensor hidden = first(ones({2, 6}));
  int64_t reduced = 0;
  hidden.register_hook([&](const Tensor& /*gradient*/) {
    for (int polls = 0; polls < 30'000 && (reduced = early.stats().buckets) < 2; ++polls) usleep(1000);
    EXPECT_FALSE(first->weight.grad().defined());
  });
  last(hidden).sum().backward();
  EXPECT_EQ(reduced, 2);
  EXPECT_EQ(early.stats().buckets, 4);
}

TEST_F(Distributed, ClipsAfterTheAverageAndFollowsASchedule) {
  optim::OneCycleLR schedule(optimizer, 0.5, 6);
  optim::OneCycleLR twins_schedule(alone, 0.5, 6);
  for (int step = 0; step < 5; ++step, schedule.step(), twins_schedule.step()) {
    optimizer.zero_grad(/*set_to_none=*/false);
    alone.zero_grad();
    loss_of(model, share_of(batch_of(12, step))).backward();
    loss_of(twin, batch_of(12, step)).backward();
    EXPECT_NEAR(nn::utils::clip_grad_norm_(model->parameters(), 0.1),
                nn::utils::clip_grad_norm_(twin->parameters(), 0.1), 1e-5);
    optimizer.step();
    alone.step();
  }
  expect_to_match();
}

TEST_F(Distributed, AccumulatesWithAndWithoutNoSync) {
  // The passes that are left unsynchronised.
  for (const int quiet : {0, 2, 3}) {
    optimizer.zero_grad();
    alone.zero_grad();
    const int64_t before = optimizer.stats().averages;
    for (int pass = 0; pass < 3; ++pass) {
      optional<DistributedOptimizer::NoSync> pause;
      if (pass < quiet) pause.emplace(optimizer);
      loss_of(model, share_of(batch_of(6, pass))).backward();
      loss_of(twin, batch_of(6, pass)).backward();
    }
    optimizer.step();
    alone.step();
    EXPECT_EQ(optimizer.stats().averages - before, world.size() == 1 ? 0 : quiet == 0 ? 3 : 1);
  }
  expect_to_match();
}

TEST_F(Distributed, WeighsUnevenAndEmptyBatches) {
  for (const int64_t count : {7, 1, 5, 2}) {
    const Batch own = share_of(batch_of(count, count));
    optimizer.zero_grad();
    optimizer.set_batch_size(own.data.size(0));
    // The loss of no examples is NaN, and one rank of three does not even compute it.
    if (own.data.size(0) > 0 || world.rank() == 0) loss_of(model, own).backward();
    optimizer.step();
    step_twin(batch_of(count, count));
  }
  expect_to_match();
}

TEST_F(Distributed, JoinsRanksThatRunOutOfBatches) {
  for (int epoch = 0; epoch < 2; ++epoch) {
    // Rank r has r + 1 batches.
    for (int step = 0; step < world.size(); ++step) {
      const Batch batch = batch_of(4 * world.size(), step);
      step_twin(rows_of(batch, 4 * step, 4 * (world.size() - step)));
      if (step > world.rank()) continue;
      optimizer.zero_grad();
      loss_of(model, share_of(batch)).backward();
      optimizer.step();
    }
    optimizer.join();
    expect_to_match();
  }
}

TEST_F(Distributed, JoinLevelsAScalerAndAScheduler) {
  GradScaler scaler(GradScalerOptions().init_scale(1).growth_interval(1));
  optim::StepLR schedule(optimizer, 2, 0.5);
  const auto run_epoch = [&](int steps) {
    for (int step = 0; step < steps; ++step, schedule.step()) {
      optimizer.zero_grad();
      scaler.scale(loss_of(model, batch_of(4, world.rank()))).backward();
      scaler.step(optimizer);
      scaler.update();
    }
  };
  for (int epoch = 0; epoch < 2; ++epoch) {
    run_epoch(world.rank() + 1);
    optimizer.join(scaler, schedule);
    expect_to_match(*model, *model);
  }
  EXPECT_EQ(scaler.get_scale(), 1 << (2 * world.size()));
  EXPECT_EQ(schedule.get_last_lr()[0], 0.2 / (1 << world.size()));

  run_epoch(world.rank() + 1);
  optimizer.join();
  EXPECT_EQ(static_cast<bool>(throws([&] { run_epoch(2); }, {"pass the scaler to join()"})), world.size() > 1);
}

TEST_F(Distributed, ThrowsWhenRatesOrWeightsDriftApart) {
  if (world.size() == 1) GTEST_SKIP() << "there is only one rank";
  const auto step = [this] {
    optimizer.zero_grad();
    loss_of(model, batch_of(4, world.rank())).backward();
    optimizer.step();
  };
  auto& options = static_cast<optim::SGDOptions&>(optimizer.param_groups()[0].options());
  options.lr(world.rank() == 1 ? 0.1 : 0.2);
  EXPECT_TRUE(throws(step, {"the learning rate of group 0 is 0.2 at rank 0, and 0.1 at rank 1"}));
  options.lr(0.2).momentum(world.rank() == 1 ? 0.5 : 0.9);
  EXPECT_TRUE(throws(step, {"momentum of group 0"}));
  options.momentum(0.9);
  step();
  if (world.rank() == 1) model->state_dict()["2.weight"][1][1].add_(1e-3);
  EXPECT_TRUE(throws(step, {"the weights of parameter 2", "rank 1"}));
  world.broadcast(model->state_dict());
  step();
}

TEST_F(Distributed, AveragesAndComparesBothPartsOfAComplexParameter) {
  const Tensor weight = zeros({1}, dtype(kComplexFloat).device(test_device())).requires_grad_();
  DistributedOptimizer sgd(world, optim::SGD({weight}, 1));
  const auto step = [&] {
    sgd.zero_grad();
    ((real(weight) - (imag(weight) * 2)) * (world.rank() + 1)).sum().backward();
    sgd.step();
  };
  step();
  const double mean = (world.size() + 1) / 2.0;
  EXPECT_TRUE(holds(view_as_real(weight).flatten(), {-mean, 2 * mean}));
  if (world.size() == 1) return;
  // The conjugate has the same real part and the same norm.
  if (world.rank() == 1) imag(weight.detach()).neg_();
  EXPECT_TRUE(throws(step, {"the weights of parameter 0", "rank 1"}));
}

TEST_F(Distributed, RefusesToMisweighOrDropWhatHasAccumulated) {
  if (world.size() == 1) GTEST_SKIP() << "there is only one rank";
  const auto pause = optimizer.no_sync();
  loss_of(model, batch_of(4, 0)).backward();
  EXPECT_TRUE(throws([&] { optimizer.set_batch_size(3); }, {"set_batch_size", "no_sync"}));
  EXPECT_TRUE(throws([&] { optimizer.join(); }, {"join", "no_sync"}));
}

TEST_F(Distributed, AveragesGradientsThatWereSetByHand) {
  loss_of(model, batch_of(4, 0)).backward();
  const auto gradients = autograd::grad({loss_of(model, share_of(batch_of(6, 1)))}, model->parameters());
  for (size_t i = 0; i < gradients.size(); ++i) model->parameters()[i].mutable_grad() = gradients[i];
  optimizer.step();
  step_twin(batch_of(6, 1));
  expect_to_match();
}

TEST_F(Distributed, ASchedulerOfTheInnerOptimizerThrows) {
  auto inner = std::make_unique<optim::SGD>(twin->parameters(), 1);
  optim::StepLR schedule(*inner, 1);
  const DistributedOptimizer outer(world, std::move(inner));
  EXPECT_TRUE(throws([&] { schedule.step(); }, {"no parameter groups"}));
}

struct Branches : nn::Module {
  Branches() {
    manual_seed(1);
    for (int i = 0; i < 4; ++i) heads.emplace_back(register_module(str(i), nn::Linear(6, 3)));
    tied = register_parameter("tied", eye(6));
    register_parameter("again", tied);
    frozen = register_parameter("frozen", ones({6}), /*requires_grad=*/false);
    to(test_device());
  }

  Tensor loss(const Batch& batch, int head) {
    return cross_entropy(heads[head]((batch.data * frozen).mm(tied).tanh().mm(tied)), batch.target);
  }

  std::vector<nn::Linear> heads;
  Tensor tied;
  Tensor frozen;
};

TEST_F(Distributed, HandlesUnusedTiedAndFrozenParameters) {
  Branches own;
  Branches whole;
  DistributedOptimizer spread(world, optim::AdamW(own.parameters(), 0.01), DistributedOptions().bucket_bytes(100));
  optim::AdamW single(whole.parameters(), 0.01);
  for (int step = 0; step < 6; ++step) {
    for (const Branches* each : {&own, &whole}) each->frozen.requires_grad_(step >= 3);
    spread.zero_grad();
    single.zero_grad();
    own.loss(batch_of(4, step + world.rank()), (step + world.rank()) % 3).backward();
    for (int rank = 0; rank < world.size(); ++rank) {
      (whole.loss(batch_of(4, step + rank), (step + rank) % 3) / world.size()).backward();
    }
    EXPECT_FALSE(own.heads[3]->weight.grad().defined());
    spread.step();
    single.step();
  }
  expect_to_match(own, whole);
}

TEST_F(Distributed, FollowsABackwardWithinBackward) {
  const auto with_inner_pass = [](nn::Sequential& net, const Batch& batch) {
    const Tensor hidden = net->at<nn::LinearImpl>(0).forward(batch.data);
    // By now the last layer's buckets have been sent.
    hidden.register_hook([&](const Tensor& /*gradient*/) {
      const AutoGradMode with_grad(true);
      net->at<nn::LinearImpl>(2).forward(hidden.detach()).square().mean().backward();
    });
    net->at<nn::LinearImpl>(2).forward(hidden).mean().backward();
  };
  with_inner_pass(model, share_of(batch_of(6, 0)));
  with_inner_pass(twin, batch_of(6, 0));
  optimizer.step();
  alone.step();
  expect_to_match();
}

TEST_F(Distributed, TrainsACompiledModelThroughAClosure) {
  for (const nn::Sequential& each : {model, twin}) each->parameters()[0].requires_grad_(false);
  const auto fast = compile(model, CompileOptions().fullgraph(true));
  DistributedOptimizer moved(std::move(optimizer));
  for (int step = 0; step < 4; ++step) {
    const Tensor mean = moved.step([&] {
      moved.zero_grad();
      Tensor loss = loss_of(fast, share_of(batch_of(12, step)));
      loss.backward();
      return loss;
    });
    EXPECT_TRUE(matches(mean, loss_of(twin, batch_of(12, step)), 1e-5));
    step_twin(batch_of(12, step));
  }
  EXPECT_EQ(fast.stats().replays, 3);
  expect_to_match();
}

TEST_F(Distributed, TakesTheStateAndTheGroupsOfAPlainOptimizer) {
  step_twin(batch_of(6, 9));
  std::stringstream file;
  save(alone, file);
  load(optimizer, file);
  model->load_state_dict(twin->state_dict());
  std::stringstream again;
  save(optimizer, again);
  EXPECT_EQ(again.str(), file.str());

  const Tensor late = full({}, world.rank(), dtype(kDouble).requires_grad(true));
  optimizer.add_param_group(optim::OptimizerParamGroup({late}));
  (loss_of(model, share_of(batch_of(6, 1))) + (late * world.rank()).to(test_device())).backward();
  optimizer.step();
  step_twin(batch_of(6, 1));
  expect_to_match();
  EXPECT_TRUE(holds(late, {-0.2 * (world.size() - 1) / 2}, 1e-12));
}

TEST_F(Distributed, AllSkipAStepInWhichOneOverflows) {
  GradScaler scaler;
  {
    const auto pause = optimizer.no_sync();
    scaler.scale(loss_of(model, batch_of(4, 0)) * (world.rank() == 0 ? kInf : 1)).backward();
  }
  EXPECT_FALSE(scaler.step(optimizer));
  expect_to_match();
}

TEST_F(Distributed, GoesOnAfterABackwardThatThrewEverywhere) {
  const Tensor hidden = model->at<nn::LinearImpl>(0).forward(batch_of(4, 0).data);
  hidden.register_hook([](const Tensor& /*gradient*/) { throw Error("planted"); });
  EXPECT_TRUE(throws([&] { model->at<nn::LinearImpl>(2).forward(hidden).sum().backward(); }, {"planted"}));
  optimizer.zero_grad();
  loss_of(model, share_of(batch_of(6, 1))).backward();
  optimizer.step();
  step_twin(batch_of(6, 1));
  expect_to_match();
}

TEST_F(Distributed, FitMatchesOneProcessWithUnevenShares) {
  std::vector<Batch> whole;
  std::vector<Batch> own;
  for (const int64_t count : {12, 7, 1}) {
    whole.push_back(batch_of(count, count));
    if (share_of(whole.back()).data.size(0) > 0) own.push_back(share_of(whole.back()));
  }
  const auto options = [](const std::vector<Batch>& batches) {
    return quietly(3).validation(batches).metrics({metrics::accuracy()}).max_grad_norm(0.5);
  };
  const History history = fit(model, cross_entropy, optimizer, own, options(own));
  const History expected = fit(twin, cross_entropy, alone, whole, options(whole));
  expect_to_match();
  for (const char* name : {"loss", "accuracy", "val_loss", "val_accuracy"}) {
    EXPECT_TRUE(holds(make(history[name], kDouble), expected[name], 1e-5)) << name;
  }

  // The batch sizes that fit set for its last step no longer apply.
  optimizer.zero_grad();
  loss_of(model, share_of(batch_of(6, 0))).backward();
  optimizer.step();
  step_twin(batch_of(6, 0));
  expect_to_match();
}

TEST_F(Distributed, FitAccumulatesAsOneLargeBatchWithOneAverageForEachStep) {
  const nn::CrossEntropyLoss loss(
      nn::CrossEntropyLossOptions().weight(make({0.3, 1, 2.5}).to(test_device())).ignore_index(1));
  std::vector<Batch> whole;
  std::vector<Batch> own;
  // In the last step, a rank whose share is one example has a short group.
  for (const int64_t count : {18, 12, 3}) {
    whole.push_back(batch_of(count, count));
    const Batch share = share_of(whole.back());
    const int64_t rows = share.data.size(0);
    own.push_back(rows_of(share, 0, (rows + 1) / 2));
    if (rows > 1) own.push_back(rows_of(share, (rows + 1) / 2, rows / 2));
  }
  const History history = fit(model, loss, optimizer, own, quietly(2).accumulate(2).max_grad_norm(0.5));
  const History expected = fit(twin, loss, alone, whole, quietly(2).max_grad_norm(0.5));
  expect_to_match();
  EXPECT_TRUE(holds(make(history["loss"], kDouble), expected["loss"], 1e-5));
  EXPECT_EQ(optimizer.stats().averages, world.size() == 1 ? 0 : 6);
}

TEST_F(Distributed, FitResumesWithOtherRanksOnlyBetweenEpochs) {
  if (world.size() == 1) GTEST_SKIP() << "there is only one rank";
  const std::vector batches(4, batch_of(4, 0));
  const ScratchFolder folder;
  std::ostringstream printed;
  const auto options = [&](int64_t epochs) {
    return FitOptions(epochs).output(&printed).callbacks({callbacks::checkpoints(folder.path())});
  };
  FitOptions stopping = options(1);
  stopping.callbacks().push_back(callbacks::after_each_step([](Training& training) { training.stop(); }));
  fit(twin, cross_entropy, alone, batches, stopping);
  const auto resume = [&] { return fit(model, cross_entropy, optimizer, batches, options(2)); };
  EXPECT_TRUE(throws(resume, {"the number of ranks has changed from 1", "finish that epoch"}));
  fit(twin, cross_entropy, alone, batches, options(1));
  EXPECT_EQ(resume().resumed_from, folder / "latest.safetensors");
}

TEST_F(Distributed, FitEndsOnAllRanksWhenOneStopsOrDiverges) {
  const bool is_last = world.rank() == world.size() - 1;
  const std::vector batches(4, batch_of(4, 0));
  int64_t steps = 0;
  const auto stop = callbacks::after_each_step([&](Training& training) {
    if (++steps == 6 && is_last) training.stop();
  });
  EXPECT_EQ(fit(model, cross_entropy, optimizer, batches, quietly(3).callbacks({stop})).ending, Ending::Stopped);
  EXPECT_EQ(steps, 6);
  const auto failing = [is_last](const Tensor& output, const Tensor&) { return output.sum() * (is_last ? kNan : 1); };
  EXPECT_TRUE(throws([&] { fit(model, failing, optimizer, batches, quietly(1)); }, {"nan at step 1 of epoch 1"}));
}

}  // namespace
}  // namespace wick::test
