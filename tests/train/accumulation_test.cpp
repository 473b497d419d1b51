#include "tests/train/sequences.h"

namespace wick::test {
namespace {

/// Trains for 3 epochs of 2 steps, with a schedule that changes the rate at each.
struct AccumulatingRun {
  History run(size_t batch_size, FitOptions options, const Criterion& loss = next_token_loss()) {
    options.callbacks().push_back(callbacks::schedule_each_step(schedule));
    return fit(model, loss, optimizer, token_batches(batch_size), options.output(&printed));
  }

  TokenModel model;
  optim::SGD optimizer{model->parameters(), optim::SGDOptions(0.5).momentum(0.9)};
  optim::StepLR schedule{optimizer, 1, 0.8};
  std::ostringstream printed;
};

// With 2 sequences to a batch, the second batch has no target that counts. With 4 batches to a step, the second step
// has only 2 of them, and the last of those is short.
TEST(Accumulation, EqualsOneLargeBatch) {
  const auto weighted = next_token_loss(nn::functional::CrossEntropyFuncOptions().weight(class_weights()));
  for (const Criterion& loss : {Criterion(next_token_loss()), Criterion(weighted)}) {
    for (const optional<double> clip : {optional<double>(), optional(0.05)}) {
      const FitOptions options = FitOptions(3).max_grad_norm(clip).metrics({metrics::accuracy()});
      AccumulatingRun large;
      AccumulatingRun small;
      const History expected = large.run(8, options, loss);
      const History history = small.run(2, FitOptions(options).accumulate(4), loss);
      EXPECT_TRUE(matches(weights_of(*small.model), weights_of(*large.model), 1e-5));
      for (const char* name : {"loss", "accuracy", "lr"})
        EXPECT_TRUE(holds(make(history[name], kDouble), expected[name], 1e-5)) << name;
    }
  }
}

TEST(Accumulation, KeepsFaintGradientsInFloat16) {
  const auto faint = [](const Tensor& logits, const Tensor& tokens) {
    return next_token_loss()(logits, tokens) * 0x1p-22;
  };
  const auto gradient = [&](size_t batch_size, int64_t accumulate, bool in_float16) {
    AccumulatingRun program;
    const autocast::Scope scope(test_device(), kHalf, in_float16);
    program.run(batch_size, FitOptions(1).accumulate(accumulate), faint);
    return program.model->embedding->weight.grad() * 0x1p22;
  };
  EXPECT_TRUE(matches(gradient(2, 6, true), gradient(11, 1, false), 1e-3));
}

TEST(Accumulation, TellsCallbacksOfStepsAndNotOfBatches) {
  struct Watcher : Callback {
    void on_before_optimizer_step(Training& training) override {
      EXPECT_TRUE(training.model().parameters()[0].grad().defined());
      steps.push_back(training.steps());
    }
    Ints steps;
  };
  const auto watcher = std::make_shared<Watcher>();
  AccumulatingRun().run(2, FitOptions(2).accumulate(4).callbacks({watcher}));
  EXPECT_EQ(watcher->steps, (Ints{1, 2, 3, 4}));
  EXPECT_TRUE(throws([] { AccumulatingRun().run(2, FitOptions(1).accumulate(0)); }, {"fit", "accumulate is 0"}));
}

TEST(Accumulation, ResumesWithinAnEpochUnlessItHasChanged) {
  const ScratchFolder folder;
  const auto options = [&](int64_t accumulate, int64_t stop_at) {
    const auto stop = callbacks::after_each_step([stop_at](Training& training) {
      if (training.steps() == stop_at) training.stop();
    });
    return FitOptions(3).accumulate(accumulate).callbacks({callbacks::checkpoints(folder.path()), stop});
  };
  AccumulatingRun().run(2, options(4, 3));
  EXPECT_TRUE(throws([&] { AccumulatingRun().run(2, options(3, 0)); }, {"accumulate has changed from 4 to 3"}));
  // This one stops after the short group, before the epoch has ended.
  AccumulatingRun().run(2, options(4, 4));
  AccumulatingRun resumed;
  AccumulatingRun whole;
  EXPECT_EQ(resumed.run(2, options(4, 0))["loss"], whole.run(2, FitOptions(3).accumulate(4))["loss"]);
  EXPECT_TRUE(mentions(resumed.printed.str(), {"after step 2 of epoch 2"}));
  EXPECT_TRUE(matches(weights_of(*resumed.model), weights_of(*whole.model)));
}

TEST(Accumulation, ReplaysAChangedScheduleByStepsAndNotByBatches) {
  const ScratchFolder folder;
  const auto options = [&](int64_t epochs) {
    return FitOptions(epochs).accumulate(4).callbacks({callbacks::checkpoints(folder.path())});
  };
  AccumulatingRun().run(2, options(1));
  TokenModel model;
  optim::SGD optimizer(model->parameters(), optim::SGDOptions(0.5).momentum(0.9));
  optim::StepLR halving(optimizer, 1, 0.5);
  std::ostringstream printed;
  FitOptions changed = options(2).output(&printed);
  changed.callbacks().push_back(callbacks::schedule_each_step(halving));
  EXPECT_DOUBLE_EQ(fit(model, next_token_loss(), optimizer, token_batches(2), changed)["lr"][1], 0.125);
}

}  // namespace
}  // namespace wick::test
