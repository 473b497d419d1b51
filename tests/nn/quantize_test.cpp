#include <wick/wick.h>

#include "tests/support/assertions.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/source_path.h"

namespace wick::test {
namespace {

struct TiedModelImpl : nn::Cloneable<TiedModelImpl> {
  TiedModelImpl() { TiedModelImpl::reset(); }

  void reset() override {
    table = register_module("table", nn::Embedding(21, 32));
    hidden = register_module("hidden", nn::Linear(32, 32));
    head = register_module("head", nn::Linear(nn::LinearOptions(32, 21).bias(false)));
    const NoGradGuard no_grad;
    table->weight.copy_(noise({21, 32}, 1));
    hidden->weight.copy_(noise({32, 32}, 2) / 4);
    hidden->bias.copy_(noise({32}, 3));
    head->weight.set_data(table->weight);
  }

  Tensor forward(const Tensor& ids) { return head(hidden(table(ids)).tanh()); }

  nn::Embedding table{nullptr};
  nn::Linear hidden{nullptr};
  nn::Linear head{nullptr};
};
WICK_MODULE(TiedModel);

Tensor some_ids() { return make({0, 20, 7, 16}, {2, 2}, kLong); }

double relative_error(const Tensor& actual, const Tensor& expected) {
  return ((actual - expected).norm() / expected.norm()).item<double>();
}

TiedModel quantized_model(int64_t bits) {
  TiedModel model;
  quantize(*model, QuantizeOptions().bits(bits).tied_bits(bits));
  return model;
}

TEST(Quantize, ConvertsEachLayerAndKeepsSharedWeightsShared) {
  for (const auto& [bits, error] : {std::pair{8, 0.015}, {4, 0.15}}) {
    TiedModel model;
    const Tensor expected = model(some_ids());
    const QuantizeReport report = quantize(*model, QuantizeOptions().bits(bits).tied_bits(bits));
    EXPECT_EQ(report.quantized, (std::vector<std::string>{"table", "hidden", "head"}));
    EXPECT_TRUE(report.skipped.empty());
    EXPECT_EQ(report.bytes_before, (21 + 32) * 32 * 4);
    EXPECT_EQ(report.bytes_after, static_cast<int64_t>(model->table->weight.nbytes() + model->hidden->weight.nbytes()));
    EXPECT_EQ(model->hidden->weight.nbytes(), 32 * (2 + (4 * bits)));
    EXPECT_TRUE(model->head->weight.is_alias_of(model->table->weight));
    EXPECT_LT(relative_error(model(some_ids()), expected), error);
    EXPECT_TRUE(mentions(str(*model->hidden), {str("bits=", bits)}));
  }
}

TEST(Quantize, ATiedHeadKeepsEightBitsByDefault) {
  TiedModel model;
  quantize(*model, QuantizeOptions().bits(4));
  EXPECT_TRUE(mentions(str(*model->head), {"bits=8"}));
  EXPECT_TRUE(mentions(str(*model->hidden), {"bits=4"}));
  nn::Embedding untied(3, 32);
  quantize(*untied, QuantizeOptions().bits(4));
  EXPECT_EQ(untied->weight.nbytes(), 3 * 18);
}

TEST(Quantize, AWeightThatWasAssignedFromAnotherLayerIsShared) {
  TiedModel model;
  model->head->weight.set_data(noise({21, 32}, 9));
  model->head->weight = model->table->weight;
  const Tensor expected = model(some_ids());
  EXPECT_TRUE(quantize(*model).skipped.empty());
  EXPECT_LT(relative_error(model(some_ids()), expected), 0.015);
}

TEST(Quantize, LeavesAndReportsWhatItCannotConvert) {
  const nn::Sequential model(nn::Linear(30, 32), nn::Embedding(nn::EmbeddingOptions(4, 32).max_norm(1)),
                             nn::Linear(32, 4), nn::Linear(32, 32), nn::Linear(32, 32), nn::Linear(32, 8),
                             nn::Linear(32, 8));
  const std::vector<Tensor> parameters = model->parameters();
  const auto weight = [&](int layer) { return model->named_parameters()[str(layer, ".weight")]; };
  weight(2).set_data(weight(1));
  weight(4).set_data(weight(3).t());
  const QuantizeReport report = quantize(*model.ptr(), QuantizeOptions().skip({"5"}));
  EXPECT_EQ(report.quantized, std::vector<std::string>{"6"});
  EXPECT_TRUE(mentions(str(report), {"1 of 7", "30 columns", "max_norm", "shares memory with 1.weight",
                                     "shares memory with 4.weight", "shares memory with 3.weight", "option skip"}));
  for (int layer = 0; layer < 6; ++layer) EXPECT_TRUE(weight(layer).requires_grad()) << layer;
  EXPECT_TRUE(mentions(str(quantize(*model.ptr())), {"6 is left as it is: it already has 8 bits"}));
}

TEST(Quantize, BadInputChangesNothing) {
  TiedModel model;
  EXPECT_TRUE(throws([&] { quantize(*model, QuantizeOptions().bits(2)); }, {"quantize", "bits is 2"}));
  EXPECT_TRUE(throws([&] { quantize(*model, QuantizeOptions().skip({"hed"})); }, {"quantize", "'hed'"}));
  model->hidden->weight.data()[3][4] = kNan;
  EXPECT_TRUE(throws([&] { quantize(*model); }, {"quantize", "hidden.weight holds nan"}));
  EXPECT_EQ(model->table->weight.scalar_type(), kFloat);
  EXPECT_TRUE(model->buffers().empty());
}

TEST(Quantize, TheLibrarysOwnLayersStillWork) {
  nn::TransformerEncoderLayer layer(nn::TransformerEncoderLayerOptions(32, 4).dim_feedforward(64).dropout(0));
  const Tensor x = noise({5, 2, 32});
  const Tensor expected = layer(x);
  EXPECT_EQ(quantize(*layer).quantized.size(), 3);
  EXPECT_LT(relative_error(layer(x), expected), 0.015);
}

TEST(Quantize, FollowsToCloneAutocastAndCompile) {
  TiedModel model = quantized_model(4);
  const NoGradGuard no_grad;
  const Tensor expected = model(some_ids());
  EXPECT_TRUE(matches(std::dynamic_pointer_cast<TiedModelImpl>(model->clone())->forward(some_ids()), expected));
  auto fast = compile(model);
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(matches(fast(some_ids()), expected, 1e-6));
  EXPECT_EQ(fast.stats().replays, 2);
  {
    const autocast::Scope low(kCPU, kBFloat16);
    EXPECT_EQ(model(some_ids()).scalar_type(), kBFloat16);
  }
  model->to(kHalf);
  EXPECT_EQ(model(some_ids()).scalar_type(), kHalf);
  EXPECT_LT(relative_error(model(some_ids()), expected), 0.015);
}

TEST(Quantize, AnAdapterBeforeAQuantisedLayerTrains) {
  nn::Sequential model(nn::Linear(8, 32), nn::Linear(32, 8));
  EXPECT_EQ(quantize(*model, QuantizeOptions().bits(4)).quantized, std::vector<std::string>{"1"});
  optim::Adam optimizer(model->parameters(), 0.02);
  const Tensor x = noise({16, 8});
  const auto step = [&] {
    optimizer.zero_grad();
    const Tensor loss = mse_loss(model->forward(x), x);
    loss.backward();
    optimizer.step();
    return loss.item<double>();
  };
  const double first = step();
  for (int i = 0; i < 100; ++i) step();
  EXPECT_LT(step(), first / 50);
}

TEST(Quantize, SavesAndLoadsEveryWay) {
  const ScratchFolder folder;
  const std::string path = folder / "model.safetensors";
  TiedModel model = quantized_model(4);
  model->hidden->weight.set_data(quantize_blocks(noise({32, 32}, 7), 4));
  const Tensor expected = model(some_ids());
  save(model, path);

  TiedModel loaded = quantized_model(4);
  load(loaded, path);
  EXPECT_TRUE(matches(loaded(some_ids()), expected));

  TiedModel mapped;
  mapped->to(kMeta);
  quantize(*mapped, QuantizeOptions().bits(4).tied_bits(4));
  mapped->load_state_dict(io::map(path), /*strict=*/true, /*assign=*/true);
  EXPECT_TRUE(matches(mapped(some_ids()), expected));
}

TEST(Quantize, AFileOfAnotherKindIsRefusedWithItsRemedy) {
  const ScratchFolder folder;
  const std::string path = folder / "model.safetensors";
  StateDict weights = quantized_model(4)->state_dict();
  const auto expect_refusal = [&](TiedModel model, std::string_view cause) {
    EXPECT_TRUE(throws([&] { model->load_state_dict(weights, /*strict=*/false); }, {cause}));
    io::save(weights, path);
    EXPECT_TRUE(throws([&] { load(model, path); }, {cause}));
  };
  expect_refusal(TiedModel(), "quantised to 4 bits; call quantize");
  expect_refusal(quantized_model(8), "quantised to 4 bits; call quantize");
  weights["hidden.quantized_version"] = full({}, 2.0);
  expect_refusal(quantized_model(4), "version 2");
  weights = TiedModel()->state_dict();
  expect_refusal(quantized_model(4), "load it before you call quantize");
}

// The samples were written by `save(quantized_model(bits), path)`. They must never be written again.
TEST(Quantize, LoadsTheSamplesOfVersion1) {
  for (const int64_t bits : {8, 4}) {
    const std::string path = source_path(str("tests/io/files/wick-1.quantized", bits, ".safetensors"));
    TiedModel model = quantized_model(bits);
    for (const Tensor& parameter : model->parameters()) parameter.data().zero_();
    load(model, path);
    EXPECT_LT(relative_error(dequantize_blocks(model->hidden->weight), noise({32, 32}, 2) / 4),
              bits == 8 ? 0.005 : 0.08);
    EXPECT_LT(relative_error(model(some_ids()), TiedModel()(some_ids())), bits == 8 ? 0.015 : 0.15);
  }
}

}  // namespace
}  // namespace wick::test
