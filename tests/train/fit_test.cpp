#include "tests/train/problem.h"

namespace wick::test {
namespace {

using Batches = std::vector<data::Example<>>;

TEST(Fit, DoesWhatTheLoopByHandDoes) {
  const Points points(50);
  nn::Sequential by_hand = make_noisy_model();
  optim::Adam own(by_hand->parameters(), 0.01);
  optim::StepLR own_schedule(own, 1, 0.5);
  const auto loader = loader_of(points, 16);
  Reals losses;
  for (int epoch = 0; epoch < 3; ++epoch, own_schedule.step()) {
    losses.push_back(0);
    for (const auto& [input, target] : *loader) {
      own.zero_grad();
      const Tensor loss = cross_entropy(by_hand->forward(input.to(test_device())), target.to(test_device()));
      loss.backward();
      nn::utils::clip_grad_norm_(by_hand->parameters(), 0.3);
      own.step();
      losses.back() += loss.item<double>() * static_cast<double>(input.size(0)) / 50;
    }
  }

  nn::Sequential model = make_noisy_model();
  optim::Adam optimizer(model->parameters(), 0.01);
  optim::StepLR schedule(optimizer, 1, 0.5);
  const History history = fit(model, nn::CrossEntropyLoss(), optimizer, loader_of(points, 16),
                              quietly(3).max_grad_norm(0.3).callbacks({callbacks::schedule_each_epoch(schedule)}));
  EXPECT_TRUE(matches(weights_of(*model), weights_of(*by_hand)));
  EXPECT_TRUE(holds(make(history["loss"], kDouble), losses, 1e-12));
  EXPECT_EQ(history["lr"], (Reals{0.01, 0.005, 0.0025}));
  EXPECT_EQ(history.ending, Ending::Finished);
}

TEST(Fit, ClipsATiedParameterOnce) {
  const nn::Sequential model = make_plain_model();
  std::vector<Tensor> listed = model->parameters();
  listed.push_back(listed.front());
  optim::SGD optimizer(listed, 0.1);
  fit(model, cross_entropy, optimizer, loader_of(Points(16), 16), quietly(1).max_grad_norm(0.01));
  std::vector<Tensor> gradients;
  for (const Tensor& parameter : model->parameters()) gradients.push_back(parameter.grad().flatten());
  EXPECT_NEAR(cat(gradients).norm().item<double>(), 0.01, 1e-6);
}

TEST(Fit, ValidatesWithTheScoresOfEvaluateAndPredict) {
  const Points unseen(37, 5);
  nn::Sequential model = make_noisy_model();
  optim::Adam optimizer(model->parameters(), 0.03);
  const History history = fit(model, cross_entropy, optimizer, loader_of(Points(96), 16),
                              quietly(4).validation(loader_of(unseen, 10)).metrics({metrics::accuracy()}));
  const Tensor outputs = predict(model, unseen.inputs, 8);
  const auto accuracy = (outputs.argmax(1) == unseen.classes).sum().item<double>() / 37;
  EXPECT_GT(accuracy, 0.7);
  EXPECT_FALSE(outputs.requires_grad());
  EXPECT_NEAR(history["val_accuracy"].back(), accuracy, 1e-12);
  EXPECT_NEAR(history["val_loss"].back(), cross_entropy(outputs, unseen.classes).item<double>(), 1e-6);
  EXPECT_NEAR(evaluate(model, nn::functional::cross_entropy, loader_of(unseen, 5))["loss"], history["val_loss"].back(),
              1e-6);
}

TEST(Fit, TakesEachKindOfModelAndOfBatches) {
  const Points points(6);
  nn::Sequential model = make_plain_model();
  const Tensor expected = predict(model, points.inputs);
  const auto in_order = [](const auto& dataset) {
    return data::make_data_loader<data::samplers::SequentialSampler>(dataset, 4);
  };
  EXPECT_TRUE(matches(predict(*model, in_order(points)), expected, 1e-6));
  EXPECT_TRUE(matches(predict(model.ptr(), *in_order(data::datasets::TensorDataset(points.inputs))), expected, 1e-6));
  EXPECT_TRUE(matches(predict(compile(model), points.inputs.split(2)), expected, 1e-6));
  const std::vector pairs{std::pair(points.inputs, points.classes), std::pair(zeros({0, 6}), zeros({0}, kLong))};
  EXPECT_NEAR(evaluate(model, cross_entropy, pairs)["loss"], cross_entropy(expected, points.classes).item<double>(),
              1e-6);
}

TEST(Fit, KeepsModesAndFrozenNorms) {
  nn::Sequential model = make_noisy_model();
  model[1]->eval();
  optim::SGD optimizer(model->parameters(), 0.1);
  const auto loader = loader_of(Points(16), 8);
  fit(model, cross_entropy, optimizer, loader, quietly(2).validation(loader));
  EXPECT_TRUE(model->is_training() && model[3]->is_training() && !model[1]->is_training());
  EXPECT_TRUE(holds(model->named_buffers()["1.num_batches_tracked"], {0}));
  model->eval();
  const NoGradGuard no_grad;
  fit(model, cross_entropy, optimizer, loader, quietly(1));
  EXPECT_FALSE(model->is_training() || model[1]->is_training());
  EXPECT_TRUE(holds(model->named_buffers()["1.num_batches_tracked"], {2}));
}

TEST(Fit, WorksUnchangedWithCompileAndAutocast) {
  const auto train = [](bool compiles, optional<ScalarType> dtype) {
    nn::Sequential model = make_plain_model();
    optim::SGD optimizer(model->parameters(), 0.2);
    const auto fast = compile(model, CompileOptions().fullgraph(true));
    const autocast::Scope scope(test_device(), dtype, dtype.has_value());
    const auto loader = loader_of(Points(40), 16);
    const FitOptions options = quietly(3).validation(loader);
    compiles ? fit(fast, cross_entropy, optimizer, loader, options)
             : fit(model, cross_entropy, optimizer, loader, options);
    EXPECT_EQ(fast.stats().replays, compiles ? 14 : 0);
    return weights_of(*model);
  };
  const Tensor plain = train(false, nullopt);
  EXPECT_TRUE(matches(train(true, nullopt), plain, 1e-5));
  for (const ScalarType dtype : {kBFloat16, kHalf}) {
    const Tensor mixed = train(dtype == kHalf, dtype);
    EXPECT_TRUE(matches(mixed, plain, 0.01));
    EXPECT_FALSE(matches(mixed, plain, 1e-6));
  }
}

TEST(Fit, ScalesTheLossInFloat16) {
  nn::Sequential model = make_plain_model();
  const Tensor before = weights_of(*model);
  optim::SGD optimizer(model->parameters(), 0x1p25);
  const auto faint = [](const Tensor& output, const Tensor& target) { return cross_entropy(output, target) * 0x1p-28; };
  const autocast::Scope scope(test_device(), kHalf);
  fit(model, faint, optimizer, loader_of(Points(16), 16), quietly(1));
  EXPECT_FALSE(matches(weights_of(*model), before, 1e-3));
}

TEST(Fit, StopsEarlyAndRestoresTheBest) {
  nn::Sequential model = make_plain_model();
  optim::SGD optimizer(model->parameters(), 0.1);
  const Reals script{1, 3, 3.05, kNan, 2, 9};
  std::vector<Tensor> weights;
  const Metric scripted{"score",
                        [&](const Tensor&, const Tensor&) { return full({}, script[weights.size()], kDouble); }, true};
  const auto stopping = callbacks::EarlyStoppingOptions(3).monitor("score").min_delta(0.1).restore_best(true);
  const auto note = [&](Training& training) { weights.push_back(weights_of(training.model())); };
  const History history = fit(model, cross_entropy, optimizer, loader_of(Points(8), 8),
                              quietly(6)
                                  .metrics({scripted})
                                  .callbacks({callbacks::early_stopping(stopping), callbacks::after_each_epoch(note)}));
  EXPECT_EQ(history.epochs.size(), 5);
  EXPECT_EQ(history.ending, Ending::Stopped);
  EXPECT_TRUE(matches(weights_of(*model), weights[1]));
}

TEST(Fit, LowersTheRateOnAPlateau) {
  nn::Sequential model = make_plain_model();
  optim::SGD optimizer(model->parameters(), 1);
  optim::ReduceLROnPlateauScheduler plateau(optimizer, optim::ReduceLROnPlateauScheduler::min, 0.5, /*patience=*/0);
  const auto flat = [](const Tensor& output, const Tensor&) { return (output.sum() * 0) + 1; };
  const auto options = quietly(4).callbacks({callbacks::schedule_each_epoch(plateau)});
  EXPECT_EQ(fit(model, flat, optimizer, loader_of(Points(8), 8), options)["lr"], (Reals{1, 1, 0.5, 0.25}));
  const auto backwards =
      quietly(1).metrics({metrics::accuracy()}).callbacks({callbacks::schedule_each_epoch(plateau, "accuracy")});
  EXPECT_TRUE(throws([&] { fit(model, flat, optimizer, loader_of(Points(8), 8), backwards); }, {"the mode max"}));
}

TEST(Fit, StopsBeforeANonFiniteLossReachesTheWeights) {
  nn::Sequential model = make_plain_model();
  optim::SGD optimizer(model->parameters(), 0.1);
  int calls = 0;
  const auto failing = [&calls](const Tensor& output, const Tensor& target) {
    return cross_entropy(output, target) * (++calls == 5 ? kInf : 1);
  };
  try {
    fit(model, failing, optimizer, loader_of(Points(24), 8), quietly(3));
    FAIL();
  } catch (const TrainingDiverged& error) {
    EXPECT_TRUE(mentions(error.what(), {"fit: the loss is inf at step 2 of epoch 2", "learning rate"}));
    EXPECT_EQ(error.history().epochs.size(), 1);
  }
  EXPECT_TRUE(weights_of(*model).isfinite().all().item<bool>());
}

TEST(Fit, RefusesBadInput) {
  nn::Sequential model = make_plain_model();
  optim::SGD optimizer(model->parameters(), 0.1);
  const auto loader = loader_of(Points(8), 4);
  const auto with = [&](const FitOptions& options) { fit(model, cross_entropy, optimizer, loader, options); };
  const auto watching = [](const char* name) {
    return callbacks::early_stopping(callbacks::EarlyStoppingOptions().monitor(name));
  };
  EXPECT_TRUE(throws([&] { with(quietly(-1)); }, {"fit", "epochs is -1"}));
  EXPECT_TRUE(throws([&] { with(quietly(1).max_grad_norm(0)); }, {"max_grad_norm is 0"}));
  EXPECT_TRUE(throws([&] { with(quietly(1).callbacks({nullptr})); }, {"null"}));
  EXPECT_TRUE(throws([&] { with(quietly(1).callbacks({watching("val_loss")})); }, {"'val_loss'", "add validation"}));
  EXPECT_TRUE(throws([&] { with(quietly(1).metrics({metrics::accuracy(), metrics::accuracy()})); }, {"'accuracy'"}));
  EXPECT_TRUE(throws([&] { with(quietly(1).validation(Batches())); }, {"validation has no examples"}));
  EXPECT_TRUE(throws([&] { fit(model, cross_entropy, optimizer, Batches(), quietly(1)); }, {"fit", "no examples"}));
  EXPECT_TRUE(throws([&] { fit(make_plain_model(), cross_entropy, optimizer, loader, quietly(1)); },
                     {"fit", "none of the model's"}));
  const auto unreduced = [](const Tensor& output, const Tensor&) { return output; };
  EXPECT_TRUE(throws([&] { evaluate(model, unreduced, loader); }, {"evaluate", "[4, 3]", "mean"}));
  EXPECT_TRUE(throws([&] { predict(model, ones({2, 6}), 0); }, {"predict", "batch_size is 0"}));
  EXPECT_TRUE(throws([&] { predict(nn::Linear(nullptr), ones({2, 6})); }, {"empty"}));
}

TEST(Metrics, AreMeansOverExamples) {
  const Tensor scores = make({3, 2, 1, 1, 2, 3, 2, 3, 1, 3, 1, 2}, {4, 3});
  const Tensor classes = make({0, 1, 2, 0}, kLong);
  EXPECT_TRUE(holds(metrics::accuracy().mean(scores, classes), {0.5}));
  EXPECT_TRUE(holds(metrics::accuracy().mean(scores, one_hot(classes, 3)), {0.5}));
  EXPECT_TRUE(holds(metrics::top_k_accuracy(2).mean(scores, classes), {0.75}));
  EXPECT_TRUE(holds(metrics::top_k_accuracy(5).mean(scores, classes), {1}));
  const Tensor column = make({-1, 2, 3, -4}, {4, 1});
  EXPECT_TRUE(holds(metrics::binary_accuracy().mean(column, make({0, 1, 0, 0})), {0.75}));
  EXPECT_TRUE(holds(metrics::mean_absolute_error().mean(column, make({0, 1, 0, 0})), {2.25}));
  EXPECT_TRUE(throws([&] { metrics::accuracy().mean(column, classes); }, {"accuracy", "binary_accuracy"}));
  EXPECT_TRUE(throws([&] { metrics::accuracy().mean(scores, classes[0]); }, {"accuracy", "[4, 3]"}));
}

TEST(Metrics, PassOverIgnoredTargets) {
  const Tensor scores = make({3, 2, 1, 1, 2, 3, 2, 3, 1, 3, 1, 2}, {4, 3});
  EXPECT_TRUE(holds(metrics::accuracy().mean(scores, make({0, 1, -100, 255}, kLong)), {0.5}));
  EXPECT_TRUE(holds(metrics::top_k_accuracy(2).mean(scores, make({0, 1, -1, -100}, kLong)), {1}));
  EXPECT_TRUE(holds(metrics::binary_accuracy().mean(make({-1, 2, 3, -4}), make({0, 0, -100, -100})), {0.5}));
}

TEST(Metrics, AndTheLossDoNotDependOnHowIgnoredTargetsFallIntoBatches) {
  nn::Sequential model = make_plain_model();
  const Points points(24);
  for (const int64_t ignored : {-100, 0}) {
    const Tensor classes = points.classes.clone();
    classes.narrow(0, 1, 7).fill_(ignored);
    const Tensor kept = classes != ignored;
    const Tensor outputs = predict(model, points.inputs).index({kept});
    Batches batches;
    // In the second batch, every target is ignored.
    for (int64_t first = 0; first < 24; first += 4)
      batches.emplace_back(points.inputs.narrow(0, first, 4), classes.narrow(0, first, 4));
    const nn::CrossEntropyLoss loss(nn::CrossEntropyLossOptions().ignore_index(ignored));
    const Scores scores = evaluate(model, loss, batches, {metrics::accuracy()});
    EXPECT_NEAR(scores["loss"], cross_entropy(outputs, classes.index({kept})).item<double>(), 1e-6);
    EXPECT_NEAR(scores["accuracy"], (outputs.argmax(1) == classes.index({kept})).to(kDouble).mean().item<double>(),
                1e-12);
    const auto wrapped = [&loss](const Tensor& output, const Tensor& target) {
      return nn::CrossEntropyLoss(loss)(output, target);
    };
    EXPECT_EQ(evaluate(model, wrapped, batches, {metrics::accuracy()}).values(), scores.values());
    optim::SGD still(model->parameters(), 0);
    EXPECT_NEAR(fit(model, loss, still, batches, quietly(1))["loss"][0], scores["loss"], 1e-6);
    EXPECT_TRUE(throws([&] { evaluate(model, loss, Batches{batches[1]}); }, {"every target is ignored"}));
  }
}

TEST(Metrics, CountEveryTargetOfALossThatIgnoresNone) {
  const Batches batches{{zeros({1}), make({-100}, kLong)}, {zeros({1}), make({2}, kLong)}};
  const Scores scores = evaluate(nn::Identity(), nn::L1Loss(), batches, {metrics::mean_absolute_error()});
  EXPECT_EQ(scores.values(), (Reals{51, 51}));
}

}  // namespace
}  // namespace wick::test
