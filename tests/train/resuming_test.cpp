#include "tests/support/source_path.h"
#include "tests/support/warnings.h"
#include "tests/train/problem.h"

#include <csignal>
#include <filesystem>

namespace wick::test {
namespace {

/// A program that trains for 4 epochs of 4 steps, from its start.
struct Program {
  explicit Program(std::string checkpoints) : folder(std::move(checkpoints)) {}

  History run(const std::function<void(Training&)>& after_step = [](Training&) {}, int64_t every_steps = 0) {
    return fit(model, loss, optimizer, loader_of(Points(50), 16),
               FitOptions(4)
                   .output(&printed)
                   .validation(loader_of(Points(20, 3), 10))
                   .metrics({metric})
                   .callbacks({callbacks::checkpoints(folder, callbacks::CheckpointOptions().every_steps(every_steps)),
                               callbacks::schedule_each_step(schedule),
                               callbacks::early_stopping(callbacks::EarlyStoppingOptions(9).restore_best(true)),
                               callbacks::after_each_step(after_step)}));
  }

  std::string folder;
  nn::Sequential model = make_noisy_model();
  optim::Adam optimizer{model->parameters()};
  optim::OneCycleLR schedule{optimizer, 0.05, 16};
  Criterion loss = cross_entropy;
  Metric metric = metrics::accuracy();
  std::ostringstream printed;
};

class Resuming : public testing::Test {
 protected:
  // A shell starts a background job with SIGINT ignored.
  Resuming() { std::signal(SIGINT, SIG_DFL); }

  void expect_to_end_as_if_undisturbed(std::string_view place) const {
    Program resumed(folder / "disturbed");
    const History history = resumed.run();
    Program whole(folder / "whole");
    const History expected = whole.run();
    EXPECT_TRUE(mentions(resumed.printed.str(), {"Resuming from", place}));
    EXPECT_TRUE(matches(weights_of(*resumed.model), weights_of(*whole.model)));
    for (const char* name : {"loss", "accuracy", "val_loss", "lr"}) EXPECT_EQ(history[name], expected[name]) << name;
    EXPECT_EQ(bytes_in(folder / "disturbed/best.safetensors"), bytes_in(folder / "whole/best.safetensors"));
  }

  static auto at_step(int64_t step, const std::function<void()>& action) {
    return [=](Training& training) {
      if (training.steps() == step) action();
    };
  }

  ScratchFolder folder;
};

TEST_F(Resuming, AfterCtrlCWithinAnEpoch) {
  Program first(folder / "disturbed");
  EXPECT_EQ(first.run(at_step(6, [] { std::raise(SIGINT); })).ending, Ending::Interrupted);
  EXPECT_TRUE(mentions(first.printed.str(), {"Interrupted after step 2 of epoch 2."}));
  EXPECT_EQ(std::signal(SIGINT, SIG_DFL), SIG_DFL);
  expect_to_end_as_if_undisturbed("after step 2 of epoch 2");
}

TEST_F(Resuming, AfterCtrlCInValidation) {
  Program first(folder / "disturbed");
  first.metric.mean = [&first](const Tensor& output, const Tensor& target) {
    if (!first.model->is_training()) std::raise(SIGINT);
    return metrics::accuracy().mean(output, target);
  };
  EXPECT_TRUE(first.run().epochs.empty());
  expect_to_end_as_if_undisturbed("after step 4 of epoch 1");
}

TEST_F(Resuming, AfterAnError) {
  EXPECT_TRUE(throws([&] { Program(folder / "disturbed").run(at_step(11, [] { throw Error("crash"); })); }));
  expect_to_end_as_if_undisturbed("after epoch 2");
}

TEST_F(Resuming, FromACheckpointEveryFewStepsInFloat16) {
  const autocast::Scope scope(test_device(), kHalf);
  EXPECT_TRUE(throws([&] { Program(folder / "disturbed").run(at_step(11, [] { throw Error("crash"); }), 3); }));
  expect_to_end_as_if_undisturbed("after step 1 of epoch 3");
}

TEST_F(Resuming, AfterSigtermWhichEndsTheProcess) {
  if (is_testing_cuda()) GTEST_SKIP() << "a forked child cannot use CUDA";
  EXPECT_EXIT(Program(folder / "disturbed").run(at_step(3, [] { std::raise(SIGTERM); })),
              testing::KilledBySignal(SIGTERM), "");
  expect_to_end_as_if_undisturbed("after step 3 of epoch 1");
}

TEST_F(Resuming, AFinishedRunOnlyReturnsItsHistory) {
  Program(folder / "disturbed").run();
  expect_to_end_as_if_undisturbed("after epoch 4");
}

TEST_F(Resuming, TheBestFileIsThePlainModel) {
  Program program(folder.path());
  program.run();
  nn::Sequential loaded = make_noisy_model(7);
  loaded->load_state_dict(io::load(folder / "best.safetensors"));
  EXPECT_TRUE(matches(weights_of(*loaded), weights_of(*program.model)));
}

TEST_F(Resuming, NeverFromWeightsThatAreNoLongerFinite) {
  for (const char* name : {"0.weight", "1.running_var"}) {
    Program program(folder / "disturbed");
    const auto spoil = [&] { program.model->state_dict()[name].fill_(kInf); };
    EXPECT_TRUE(throws([&] { program.run(at_step(8, spoil)); }, {name, "no longer finite after step 4 of epoch 2"}));
  }
  expect_to_end_as_if_undisturbed("after epoch 1");
}

TEST_F(Resuming, WithOtherMetricsAndWithoutBeginningAnEpochTwice) {
  struct Counter : Callback {
    void on_epoch_begin(Training& /*training*/) override { ++count; }
    int count = 0;
  };
  Program(folder.path()).run(at_step(6, [] { std::raise(SIGINT); }));
  Program next(folder.path());
  const auto counter = std::make_shared<Counter>();
  const CollectedWarnings warnings;
  const History history = fit(next.model, cross_entropy, next.optimizer, loader_of(Points(50), 16),
                              quietly(4).callbacks({callbacks::checkpoints(folder.path()),
                                                    callbacks::schedule_each_step(next.schedule), counter}));
  EXPECT_EQ(counter->count, 2);
  EXPECT_EQ(history.resumed_from, folder / "latest.safetensors");
  EXPECT_TRUE(mentions(warnings.messages.at(0), {"Resuming from", history.resumed_from}));
  EXPECT_EQ(history["loss"][1], Program(folder / "whole").run()["loss"][1]);
}

TEST_F(Resuming, LeavesAFileThatItCannotUse) {
  const std::string latest = folder.write("latest.safetensors", "not a checkpoint");
  EXPECT_TRUE(throws([&] { Program(folder.path()).run(); }, {latest}));
  EXPECT_EQ(bytes_in(latest), "not a checkpoint");
  save(ones({1}), latest);
  EXPECT_TRUE(throws([&] { Program(folder.path()).run(); }, {latest, "no checkpoint of fit's"}));
  EXPECT_TRUE(throws([&] { Program(latest + "/inside").run(); }, {"checkpoints", "cannot make the folder"}));
}

/// Makes the sample of a format version the latest checkpoint. Each sample is what `AfterCtrlCWithinAnEpoch` left.
void copy_sample(const std::string& version, const std::string& checkpoints) {
  std::filesystem::create_directory(checkpoints);
  std::filesystem::copy(source_path("tests/io/files/wick-" + version + ".fit.safetensors"),
                        checkpoints + "/latest.safetensors", std::filesystem::copy_options::overwrite_existing);
}

TEST_F(Resuming, FromEachVersion) {
  const History expected = Program(folder / "whole").run();
  for (const std::string version : {"1", "2"}) {
    copy_sample(version, folder / version);
    Program resumed(folder / version);
    const History history = resumed.run();
    EXPECT_TRUE(mentions(resumed.printed.str(), {"after step 2 of epoch 2.\n"}));
    for (const char* name : {"loss", "accuracy", "lr"}) {
      EXPECT_TRUE(holds(make(history[name], kDouble), expected[name], 1e-4)) << name << " of version " << version;
    }
  }
}

// Those versions counted examples where a loss such as that of a regression now counts several terms for each.
TEST_F(Resuming, WeighsTheStepsOfAnEarlierVersionLikeTheLaterOnes) {
  const History expected = Program(folder / "whole").run();
  for (const std::string version : {"1", "2"}) {
    copy_sample(version, folder / version);
    Program resumed(folder / version);
    resumed.loss.count = [](const Tensor& output, const Tensor& /*target*/) { return full({}, output.numel()); };
    EXPECT_TRUE(holds(make(resumed.run()["loss"], kDouble), expected["loss"], 1e-4)) << version;
  }
}

TEST_F(Resuming, FromVersion1WithALongerScheduleButNotAnotherBatchSize) {
  const auto run = [this](size_t batch_size) {
    copy_sample("1", folder.path());
    nn::Sequential model = make_noisy_model();
    optim::Adam optimizer(model->parameters());
    optim::OneCycleLR schedule(optimizer, 0.01, 30);
    std::ostringstream printed;
    return fit(model, cross_entropy, optimizer, loader_of(Points(50), batch_size),
               FitOptions(5).output(&printed).callbacks(
                   {callbacks::checkpoints(folder.path()), callbacks::schedule_each_step(schedule)}));
  };
  // The third epoch begins at the peak.
  EXPECT_DOUBLE_EQ(run(16)["lr"][2], 0.01);
  EXPECT_TRUE(throws([&] { run(15); }, {"batch size has changed", "32 examples", "30"}));
}

}  // namespace
}  // namespace wick::test
