// Models of several inputs, batches of different lengths, and scores that do not depend on the batching.

#include "tests/train/sequences.h"

namespace wick::test {
namespace {

using CrossEntropyOptions = nn::functional::CrossEntropyFuncOptions;

Tensor logits_for(TokenModel model, const TokenBatch& batch) {
  return model(std::get<0>(batch.data).to(test_device()), std::get<1>(batch.data).to(test_device())).detach();
}

TEST(SeveralInputs, BecomeTheArgumentsOfForward) {
  TokenModel model;
  TokenModel by_hand;
  optim::SGD own(by_hand->parameters(), 0.5);
  for (const auto& [inputs, target] : token_batches(4)) {
    const auto& [tokens, mask] = inputs;
    own.zero_grad();
    next_token_loss()(by_hand(tokens.to(test_device()), mask.to(test_device())), target.to(test_device())).backward();
    own.step();
  }
  optim::SGD optimizer(model->parameters(), 0.5);
  const History history =
      fit(model, next_token_loss(), optimizer, token_batches(4), quietly(1).validation(token_batches(3)));
  EXPECT_TRUE(matches(weights_of(*model), weights_of(*by_hand)));
  EXPECT_NEAR(evaluate(compile(model), next_token_loss(), token_batches(5))["loss"], history["val_loss"][0], 1e-6);

  const std::vector<data::Example<>> of_one_input;
  EXPECT_TRUE(
      throws([&] { fit(model, next_token_loss(), optimizer, token_batches(4), quietly(1).validation(of_one_input)); },
             {"fit", "validation have 1 inputs", "training 2"}));
}

TEST(SeveralInputs, AreStackedSplitAndSummarised) {
  const TokenModel model;
  const TokenBatch whole = token_batches(11)[0];
  const auto& [tokens, mask] = whole.data;
  const Tensor expected = logits_for(model, whole).cpu();
  EXPECT_TRUE(matches(predict(model, whole.data, 4), expected, 1e-6));
  EXPECT_TRUE(
      throws([&] { predict(model, std::tuple(whole.target, ones({3, 12}))); }, {"predict", "[11, 12]", "[3, 12]"}));

  std::vector<TokenBatch> examples(11);
  for (int64_t i = 0; i < 11; ++i) examples[i] = {{tokens[i], mask[i]}, whole.target[i]};
  const TokenBatch stacked = data::transforms::Stack<TokenBatch>().apply_batch(examples);
  EXPECT_TRUE(matches(std::get<1>(stacked.data), mask) && matches(stacked.target, whole.target));
  EXPECT_TRUE(matches(predict(model, std::vector(1, examples)), expected, 1e-6));
  using Unlabelled = data::Example<std::tuple<Tensor, Tensor>, data::example::NoTarget>;
  EXPECT_TRUE(matches(predict(model, std::vector{Unlabelled(whole.data)}), expected, 1e-6));

  EXPECT_TRUE(mentions(summary(model, tokens, mask), {"[11, 12, 7]", "77 parameters"}));
  EXPECT_EQ(summary(model, whole.data), summary(model, tokens, mask));
}

TEST(Predict, PadsOutputsOfDifferentLengths) {
  const std::vector batches{make({1, 2}, {1, 2}), make({3, 4, 5, 6, 7, 8}, {2, 3}), make({9}, {1, 1})};
  EXPECT_TRUE(matches(predict(nn::Identity(), batches), make({1, 2, 0, 3, 4, 5, 6, 7, 8, 9, 0, 0}, {4, 3})));
  EXPECT_TRUE(holds(predict(nn::Identity(), batches, -1).select(1, 2), {-1, 5, 8, -1}));
  const std::vector images{ones({1, 1, 2}), ones({1, 2, 1})};
  EXPECT_TRUE(matches(predict(nn::Identity(), images), make({1, 1, 0, 0, 1, 0, 1, 0}, {2, 2, 2})));
  EXPECT_TRUE(
      throws([&] { predict(nn::Identity(), std::vector{ones({2, 3}), ones({2})}); }, {"predict", "[2, 3]", "[2]"}));
  EXPECT_EQ(predict(nn::Identity(), ones({0, 3})).sizes(), IntArrayRef({0, 3}));
}

TEST(Scores, CountTheTargetsOfALossThatShiftsAndFlattensThem) {
  const TokenModel model;
  for (const int64_t ignored : {-100, 0}) {
    const TokenBatch whole = token_batches(11, ignored)[0];
    const Tensor logits = logits_for(model, whole);
    const Tensor next = whole.target.slice(1, 1);
    const Tensor is_right = logits.cpu().slice(1, 0, -1).argmax(2) == next;
    const double accuracy = is_right.index({next != ignored}).to(kDouble).mean().item<double>();
    const auto plain = CrossEntropyOptions().ignore_index(ignored);
    for (const auto& options : {plain, CrossEntropyOptions(plain).weight(class_weights()).label_smoothing(0.1)}) {
      const auto loss = next_token_loss(options);
      for (const size_t batch_size : {1, 2, 5}) {
        const Scores scores = evaluate(model, loss, token_batches(batch_size, ignored), {metrics::accuracy()});
        EXPECT_NEAR(scores["loss"], loss(logits, whole.target.to(test_device())).item<double>(), 1e-6);
        EXPECT_NEAR(scores["accuracy"], accuracy, 1e-12);
      }
    }
  }
}

/// Checks that batches of 2 sequences give the scores that one batch of all does.
void expect_any_batching_to_agree(const Criterion& loss, const std::vector<Metric>& metrics = {}) {
  const TokenModel model;
  const Scores whole = evaluate(model, loss, token_batches(11), metrics);
  EXPECT_TRUE(holds(make(evaluate(model, loss, token_batches(2), metrics).values(), kDouble), whole.values(), 1e-6));
}

TEST(Scores, FollowLossesThatTransposeSelectOrSum) {
  const std::vector metrics{metrics::accuracy(), metrics::top_k_accuracy(3)};
  expect_any_batching_to_agree(
      [](const Tensor& logits, const Tensor& tokens) {
        return nll_loss_nd(logits.log_softmax(2).transpose(1, 2), tokens, class_weights());
      },
      metrics);
  expect_any_batching_to_agree(
      [](const Tensor& logits, const Tensor& tokens) {
        Tensor sum = zeros({}, logits.options());
        for (int64_t t = 0; t < tokens.size(1); ++t)
          sum = sum + cross_entropy_loss(logits.select(1, t), tokens.select(1, t), {}, Reduction::Sum);
        return sum / (tokens > 0).sum();
      },
      metrics);
  using Distance = Tensor (*)(const Tensor&, const Tensor&, int64_t);
  for (const Distance distance : std::array<Distance, 2>{mse_loss, l1_loss}) {
    expect_any_batching_to_agree([distance](const Tensor& logits, const Tensor& tokens) {
      return distance(logits.select(2, 0).index({tokens > 0}), tokens.index({tokens > 0}).to(kFloat), Reduction::Mean);
    });
  }
}

TEST(Scores, CountTheRowsOfABatchMean) {
  expect_any_batching_to_agree([](const Tensor& logits, const Tensor& tokens) {
    const Tensor kept = logits.index({tokens > 0}).log_softmax(1);
    return nn::functional::kl_div(kept, full_like(kept, 1.0 / kVocabulary),
                                  nn::functional::KLDivFuncOptions().reduction(kBatchMean));
  });
}

/// The accuracy of scores that are all right.
double accuracy_under(const Criterion& loss, const Tensor& classes) {
  const std::vector<data::Example<>> batches{{one_hot(classes, 3).to(kFloat), classes}};
  return evaluate(nn::Identity(), loss, batches, {metrics::accuracy()})["accuracy"];
}

TEST(Scores, FollowALossThatReordersScoresAndKeepsTheirSizes) {
  const auto transposing = [](const Tensor& logits, const Tensor& tags) {
    return cross_entropy_loss(logits.transpose(1, 2).contiguous(), tags);
  };
  EXPECT_EQ(accuracy_under(transposing, make({1, 2, 0}, kLong).unsqueeze(0)), 1);
  const auto sorting = [](const Tensor& logits, const Tensor& classes) {
    return cross_entropy_loss(logits.index({classes.argsort()}), classes.index({classes.argsort()}));
  };
  EXPECT_EQ(accuracy_under(sorting, make({1, 2, 0, 1}, kLong)), 1);
}

TEST(Scores, LeaveOutAMarginAndTermsOnOtherClasses) {
  const auto with_margin = [](const Tensor& logits, const Tensor& classes) {
    return cross_entropy_loss(logits - 2 * one_hot(classes, 3), classes.clone());
  };
  EXPECT_EQ(accuracy_under(with_margin, make({1, 2, 0, 1}, kLong)), 1);
  const auto with_teacher = [](const Tensor& logits, const Tensor& classes) {
    return cross_entropy_loss(logits, zeros_like(classes)) + cross_entropy_loss(logits, classes);
  };
  EXPECT_EQ(accuracy_under(with_teacher, make({1, 2, 0, 1}, kLong)), 1);
}

TEST(Scores, TakeTheCountOfALossThatMasksByItself) {
  Criterion loss = [](const Tensor& logits, const Tensor& tokens) {
    const Tensor picked = logits.log_softmax(2).gather(2, tokens.clamp_min(0).unsqueeze(2)).squeeze(2);
    return -(picked * (tokens > 0)).sum() / (tokens > 0).sum();
  };
  Criterion ignoring = loss;
  ignoring.ignore_index = kIgnoredTarget;
  expect_any_batching_to_agree(ignoring, {metrics::accuracy()});
  loss.count = [](const Tensor& /*logits*/, const Tensor& tokens) { return (tokens > 0).sum(); };
  expect_any_batching_to_agree(loss);
  loss.count = [](const Tensor& /*logits*/, const Tensor& /*tokens*/) { return full({}, -1); };
  EXPECT_TRUE(throws([&] { evaluate(TokenModel(), loss, token_batches(2)); }, {"evaluate", "weight of -1"}));
}

TEST(Scores, WeighEachElementOfSequencesOfDifferentLengths) {
  const std::vector<data::Example<>> batches{{zeros({1, 1}), full({1, 1}, 4.0)}, {zeros({1, 3}), zeros({1, 3})}};
  const auto by_hand = [](const Tensor& output, const Tensor& target) { return (output - target).square().mean(); };
  EXPECT_EQ(evaluate(nn::Identity(), by_hand, batches, {metrics::mean_absolute_error()}).values(), (Reals{4, 1}));
}

TEST(Scores, FollowAModelThatReturnsItsLoss) {
  struct WithLoss : nn::Module {
    Tensor forward(const Tensor& tokens, const Tensor& mask, const Tensor& labels) {
      return next_token_loss()(model(tokens, mask), labels);
    }
    TokenModel model = register_module("model", TokenModel());
  };
  std::vector<data::Example<std::tuple<Tensor, Tensor, Tensor>, data::example::NoTarget>> batches;
  for (const auto& [inputs, labels] : token_batches(2))
    batches.emplace_back(std::tuple_cat(inputs, std::tuple(labels)));
  WithLoss model;
  const auto itself = [](const Tensor& loss, const Tensor& /*target*/) { return loss; };
  EXPECT_NEAR(evaluate(model, itself, batches)["loss"],
              evaluate(TokenModel(), next_token_loss(), token_batches(11))["loss"], 1e-6);
}

}  // namespace
}  // namespace wick::test
