// The layers and utilities whose inputs or results the oracle cannot record.

#include <wick/nn.h>
#include <wick/ops.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/tensors.h"

namespace wick::test {
namespace {

TEST(PackedSequences, ANetworkSeesEachSequenceAsIfAlone) {
  const std::vector sequences{noise({2, 3}, 1, kFloat), noise({4, 3}, 2, kFloat), noise({1, 3}, 3, kFloat)};
  nn::LSTM lstm(nn::LSTMOptions(3, 2).num_layers(2).bidirectional(true));
  const Tensor start = noise({4, 3, 2}, 4, kFloat);
  const auto [packed, state] = lstm->forward_with_packed_input(
      nn::utils::rnn::pack_sequence(sequences, /*enforce_sorted=*/false), std::tuple(start, -start));
  const auto [padded, lengths] = nn::utils::rnn::pad_packed_sequence(packed, /*batch_first=*/true, 9);
  EXPECT_EQ(values_of(lengths), (Reals{2, 4, 1}));
  for (int64_t i = 0; i < 3; ++i) {
    const auto [outputs, own] = lstm(sequences[i], std::tuple(start.select(1, i), -start.select(1, i)));
    EXPECT_TRUE(padded[i].allclose(constant_pad_nd(outputs, {0, 0, 0, 4 - outputs.size(0)}, 9), 1e-5, 1e-6));
    EXPECT_TRUE(std::get<1>(state).select(1, i).allclose(std::get<1>(own), 1e-5, 1e-6));
  }
  EXPECT_TRUE(throws([&] { nn::utils::rnn::pack_sequence(sequences); }, {"enforce_sorted"}));
}

TEST(AdaptiveSoftmax, ItsLossIsThatOfItsProbabilities) {
  nn::AdaptiveLogSoftmaxWithLoss layer(nn::AdaptiveLogSoftmaxWithLossOptions(8, 9, {2, 5}).div_value(2));
  const Tensor x = noise({4, 8}, 1, kFloat);
  const Tensor target = tensor({0, 8, 4, 5});
  EXPECT_TRUE(layer->log_prob(x).exp().sum(1).allclose(ones(4)));
  EXPECT_NEAR(layer(x, target).loss, nll_loss(layer->log_prob(x), target).item<double>(), 1e-6);
  EXPECT_EQ(layer->named_parameters()["tail.1.0.weight"].sizes(), IntArrayRef({2, 8}));
  EXPECT_TRUE(throws([&] { layer(x, target + 1); }, {"9 classes"}));
}

TEST(ParameterContainers, CloneAndFlatten) {
  const nn::ParameterList list(ones(2).requires_grad_(), zeros({1, 2}));
  const auto copy = std::dynamic_pointer_cast<nn::ParameterListImpl>(list->clone());
  nn::utils::vector_to_parameters(arange(4.0), copy->parameters());
  EXPECT_EQ(values_of(nn::utils::parameters_to_vector(list->parameters())), (Reals{1, 1, 0, 0}));
  EXPECT_EQ(values_of(copy->at(1)), (Reals{2, 3}));
  EXPECT_TRUE(copy->at(0).requires_grad() && !copy->at(1).requires_grad());

  nn::ParameterDict dict(list->named_parameters());
  dict->update(copy->named_parameters());
  EXPECT_TRUE(dict->pop("1").is_same(copy->at(1)));
  EXPECT_EQ(dict->named_parameters().keys(), std::vector<std::string>{"0"});
}

TEST(Initialisers, HaveTheirProperties) {
  const Tensor wide = nn::init::orthogonal_(empty({3, 2, 4}, requires_grad()), 2).flatten(1);
  EXPECT_TRUE(wide.mm(wide.t()).allclose(4 * eye(3), 1e-5, 1e-5));
  const Tensor images = noise({1, 4, 5, 5}, 1, kFloat);
  EXPECT_TRUE(conv2d(images, nn::init::dirac_(empty({4, 2, 3, 3}), 2), {}, 1, 1, 1, 2).allclose(images));
  EXPECT_TRUE(nn::init::eye_(empty({2, 3})).equal(eye(2, 3)));
  EXPECT_EQ(values_of((nn::init::sparse_(empty({10, 2}), 0.25) == 0).sum(0)), (Reals{3, 3}));
  // So far out, the mean lies about 1 / 9 beyond the bound.
  const Tensor tail = nn::init::trunc_normal_(empty(4000), 0, 1, 9, 12);
  EXPECT_GE(tail.min().item<double>(), 9);
  EXPECT_NEAR(tail.mean().item<double>(), 9.108, 0.01);
}

TEST(RandomLayers, HaveTheirStatistics) {
  manual_seed(1);
  const Tensor x = randn({200, 200, 1});
  for (const Tensor& kept : {nn::AlphaDropout(0.3)(x), nn::FeatureAlphaDropout(0.3)(x)}) {
    EXPECT_NEAR(kept.mean().item<double>(), 0, 0.02);
    EXPECT_NEAR(kept.std().item<double>(), 1, 0.02);
  }
  EXPECT_NEAR((nn::RReLU()(-x.abs()) / -x.abs()).std().item<double>(), (1.0 / 3 - 1.0 / 8) / std::sqrt(12), 0.002);
  const Tensor chosen = nn::functional::gumbel_softmax(tensor({0.2, 0.8}).log().expand({10000, 2}),
                                                       nn::functional::GumbelSoftmaxFuncOptions().hard(true));
  EXPECT_NEAR(chosen.mean(0)[1].item<double>(), 0.8, 0.02);
  EXPECT_EQ(nn::FractionalMaxPool2d(nn::FractionalMaxPool2dOptions(2).output_ratio(0.5))(ones({1, 9, 6})).sizes(),
            IntArrayRef({1, 4, 3}));
}

}  // namespace
}  // namespace wick::test
