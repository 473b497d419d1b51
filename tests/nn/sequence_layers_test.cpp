// What the oracle cannot compare: starting values, sharing, cloning and errors.

#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

#include <cmath>

namespace wick::test {
namespace {

using Names = std::vector<std::string>;

/// Whether the elements fill (-bound, bound).
bool is_uniform_within(const Tensor& tensor, double bound) {
  const auto largest = tensor.abs().max().item<double>();
  return largest <= bound && largest > 0.9 * bound &&
         std::abs(tensor.std().item<double>() * std::sqrt(3) / bound - 1) < 0.15;
}

TEST(Layers, StartAsPyTorchsDo) {
  for (const Tensor& parameter : nn::LSTM(nn::LSTMOptions(20, 64).bidirectional(true))->parameters())
    EXPECT_TRUE(is_uniform_within(parameter, 0.125));
  for (const Tensor& parameter : nn::GRU(20, 64)->parameters()) EXPECT_TRUE(is_uniform_within(parameter, 0.125));
  for (const Tensor& parameter : nn::LSTMCell(20, 64)->parameters()) EXPECT_TRUE(is_uniform_within(parameter, 0.125));
  EXPECT_TRUE(is_uniform_within(nn::Conv1d(4, 50, 4)->weight, 0.25));
  EXPECT_TRUE(is_uniform_within(nn::ConvTranspose2d(50, 4, 2)->weight, 0.25));

  const nn::MultiheadAttention attention(24, 2);
  EXPECT_TRUE(is_uniform_within(attention->in_proj_weight, 0.25));
  EXPECT_TRUE(holds(cat({attention->in_proj_bias, attention->out_proj->bias}), Reals(96, 0)));

  const nn::Embedding table(nn::EmbeddingOptions(100, 50).padding_idx(-1));
  EXPECT_TRUE(holds(table->weight.std(), {1}, 0.05));
  EXPECT_TRUE(holds(table->weight[99], Reals(50, 0)));
  EXPECT_TRUE(holds(cat(nn::GroupNorm(1, 2)->parameters()), {1, 1, 0, 0}));
  EXPECT_TRUE(holds(cat(nn::LayerNorm(nn::LayerNormOptions({2}))->parameters()), {1, 1, 0, 0}));
  EXPECT_TRUE(holds(nn::RMSNorm(2)->weight, {1, 1}));
}

TEST(Layers, RefuseOptionsAndInputsThatDoNotFit) {
  EXPECT_TRUE(throws([] { nn::MultiheadAttention(10, 3); }, {"MultiheadAttention", "10", "3 heads"}));
  EXPECT_TRUE(throws([] { nn::LSTM(nn::LSTMOptions(2, 3).proj_size(3)); }, {"LSTM", "proj_size"}));
  EXPECT_TRUE(throws([] { nn::GRU(2, 3)(ones({4, 1, 5})); }, {"GRU", "[4, 1, 5]"}));
  EXPECT_TRUE(throws([] { nn::GRU(2, 3)(ones({4, 2, 2}), ones({1, 1, 3})); }, {"GRU", "[1, 2, 3]"}));
  EXPECT_TRUE(throws([] { nn::Embedding(3, 2)(tensor({3})); }, {"embedding", "index 3"}));
  EXPECT_TRUE(throws([] { nn::Upsample()(ones({1, 1, 2})); }, {"interpolate", "size or scale_factor"}));
  EXPECT_TRUE(throws([] { nn::BCELoss()(make({1.5}), make({1})); }, {"binary_cross_entropy", "1.5"}));
}

TEST(Layers, ConvTransposeReachesAGivenSize) {
  nn::ConvTranspose2d up(nn::ConvTranspose2dOptions(1, 1, 3).stride(2).padding(1));
  EXPECT_EQ(up(ones({1, 1, 3, 3}), Ints{6, 5}).sizes().vec(), (Ints{1, 1, 6, 5}));
  EXPECT_TRUE(throws([&] { up(ones({1, 1, 3, 3}), Ints{7, 5}); }, {"ConvTranspose2d", "5 to 6"}));
}

TEST(Layers, APretrainedTableIsSharedAndFrozen) {
  const Tensor rows = noise({3, 2});
  const nn::Embedding table = nn::Embedding::from_pretrained(rows);
  EXPECT_TRUE(table->weight.is_alias_of(rows));
  EXPECT_FALSE(table->weight.requires_grad());
  EXPECT_FALSE(std::dynamic_pointer_cast<nn::EmbeddingImpl>(table->clone())->weight.is_alias_of(rows));
}

TEST(Layers, ClonesAndCastsComputeTheSame) {
  nn::TransformerEncoder encoder(
      nn::TransformerEncoderOptions(nn::TransformerEncoderLayerOptions(4, 2).dim_feedforward(6), 2)
          .norm(nn::AnyModule(nn::RMSNorm(4))));
  nn::LSTM lstm(nn::LSTMOptions(4, 3).num_layers(2).dropout(0.5));
  for (const Tensor& parameter : encoder->parameters()) nn::init::uniform_(parameter, -1, 1);
  encoder->eval();
  lstm->eval();
  const Tensor x = noise({5, 2, 4});
  const Tensor expected = std::get<0>(lstm(encoder(x)));

  nn::TransformerEncoder encoder_copy(std::dynamic_pointer_cast<nn::TransformerEncoderImpl>(encoder->clone()));
  nn::LSTM lstm_copy(std::dynamic_pointer_cast<nn::LSTMImpl>(lstm->clone()));
  encoder_copy->to(kDouble);
  lstm_copy->to(kDouble);
  EXPECT_TRUE(matches(std::get<0>(lstm_copy(encoder_copy(x.to(kDouble)))), expected.to(kDouble), 1e-5));
  EXPECT_TRUE(matches(std::get<0>(lstm(encoder(x))), expected));
  lstm->train();
  EXPECT_FALSE(std::get<0>(lstm(encoder(x))).equal(expected));
}

TEST(Layers, AttentionGivesAFullyPaddedSampleNoNan) {
  nn::MultiheadAttention attention(nn::MultiheadAttentionOptions(4, 2).batch_first(true));
  const Tensor x = noise({2, 3, 4});
  const Tensor padding = make({0, 0, 1, 1, 1, 1}, {2, 3}, kBool);
  const auto [y, weights] = attention(x, x, x, padding);
  EXPECT_TRUE(holds(weights.sum(-1), {1, 1, 1, 0, 0, 0}, 1e-6));
  EXPECT_TRUE(matches(std::get<0>(attention(x, x, x, padding, false)), y, 1e-6));
}

TEST(ModuleList, NamesItsModulesByPositionThroughEveryChange) {
  nn::Linear shared(1, 1);
  nn::ModuleList list(shared, nn::ReLU(), shared);
  list->insert(1, nn::Conv1d(1, 1, 1));
  EXPECT_EQ(list->named_parameters().keys(), (Names{"0.weight", "0.bias", "1.weight", "1.bias"}));
  EXPECT_NE(list[2]->as<nn::ReLU>(), nullptr);

  const auto copy = std::dynamic_pointer_cast<nn::ModuleListImpl>(list->clone());
  EXPECT_EQ(copy->ptr(0), copy->ptr(3));
  EXPECT_NE(copy->ptr(0), list[0]);

  list->unregister_module("0");
  EXPECT_EQ(list->named_parameters().keys(), (Names{"0.weight", "0.bias", "2.weight", "2.bias"}));
  EXPECT_TRUE(throws([&] { list->at<nn::LinearImpl>(0); }, {"Conv1d", "Linear"}));
  EXPECT_TRUE(throws([&] { list[3]; }, {"ModuleList", "3"}));
}

TEST(ModuleDict, ForgetsTheParametersOfWhatItLoses) {
  nn::ModuleDict dict(nn::ModuleDictImpl::Pairs{{"a", nn::Linear(1, 1).ptr()}, {"b", nn::RMSNorm(1).ptr()}});
  dict->update(nn::ModuleDictImpl::Pairs{{"a", nn::RMSNorm(2).ptr()}, {"c", nn::ReLU().ptr()}});
  EXPECT_EQ(dict->keys(), (Names{"a", "b", "c"}));
  EXPECT_EQ(dict->at<nn::RMSNormImpl>("a").weight.numel(), 2);
  dict->pop("b");
  EXPECT_EQ(dict->clone()->named_parameters().keys(), Names{"a.weight"});
  EXPECT_TRUE(throws([&] { dict["b"]; }, {"ModuleDict", "'b'"}));
  dict->clear();
  EXPECT_TRUE(dict->parameters().empty());
}

TEST(Clipping, ScalesAllGradientsTogetherOrHoldsEachElement) {
  const Tensor a = zeros(1).requires_grad_();
  const Tensor b = zeros(2, kDouble).requires_grad_();
  const Tensor unused = zeros(1).requires_grad_();
  a.mutable_grad() = make({3});
  b.mutable_grad() = make({0, -4}, kDouble);
  EXPECT_EQ(nn::utils::clip_grad_norm_({a, b, unused}, 10), 5);
  EXPECT_EQ(nn::utils::clip_grad_norm_({a, b}, 2, kInf), 4);
  EXPECT_TRUE(holds(cat({a.grad(), b.grad()}), {1.5, 0, -2}, 1e-6));
  nn::utils::clip_grad_value_(b, 0.5);
  EXPECT_TRUE(holds(b.grad(), {0, -0.5}));
  a.mutable_grad() = make({kNan});
  EXPECT_TRUE(throws([&] { nn::utils::clip_grad_norm_(a, 1, 2, true); }, {"clip_grad_norm_", "nan"}));
}

}  // namespace
}  // namespace wick::test
