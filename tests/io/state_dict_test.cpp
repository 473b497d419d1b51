#include "tests/io/files.h"
#include "tests/io/samples/model.h"
#include "tests/support/mirror_device.h"
#include "tests/support/warnings.h"

namespace wick::test {
namespace {

/// The weight of its embedding is also that of its last layer.
nn::Sequential make_tied_model() {
  const nn::Embedding embedding(2, 3);
  nn::Linear head(nn::LinearOptions(3, 2).bias(false));
  head->weight.set_data(embedding->weight);
  return nn::Sequential(embedding, head);
}

struct Shared : nn::Module {
  Tensor first = register_parameter("first", zeros({2}));
  Tensor second = register_parameter("second", first);
  Tensor cache = register_buffer("cache", zeros({2}), /*persistent=*/false);
};

TEST(StateDict, HasPythonsKeysInPythonsOrder) {
  nn::Sequential model = sample::make_model();
  const StateDict weights = model->state_dict();
  EXPECT_EQ(weights.keys(), io::load(sample_file("training.zip.2.pt"), "model.module").keys());
  EXPECT_TRUE(weights["0.weight"].is_alias_of(model->parameters()[0]));
  EXPECT_FALSE(weights["0.weight"].requires_grad());
  EXPECT_EQ(Shared().state_dict().keys(), Keys({"first", "second"}));
}

TEST(StateDict, AFailureListsEveryKeyAndChangesNothing) {
  nn::Sequential model = sample::make_model();
  const StateDict before = copy_of(model->state_dict());
  StateDict weights = sample::make_model()->state_dict();
  for (const char* key : {"1.bias", "1.running_var"}) weights.erase(key);
  for (const char* key : {"spare", "other"}) weights.insert(key, ones({1}));
  for (const char* key : {"4.bias", "1.weight"}) weights[key] = ones({7});
  EXPECT_TRUE(throws([&] { model->load_state_dict(weights); },
                     {"load_state_dict", "2 missing: 1.bias, 1.running_var", "2 unexpected: spare, other",
                      "1.weight ([7] for [2])", "4.bias ([7] for [3])"}));
  EXPECT_TRUE(throws([&] { model->load_state_dict(weights, /*strict=*/false); }, {"wrong shape"}));
  EXPECT_TRUE(same_weights(model->state_dict(), before));
}

TEST(StateDict, WithoutStrictTheKeysAreReturned) {
  nn::Linear layer(3, 2);
  const nn::IncompatibleKeys keys = layer->load_state_dict({{"weight", ramp()}, {"spare", ramp()}}, false);
  EXPECT_EQ(keys.missing_keys, Keys{"bias"});
  EXPECT_EQ(keys.unexpected_keys, Keys{"spare"});
  EXPECT_TRUE(matches(layer->weight, ramp()));
}

TEST(StateDict, AStrayPrefixIsPointedOut) {
  const StateDict weights = io::load(sample_file("training.zip.2.pt"), "model");
  EXPECT_TRUE(throws([&] { sample::make_model()->load_state_dict(weights); }, {"\"module.\"", "io::under"}));
}

TEST(StateDict, TensorsKeepTheirIdentityDtypeAndDevice) {
  nn::Linear layer(nn::LinearOptions(3, 2).bias(false));
  layer->to(mirror_device(), kDouble);
  const Tensor weight = layer->weight;
  layer->load_state_dict({{"weight", ramp(kHalf)}});
  EXPECT_TRUE(matches(weight, ramp(kDouble)));
  EXPECT_EQ(weight.device(), mirror_device());
  EXPECT_TRUE(weight.requires_grad() && weight.is_leaf());
}

TEST(StateDict, TiedWeightsStayTiedAndNeedOneName) {
  nn::Sequential model = make_tied_model();
  const StateDict weights = io::load(sample_file("tied.safetensors"));
  ASSERT_EQ(weights.size(), 1);
  model->load_state_dict(weights);
  EXPECT_TRUE(same_weights(model->state_dict(), {{"0.weight", ramp()}, {"1.weight", ramp()}}));

  Shared shared;
  shared.load_state_dict({{"second", ones({2})}});
  EXPECT_TRUE(holds(shared.first, {1, 1}));
  EXPECT_TRUE(shared.first.is_same(shared.second));
}

TEST(StateDict, AModulesOwnTensorsCanChangePlaces) {
  nn::BatchNorm1d layer(1);
  StateDict weights = layer->state_dict();
  std::swap(weights["weight"], weights["bias"]);
  layer->load_state_dict(weights);
  EXPECT_TRUE(holds(cat({layer->weight, layer->bias}), {0, 1}));
}

TEST(StateDict, LoadOfAModuleChangesNothingWhenItFails) {
  std::stringstream file;
  save(nn::Sequential(nn::Linear(2, 2), nn::Linear(2, 3)), file);
  nn::Sequential model(nn::Linear(2, 2), nn::Linear(2, 4));
  const StateDict before = copy_of(model->state_dict());
  EXPECT_TRUE(throws([&] { load(model, file); }, {"load", "1.weight", "1.bias"}));
  EXPECT_TRUE(same_weights(model->state_dict(), before));
}

/// It keeps its weight under another name, and in another dtype.
struct Compact : nn::Module {
  void save(serialize::OutputArchive& archive) const override { archive.write("half", weight.to(kHalf)); }
  void load(serialize::InputArchive& archive) override { weight.copy_(read<Tensor>(archive, "half")); }
  Tensor weight = register_buffer("weight", zeros({2}));
};

struct NeverLoaded : nn::Module {
  void load(serialize::InputArchive& /*archive*/) override {}
  Tensor weight = register_buffer("weight", zeros({2}));
};

TEST(StateDict, AChildsOverrideDecidesWhatItLoads) {
  nn::Module parent;
  const auto compact = parent.register_module("compact", std::make_shared<Compact>());
  const auto never = parent.register_module("never", std::make_shared<NeverLoaded>());
  std::stringstream file;
  save(parent, file);
  for (const Tensor& weight : parent.buffers()) weight.fill_(1);
  const CollectedWarnings warnings;
  load(parent, file);
  EXPECT_TRUE(mentions(warnings.messages.at(0), {"passed over: 'never.weight';"}));
  EXPECT_TRUE(holds(compact->weight, {0, 0}));
  EXPECT_TRUE(holds(never->weight, {1, 1}));
}

TEST(StateDict, AModelMayHaveMethodsCalledSaveAndLoad) {
#pragma GCC diagnostic ignored "-Woverloaded-virtual"
  struct Hiding : nn::Module {
    Tensor weight = register_buffer("weight", ones({1}));
    void save(std::ostream& file) const { wick::save(*this, file); }
    void load(std::istream& file) { wick::load(*this, file); }
  };
  std::stringstream file;
  Hiding model;
  model.save(file);
  model.weight.zero_();
  model.load(file);
  EXPECT_TRUE(holds(model.weight, {1}));
}

}  // namespace
}  // namespace wick::test
