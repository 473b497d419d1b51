// A run that is resumed by a program that has been edited.

#include "tests/train/problem.h"

#include <filesystem>

namespace wick::test {
namespace {

using Batches = std::vector<data::Example<>>;
using Callbacks = std::vector<std::shared_ptr<Callback>>;

std::shared_ptr<Callback> stop_at(int64_t step) {
  return callbacks::after_each_step([step](Training& training) {
    if (training.steps() == step) training.stop();
  });
}

void halve_rate(Training& training) {
  optim::OptimizerOptions& options = training.optimizer().param_groups()[0].options();
  options.set_lr(options.get_lr() / 2);
}

/// Records which of its two methods a resumed run has called.
struct LoadLog : Callback {
  void load(serialize::InputArchive& /*archive*/) override { calls += "load "; }
  void load_without_best_scores(serialize::InputArchive& /*archive*/) override { calls += "without "; }

  std::string calls;
};

Reals last(size_t count, const Reals& values) { return {values.end() - static_cast<int64_t>(count), values.end()}; }

class ChangedProgram : public testing::Test {
 protected:
  /// By default an epoch has 4 steps.
  History train(optim::Optimizer& optimizer, int64_t epochs, Callbacks more = {}, size_t batch_size = 8) {
    printed.str("");
    more.push_back(callbacks::checkpoints(folder / run));
    return fit(model, cross_entropy, optimizer, loader_of(Points(examples), batch_size),
               FitOptions(epochs).output(&printed).callbacks(more));
  }

  /// Makes a new model and returns its optimizer, as when a program starts.
  optim::SGD fresh_sgd(const optim::SGDOptions& options) {
    model = make_plain_model();
    return optim::SGD(model->parameters(), options);
  }

  ScratchFolder folder;
  std::string run = "run";
  int64_t examples = 32;
  nn::Sequential model = make_plain_model();
  std::ostringstream printed;
};

TEST_F(ChangedProgram, TakesNewOptionsAndSaysSo) {
  optim::SGD first = fresh_sgd(optim::SGDOptions(0.5).momentum(0.9));
  train(first, 1);
  optim::SGD second = fresh_sgd(optim::SGDOptions(0.25).momentum(0.9).weight_decay(0.01));
  EXPECT_EQ(train(second, 2)["lr"], (Reals{0.5, 0.25}));
  EXPECT_EQ(static_cast<optim::SGDOptions&>(second.param_groups()[0].options()).weight_decay(), 0.01);
  EXPECT_TRUE(mentions(printed.str(), {"Resuming from", "lr has changed from 0.5 to 0.25", "weight_decay"}));
  second.param_groups()[0].options().set_lr(0.125);
  EXPECT_EQ(train(second, 3)["lr"], (Reals{0.5, 0.25, 0.125}));
}

TEST_F(ChangedProgram, KeepsWhatACallbackHasDoneToTheRate) {
  const Callbacks halving{callbacks::after_each_epoch(halve_rate)};
  optim::SGD first = fresh_sgd(1);
  train(first, 1, halving);
  train(first, 2, halving);
  optim::SGD same = fresh_sgd(1);
  train(same, 3, halving);
  optim::SGD lower = fresh_sgd(0.5);
  EXPECT_EQ(train(lower, 4, halving)["lr"], (Reals{1, 0.5, 0.25, 0.0625}));

  optim::SGD scheduled = fresh_sgd(0.5);
  optim::StepLR schedule(scheduled, 1);
  EXPECT_TRUE(throws([&] { train(scheduled, 5, {callbacks::schedule_each_epoch(schedule)}); },
                     {"a schedule has been added", "cannot be replayed", "resume(false)"}));
}

TEST_F(ChangedProgram, DropsWhatARemovedCallbackHadDoneToTheRate) {
  optim::SGD first = fresh_sgd(1);
  train(first, 2, {callbacks::after_each_epoch(halve_rate)});
  optim::SGD second = fresh_sgd(1);
  EXPECT_EQ(train(second, 3)["lr"], (Reals{1, 0.5, 1}));
  EXPECT_TRUE(mentions(printed.str(), {"has been removed"}));
}

TEST_F(ChangedProgram, RestartsAScheduleAtItsFirstRate) {
  optim::SGD optimizer = fresh_sgd(1);
  optim::StepLR schedule(optimizer, 1, 0.5);
  train(optimizer, 2, {callbacks::schedule_each_epoch(schedule)});
  optimizer.param_groups()[0].options().set_lr(1);
  EXPECT_EQ(train(optimizer, 4, {callbacks::schedule_each_epoch(schedule)})["lr"], (Reals{1, 0.5, 1, 0.5}));
}

TEST_F(ChangedProgram, ForgetsItsBestScoresWhenTheLossIsAnother) {
  const Points points(32);
  const Batches batches{{points.inputs, points.classes}};
  const auto log = std::make_shared<LoadLog>();
  const auto train_with = [&](double scale, int64_t epochs) {
    optim::SGD optimizer = fresh_sgd(0.02);
    optim::ReduceLROnPlateauScheduler plateau(optimizer, optim::ReduceLROnPlateauScheduler::min, 0.1F, 0);
    const auto loss = [scale](const Tensor& output, const Tensor& target) {
      return cross_entropy(output, target) * scale;
    };
    printed.str("");
    return fit(model, loss, optimizer, batches,
               FitOptions(epochs).output(&printed).validation(batches).callbacks(
                   {log, callbacks::early_stopping(1), callbacks::schedule_each_epoch(plateau),
                    callbacks::checkpoints(folder / run)}));
  };
  train_with(1, 2);
  train_with(1, 3);
  EXPECT_EQ(printed.str().find("forgotten"), std::string::npos);
  EXPECT_EQ(train_with(4, 6)["lr"], Reals(6, 0.02));
  EXPECT_TRUE(mentions(printed.str(), {"forgotten", "best.1.safetensors"}));
  EXPECT_EQ(log->calls, "load without ");
}

TEST_F(ChangedProgram, RefusesALayerWhoseWeightsWouldMeanSomethingElse) {
  const Batches batches{{noise({4, 1, 9}), noise({4, 1, 1})}};
  const auto train_with = [&](int64_t dilation, double momentum, int64_t epochs) {
    nn::Sequential layers(nn::Conv1d(nn::Conv1dOptions(1, 1, 2).dilation(dilation)),
                          nn::BatchNorm1d(nn::BatchNorm1dOptions(1).momentum(momentum)), nn::AdaptiveAvgPool2d(1));
    optim::SGD optimizer(layers->parameters(), 0.1);
    fit(layers, nn::MSELoss(), optimizer, batches,
        FitOptions(epochs).output(&printed).callbacks({callbacks::checkpoints(folder / run)}));
  };
  train_with(2, 0.1, 1);
  train_with(2, 0.5, 2);
  EXPECT_TRUE(mentions(printed.str(), {"the layer '1' has changed", "momentum=0.5"}));
  EXPECT_TRUE(throws([&] { train_with(4, 0.5, 3); }, {"the layer '0'", "dilation=4", "resume(false)"}));
}

TEST_F(ChangedProgram, ReachesTheRatesOfItsNewSchedules) {
  const auto program = [this](double rate, int64_t epochs, size_t batch_size) {
    optim::SGD optimizer = fresh_sgd(rate);
    optim::LinearLR warm_up(optimizer, 0.1, 1, 3);
    optim::CosineAnnealingLR cosine(optimizer, epochs, 0.001);
    const Callbacks schedules{callbacks::schedule_each_step(warm_up), callbacks::schedule_each_epoch(cosine)};
    return train(optimizer, epochs, schedules, batch_size)["lr"];
  };
  // The first schedule ends at its lowest rate, so scaling the saved rate could not give that of the second.
  program(0.5, 2, 8);
  const Reals resumed = program(0.25, 4, 16);
  EXPECT_TRUE(mentions(printed.str(), {"t_max has changed from 2 to 4"}));
  run = "whole";
  EXPECT_EQ(last(2, resumed), last(2, program(0.25, 4, 16)));

  optim::SGD constant = fresh_sgd(0.25);
  EXPECT_EQ(train(constant, 5)["lr"].back(), 0.25);
}

TEST_F(ChangedProgram, ReplaysAPlateauOverTheHistory) {
  const auto program = [this](double rate, int64_t epochs) {
    optim::SGD optimizer = fresh_sgd(rate);
    optim::ReduceLROnPlateauScheduler plateau(optimizer, optim::ReduceLROnPlateauScheduler::min, 0.5, /*patience=*/0,
                                              /*threshold=*/0.99);
    return train(optimizer, epochs, {callbacks::schedule_each_epoch(plateau)})["lr"];
  };
  program(0.5, 3);
  EXPECT_EQ(program(0.25, 4), (Reals{0.5, 0.5, 0.25, 0.0625}));
}

TEST_F(ChangedProgram, MayCallFitAgainWithTheSameObjects) {
  optim::SGD optimizer = fresh_sgd(1);
  optim::StepLR schedule(optimizer, 2, 0.5);
  const auto stepping = callbacks::schedule_each_step(schedule);
  const auto crash = callbacks::after_each_step([](Training& training) {
    if (training.steps() == 7) throw Error("crash");
  });
  EXPECT_TRUE(throws([&] { train(optimizer, 2, {stepping, crash}); }, {"crash"}));
  EXPECT_EQ(train(optimizer, 3, {stepping})["lr"], (Reals{1, 0.25, 0.0625}));
  optimizer.param_groups()[0].options().set_lr(0.5);
  EXPECT_EQ(train(optimizer, 4, {stepping})["lr"].back(), 0.5);
}

TEST_F(ChangedProgram, TakesOtherBatchesOnlyBetweenEpochs) {
  optim::SGD optimizer = fresh_sgd(0.1);
  train(optimizer, 2, {stop_at(6)});
  const std::string checkpoint = bytes_in(folder / "run/latest.safetensors");
  EXPECT_TRUE(
      throws([&] { train(optimizer, 2, {}, 16); }, {"number of batches has changed from 4 to 2", "batch size"}));
  EXPECT_TRUE(throws([&] { train(optimizer, 2, {}, 9); }, {"batch size has changed", "16 examples", "18"}));
  examples = 31;
  EXPECT_TRUE(throws([&] { train(optimizer, 2); }, {"number of examples has changed from 32 to 31"}));
  EXPECT_EQ(bytes_in(folder / "run/latest.safetensors"), checkpoint);
  examples = 32;
  train(optimizer, 2);
  EXPECT_EQ(train(optimizer, 3, {}, 16).epochs.size(), 3);
  EXPECT_TRUE(throws([&] { train(optimizer, 2); }, {"reached epoch 3", "epochs is 2"}));
}

TEST_F(ChangedProgram, RefusesAnotherModelOrOptimizer) {
  optim::AdamW first(model->parameters());
  train(first, 1);
  optim::Adam adam(model->parameters());
  EXPECT_TRUE(throws([&] { train(adam, 2); }, {"AdamW", "resume(false)"}));
  optim::AdamW head({model->parameters()[2]});
  EXPECT_TRUE(throws([&] { train(head, 2); }, {"parameter 0 has changed from 0.weight to 2.weight"}));

  const auto refuses = [this](const nn::Sequential& other, std::string_view cause) {
    model = other;
    const Tensor before = weights_of(*model);
    optim::AdamW optimizer(model->parameters());
    EXPECT_TRUE(throws([&] { train(optimizer, 2); }, {"latest.safetensors", cause, "resume(false)"}));
    EXPECT_TRUE(matches(weights_of(*model), before));
  };
  refuses(nn::Sequential(nn::Linear(6, 16), nn::ReLU(), nn::Linear(16, 3)), "the module '1' has changed from Tanh");
  refuses(nn::Sequential(nn::Linear(6, 16), nn::Tanh()), "the tensor '2.");
  refuses(nn::Sequential(nn::Linear(6, 16), nn::Tanh(), nn::Linear(16, 4)), "the tensor '2.");
}

TEST_F(ChangedProgram, RefusesWeightsThatHadDivergedAlready) {
  optim::SGD first = fresh_sgd(1);
  train(first, 1, {callbacks::after_each_step([](Training& training) {
          if (training.steps() < 4) return;
          for (const char* name : {"0.bias", "2.weight"}) training.model().state_dict()[name].fill_(1e38);
        })});
  optim::SGD lower = fresh_sgd(0.1);
  EXPECT_TRUE(throws([&] { train(lower, 2); }, {"cannot resume", "before any update", "start afresh"}));
}

TEST_F(ChangedProgram, KeepsTheBestWeightsOfEarlierRuns) {
  optim::SGD optimizer = fresh_sgd(0.1);
  std::vector<std::string> bests;
  for (int again = 0; again < 3; ++again) {
    std::filesystem::remove(folder / "run/latest.safetensors");
    train(optimizer, 2);
    bests.push_back(bytes_in(folder / "run/best.safetensors"));
  }
  EXPECT_TRUE(mentions(printed.str(), {"best.2.safetensors"}));
  EXPECT_EQ(bytes_in(folder / "run/best.1.safetensors"), bests[0]);
  EXPECT_EQ(bytes_in(folder / "run/best.2.safetensors"), bests[1]);
  train(optimizer, 3);
  EXPECT_FALSE(std::filesystem::exists(folder / "run/best.3.safetensors"));
}

TEST_F(ChangedProgram, CannotRestoreBestWeightsThatWereNotKept) {
  optim::SGD optimizer = fresh_sgd(0.1);
  train(optimizer, 1, {callbacks::early_stopping()});
  const auto restoring = callbacks::early_stopping(callbacks::EarlyStoppingOptions().restore_best(true));
  EXPECT_TRUE(throws([&] { train(optimizer, 2, {restoring}); }, {"restore_best was off"}));
}

TEST(ResumingWithThreads, IsExactWhenWorkersDrawRandomNumbers) {
  const ScratchFolder folder;
  const auto program = [&folder](const char* run, size_t workers, int64_t last_step) {
    nn::Sequential model = make_noisy_model();
    optim::SGD optimizer(model->parameters(), 0.1);
    const data::transforms::TensorLambda<> jitter([](const Tensor& input) { return input + randn_like(input); });
    const auto loader = data::make_data_loader(Points(40).map(jitter).map(data::transforms::Stack<>()),
                                               data::DataLoaderOptions(8).workers(workers).enforce_ordering(false));
    std::ostringstream printed;
    fit(model, cross_entropy, optimizer, loader,
        FitOptions(3).output(&printed).callbacks({callbacks::checkpoints(folder / run), stop_at(last_step)}));
    return weights_of(*model);
  };
  program("stopped", 2, 7);
  EXPECT_TRUE(matches(program("stopped", 3, 0), program("whole", 0, 0)));
}

}  // namespace
}  // namespace wick::test
