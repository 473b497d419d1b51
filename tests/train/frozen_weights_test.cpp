// Checkpoints of the trainable weights alone, and `restore_best` over frozen ones.

#include "tests/support/source_path.h"
#include "tests/train/problem.h"

#include <algorithm>
#include <filesystem>

namespace wick::test {
namespace {

/// A head that is trained, over a frozen layer, a table of bytes and a batch norm whose statistics change.
struct Adapted : nn::Module {
  /// The weights depend on `seed` alone, and are the same on every platform.
  explicit Adapted(uint64_t seed) {
    const NoGradGuard no_grad;
    for (const Tensor& parameter : parameters()) parameter.copy_(noise(parameter.sizes(), ++seed));
    for (const Tensor& parameter : base->parameters()) parameter.requires_grad_(false);
    to(test_device());
  }

  Tensor forward(const Tensor& x) { return head(norm(base(x) + x.mm(codes.to(kFloat) / 64)).tanh()); }

  // State that is not registered must be kept too.
  void save(serialize::OutputArchive& archive) const override {
    Module::save(archive);
    archive.write("steps_seen", steps_seen);
  }
  void load(serialize::InputArchive& archive) override {
    Module::load(archive);
    archive.read({{"steps_seen", &steps_seen}});
  }

  nn::Linear base = register_module("base", nn::Linear(6, 8));
  Tensor codes = register_buffer("codes", arange(48, kByte).view({6, 8}).clone());
  nn::BatchNorm1d norm = register_module("norm", nn::BatchNorm1d(8));
  nn::Linear head = register_module("head", nn::Linear(8, 3));
  int64_t steps_seen = 0;
};

using StepAction = std::function<void(Adapted&, Training&)>;

/// Trains for 3 epochs of 3 steps.
struct Tuning {
  explicit Tuning(uint64_t seed = 0) : model(seed) { manual_seed(1); }

  History run(const std::string& folder, const StepAction& after_step = [](Adapted&, Training&) {}) {
    const auto act = callbacks::after_each_step([&](Training& training) {
      ++model.steps_seen;
      after_step(model, training);
    });
    const auto saving = callbacks::checkpoints(folder, callbacks::CheckpointOptions().trainable_only(true));
    const auto stopping = callbacks::early_stopping(callbacks::EarlyStoppingOptions(9).restore_best(true));
    return fit(model, cross_entropy, optimizer, loader_of(Points(48), 8),
               FitOptions(3).accumulate(2).output(&printed).callbacks({saving, stopping, act}));
  }

  Adapted model;
  optim::Adam optimizer{model.parameters(), 0.05};
  std::ostringstream printed;
};

void stop_at_step_5(Adapted& /*model*/, Training& training) {
  if (training.steps() == 5) training.stop();
}

bool any_key_has(const StateDict& weights, std::string_view part) {
  return std::ranges::any_of(weights,
                             [part](const auto& weight) { return weight.key().find(part) != std::string::npos; });
}

TEST(TrainableOnly, KeepsWhatTrainingChangesAndNothingElse) {
  const ScratchFolder folder;
  Tuning tuning;
  tuning.run(folder.path());
  for (const char* file : {"latest.safetensors", "best.safetensors"}) {
    const StateDict saved = io::load(folder / file);
    EXPECT_FALSE(any_key_has(saved, "base.") || any_key_has(saved, "codes")) << file;
    EXPECT_TRUE(any_key_has(saved, "head.weight") && any_key_has(saved, "norm.running_var")) << file;
  }
  Adapted fresh(0);
  const nn::IncompatibleKeys keys = fresh.load_state_dict(io::load(folder / "best.safetensors"), /*strict=*/false);
  EXPECT_EQ(keys.missing_keys, (std::vector<std::string>{"codes", "base.weight", "base.bias"}));
  EXPECT_TRUE(matches(weights_of(fresh), weights_of(tuning.model)));
}

TEST(TrainableOnly, ResumesAsIfUndisturbedAlsoIfFrozenWeightsChange) {
  const std::vector<StepAction> changes{
      [](Adapted&, Training&) {},
      [](Adapted& model, Training& training) { model.base->weight.requires_grad_(training.steps() == 1); },
      [](Adapted& model, Training& training) { model.codes.add_(training.steps() == 2 ? 1 : 0); },
      [](Adapted& model, Training& training) {
        if (training.steps() == 2 && model.codes.is_cpu()) *model.codes.data_ptr<uint8_t>() = 9;
      }};
  for (const StepAction& change : changes) {
    const ScratchFolder folder;
    const auto stopping_at = [&change](int64_t step) {
      return [&change, step](Adapted& model, Training& training) {
        change(model, training);
        if (training.steps() == step) training.stop();
      };
    };
    // The second run must save again what only the first had changed.
    Tuning().run(folder / "disturbed", stopping_at(4));
    Tuning().run(folder / "disturbed", stopping_at(7));
    Tuning resumed;
    const History history = resumed.run(folder / "disturbed", change);
    Tuning whole;
    EXPECT_EQ(history["loss"], whole.run(folder / "whole", change)["loss"]);
    EXPECT_TRUE(mentions(resumed.printed.str(), {"after step 1 of epoch 3"}));
    EXPECT_TRUE(matches(weights_of(resumed.model), weights_of(whole.model)));
    EXPECT_EQ(resumed.model.steps_seen, 9);
  }
}

TEST(TrainableOnly, KeepsALayerThatThisProcessTrainedAndThenFroze) {
  const ScratchFolder folder;
  Tuning tuning;
  tuning.run(folder.path(), stop_at_step_5);
  tuning.model.head->weight.requires_grad_(false);
  tuning.run(folder.path());
  EXPECT_TRUE(io::load(folder / "latest.safetensors").contains("model.head.weight"));
}

TEST(TrainableOnly, RefusesToResumeOverOtherFrozenWeights) {
  const ScratchFolder folder;
  Tuning().run(folder.path(), stop_at_step_5);
  Tuning other(7);
  const Tensor before = weights_of(other.model);
  EXPECT_TRUE(throws([&] { other.run(folder.path()); }, {"only the trainable weights", "'base.weight'", "CRC-32"}));
  EXPECT_TRUE(matches(weights_of(other.model), before));
  Tuning off_by_one;
  off_by_one.model.codes[5][7].add_(1);
  EXPECT_TRUE(throws([&] { off_by_one.run(folder.path()); }, {"'codes'", "uint8 [6, 8]"}));
}

// The sample is what `Tuning().run(folder, stop_at_step_5)` left.
TEST(TrainableOnly, ResumesFromVersion3) {
  const ScratchFolder folder;
  std::filesystem::copy(source_path("tests/io/files/wick-3.fit.safetensors"), folder / "latest.safetensors");
  Tuning resumed;
  const History history = resumed.run(folder.path());
  Tuning whole;
  EXPECT_TRUE(holds(make(history["loss"], kDouble), whole.run(folder / "whole")["loss"], 1e-4));
  EXPECT_TRUE(mentions(resumed.printed.str(), {"after step 2 of epoch 2.\n"}));
}

/// Trains for 3 epochs of which the first is the best, and returns the weights after that one.
Tensor weights_of_first_epoch(Tuning& tuning, const std::function<void()>& after_first) {
  Tensor best;
  const Metric falling{"score", [&](const Tensor&, const Tensor&) { return full({}, best.defined() ? 0 : 1); }, true};
  const auto note = callbacks::after_each_epoch([&](Training& training) {
    if (best.defined()) return;
    best = weights_of(training.model());
    after_first();
  });
  const auto stopping = callbacks::EarlyStoppingOptions(9).monitor("score").restore_best(true);
  fit(tuning.model, cross_entropy, tuning.optimizer, loader_of(Points(48), 8),
      FitOptions(3).output(&tuning.printed).metrics({falling}).callbacks({callbacks::early_stopping(stopping), note}));
  return best;
}

TEST(RestoreBest, RestoresLayersThatAreUnfrozenAfterTheBestEpoch) {
  Tuning tuning;
  tuning.model.norm->eval();
  const Tensor best = weights_of_first_epoch(tuning, [&tuning] {
    tuning.model.base->weight.requires_grad_();
    tuning.model.norm->train();
  });
  EXPECT_TRUE(tuning.model.base->weight.grad().defined());
  EXPECT_TRUE(matches(weights_of(tuning.model), best));
}

TEST(RestoreBest, RestoresFrozenWeightsThatACallbackWritesAfterTheBestEpoch) {
  Tuning tuning;
  const Tensor best = weights_of_first_epoch(tuning, [&tuning] {
    tuning.model.codes.add_(1);
    tuning.model.base->weight.zero_().requires_grad_();
  });
  EXPECT_TRUE(matches(weights_of(tuning.model), best));
}

/// Trains with checkpoints, and a score by which the first epoch is the best.
void run_past_the_best(
    Tuning& tuning, int64_t epochs, const std::string& folder, const std::function<void()>& after_step = [] {}) {
  const Metric level{"score", [](const Tensor&, const Tensor&) { return ones({}); }};
  const auto stopping = callbacks::EarlyStoppingOptions(9).monitor("score").restore_best(true);
  fit(tuning.model, cross_entropy, tuning.optimizer, loader_of(Points(48), 48),
      FitOptions(epochs)
          .output(&tuning.printed)
          .metrics({level})
          .callbacks({callbacks::checkpoints(folder, callbacks::CheckpointOptions().trainable_only(true)),
                      callbacks::early_stopping(stopping),
                      callbacks::after_each_step([&](Training&) { after_step(); })}));
}

TEST(RestoreBest, RestoresWeightsThatWereWrittenBeforeResumingOrUnfrozenForIt) {
  const ScratchFolder folder;
  Tuning first;
  run_past_the_best(first, 1, folder.path());
  Tuning writing;
  run_past_the_best(writing, 2, folder.path(), [&writing] { writing.model.codes.add_(1); });
  Tuning unfrozen;
  unfrozen.model.base->weight.requires_grad_();
  run_past_the_best(unfrozen, 3, folder.path());
  EXPECT_TRUE(unfrozen.model.base->weight.grad().defined());
  EXPECT_TRUE(matches(weights_of(unfrozen.model), weights_of(first.model)));
}

TEST(RestoreBest, ReportsAFrozenWeightThatIsTooLargeToCopy) {
  Tuning tuning;
  const Tensor row = zeros({1 << 20}, kByte);
  tuning.model.register_buffer("table", row.expand({257, -1}));
  const auto write = callbacks::after_each_epoch([&row](Training&) { row.fill_(1); });
  const auto stopping = callbacks::early_stopping(callbacks::EarlyStoppingOptions().restore_best(true));
  fit(tuning.model, cross_entropy, tuning.optimizer, loader_of(Points(48), 48),
      FitOptions(1).output(&tuning.printed).callbacks({stopping, write}));
  EXPECT_TRUE(mentions(tuning.printed.str(), {"restore_best has no copy", "table"}));
}

}  // namespace
}  // namespace wick::test
