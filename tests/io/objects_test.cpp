// Checkpoints that have more in them than tensors and plain values.

#include "tests/io/files.h"
#include "tests/support/warnings.h"

#include <filesystem>

namespace wick::test {
namespace {

const StateDict& layer_weights() {
  static const StateDict weights{{"weight", ramp()}, {"bias", make({4, 5})}};
  return weights;
}

TEST(Objects, WeightsLoadWhateverLiesBesideThem) {
  for (const char* name :
       {"objects.zip.1.pt", "objects.stream.1.pt", "objects.zip.2.pt", "objects.stream.2.pt", "objects.zip.5.pt"}) {
    SCOPED_TRACE(name);
    const std::string path = sample_file(name);
    EXPECT_TRUE(same_weights(io::load(path, "state_dict"), layer_weights()));
    const StateDict all = io::load(path);
    EXPECT_EQ(all.keys(),
              Keys({"state_dict.weight", "state_dict.bias", "settings.mean", "mirrored.x", "pair.0", "pair.1",
                    "slots.scale", "list.0", "owner.child.x", "ragged.0", "ragged.1", "first.x", "second.x"}));
    for (const auto& tensor : all) {
      EXPECT_TRUE(tensor.key().starts_with("state_dict") || holds(*tensor, {7})) << tensor.key();
    }
    EXPECT_EQ(io::load(path, "owner.child").keys(), Keys{"x"});

    const serialize::InputArchive archive = open_archive(path);
    EXPECT_EQ(read(archive, "settings.rate").toDouble(), 0.5);
    EXPECT_EQ(read(archive, "config.child.parent.child.depth").toInt(), 2);
    EXPECT_EQ(read(archive, "seed").toInt(), 4'000'000'000);
    EXPECT_EQ(read<serialize::InputArchive>(archive, "mirrored").keys(), Keys({"x", "rate"}));
    EXPECT_TRUE(throws([&] { read(archive, "task"); }, {"'task'", "Python object '__main__.Task'"}));
    EXPECT_TRUE(throws([&] { read<Tensor>(archive, "names"); }, {"'names'", "U3"}));
    EXPECT_TRUE(throws([&] { io::load(path, "config"); }, {"Python object '__main__.Node'"}));
  }
}

TEST(Objects, APermutedArrayKeepsItsAxes) {
  EXPECT_TRUE(
      matches(io::load(sample_file("permuted.pt"))["x"], arange(24, kFloat).view({2, 3, 4}).permute({2, 0, 1})));
}

TEST(Objects, APickleRunsNothing) {
  EXPECT_TRUE(same_weights(io::load(sample_file("command.pt")), {{"weight", ones({1})}}));
  EXPECT_TRUE(throws([] { read(open_archive(sample_file("command.pt")), "command"); }, {"mkdir"}));
  EXPECT_TRUE(throws([] { io::load(sample_file("objects.npy")); }, {"dtype '|O'"}));
  EXPECT_FALSE(std::filesystem::exists("made_by_a_pickle"));
}

TEST(Objects, AModuleGivesItsStateDict) {
  const StateDict expected = io::load(sample_file("module.safetensors"));
  EXPECT_TRUE(same_weights(io::load(sample_file("module.pickled.pt"), "model"), expected));
  EXPECT_TRUE(same_weights(io::load(sample_file("module.scripted.pt")), expected));
  EXPECT_TRUE(holds(read<Tensor>(open_archive(sample_file("module.pickled.pt")), "model.stride"), {8}));
  for (const char* name : {"whole_model.zip.pt", "whole_model.stream.pt"}) {
    EXPECT_EQ(io::load(sample_file(name)).keys(), Keys({"weight", "bias"}));
  }
}

TEST(Objects, OnlyWhatIsAskedForCanFail) {
  for (const char* name : {"special.zip.pt", "special.stream.pt"}) {
    const std::string path = sample_file(name);
    EXPECT_TRUE(same_weights(io::load(path, "state_dict"), layer_weights()));
    EXPECT_TRUE(throws([&] { io::load(path, "quantized"); }, {"quantized.x", "dequantize"}));
    EXPECT_TRUE(throws([&] { io::load(path, "nested"); }, {"nested.x", "nested"}));
    EXPECT_TRUE(throws([&] { io::load(path, "twins"); }, {"two things called 'twins.a.b'"}));
    EXPECT_TRUE(throws([&] { io::load(path, "tree"); }, {"limit"}));
    EXPECT_TRUE(throws([&] { io::load(path, "chain"); }, {"nesting"}));
    nn::Linear layer(3, 2);
    auto weights = read<serialize::InputArchive>(open_archive(path), "state_dict");
    layer->load(weights);
    EXPECT_TRUE(same_weights(layer->state_dict(), layer_weights()));
  }
  EXPECT_EQ(io::load(sample_file("cycle.pt")).keys(), Keys{"0"});
}

TEST(Objects, AModuleWarnsOfTheTensorsThatItPassesOver) {
  const CollectedWarnings warnings;
  nn::Linear layer(3, 2);
  load(layer, sample_file("spare.safetensors"));
  EXPECT_TRUE(same_weights(layer->state_dict(), layer_weights()));
  ASSERT_EQ(warnings.messages.size(), 1);
  EXPECT_TRUE(mentions(warnings.messages[0], {"spare.safetensors", "passed over: 'scale';"}));

  nn::Module scaled;
  scaled.register_buffer("scale", zeros({2}));
  EXPECT_TRUE(throws([&] { load(scaled, sample_file("spare.safetensors")); }, {"scale", "F8_E4M3"}));
}

TEST(Objects, AnOpenArchiveWarnsOnlyOfWhatLiesInTheModule) {
  std::stringstream file;
  save(StateDict{{"0.weight", ramp()}, {"0.bias", ones({2})}, {"epoch", ones({1})}}, file);
  serialize::InputArchive archive;
  archive.load_from(file);
  const CollectedWarnings warnings;
  nn::Sequential(nn::Linear(nn::LinearOptions(3, 2).bias(false)))->load(archive);
  ASSERT_EQ(warnings.messages.size(), 1);
  EXPECT_TRUE(mentions(warnings.messages[0], {"passed over: '0.bias';"}));
}

TEST(Objects, WhatAnOverrideReadsIsNotPassedOver) {
  struct Counting : nn::Module {
    void load(serialize::InputArchive& archive) override {
      nn::Module::load(archive);
      archive.read("count", count);
    }
    Tensor weight = register_buffer("weight", zeros({1}));
    Tensor count;
  };
  std::stringstream file;
  save(StateDict{{"weight", ones({1})}, {"count", ones({1})}}, file);
  const CollectedWarnings warnings;
  Counting module;
  load(module, file);
  EXPECT_TRUE(holds(module.count, {1}));
  EXPECT_EQ(warnings.messages, Keys());
}

TEST(Objects, UnsignedIntegersAreWidened) {
  for (const char* name : {"unsigned.zip.pt", "unsigned.stream.pt", "unsigned.safetensors", "unsigned.npz"}) {
    SCOPED_TRACE(name);
    for (const auto read_file : {io::load, io::map}) {
      const StateDict numbers = read_file(sample_file(name), "fit");
      EXPECT_TRUE(matches(numbers["uint16"], make({0, 258, 65535}, kInt)));
      EXPECT_TRUE(matches(numbers["uint32"], make({0, 258, 4294967295}, kLong)));
      EXPECT_EQ(numbers["uint64"][2].item<int64_t>(), INT64_MAX);
    }
    EXPECT_TRUE(throws([&] { io::load(sample_file(name)); }, {"uint64 9223372036854775808"}));
  }
}

TEST(Objects, AZipOfArraysAsToolsLeaveIt) {
  const CollectedWarnings warnings;
  EXPECT_TRUE(same_weights(io::load(sample_file("untidy.npz")), layer_weights()));
  ASSERT_EQ(warnings.messages.size(), 1);
  EXPECT_TRUE(mentions(warnings.messages[0], {"passed over: 'records';"}));
}

TEST(Objects, NoTensorsComeWithAReason) {
  const std::string frozen = sample_file("module.frozen.pt");
  StateDict weights;
  nn::Linear layer(3, 2);
  EXPECT_TRUE(throws([&] { io::load(frozen); }, {"frozen"}));
  EXPECT_TRUE(throws([&] { load(weights, frozen); }, {"frozen"}));
  EXPECT_TRUE(throws([&] { load(layer, frozen); }, {"frozen"}));
  EXPECT_TRUE(throws([] { io::load(sample_file("adamw.pt")); }, {"no tensors", "'param_groups'"}));
  EXPECT_TRUE(throws([] { io::load(sample_file("huge_tree.pt")); }, {"no tensors"}));
  EXPECT_TRUE(throws([] { io::load(sample_file("protocol0.pt")); }, {"protocol 0"}));

  const ScratchFolder folder;
  const CollectedWarnings warnings;
  io::save(StateDict(), folder / "nothing");
  EXPECT_TRUE(io::load(folder / "nothing").is_empty());
  EXPECT_EQ(warnings.messages.size(), 1);
}

TEST(Objects, AFolderGivesItsOnlyWeights) {
  const ScratchFolder folder;
  for (const char* name : {"config.json", "training_args.bin", "optimizer.pt", "._unet.fp16.safetensors"}) {
    folder.write(name, "{}");
  }
  io::save(layer_weights(), folder / "model-00001-of-00002.safetensors");
  EXPECT_TRUE(throws([&] { io::load(folder.path()); }, {"none of", "index"}));
  io::save(layer_weights(), folder / "unet.fp16.safetensors");
  EXPECT_TRUE(same_weights(io::load(folder.path()), layer_weights()));
  io::save(layer_weights(), folder / "vae.pt");
  EXPECT_TRUE(throws([&] { io::load(folder.path()); }, {"several", "'unet.fp16.safetensors', 'vae.pt'"}));
}

}  // namespace
}  // namespace wick::test
