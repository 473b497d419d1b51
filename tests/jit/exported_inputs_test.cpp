// What an exported graph accepts, and what it writes to.

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "tests/jit/archives.h"
#include "tests/support/mirror_device.h"

namespace wick::test {
namespace {

TEST(ExportedInputs, AreRefusedByName) {
  const jit::Module bert = load_sample("bert.exported.pt2");
  const Tensor ids = ones({2, 5}, kLong);
  EXPECT_TRUE(throws([&] { bert.forward({ids}); }, {"the input second is missing", "first: int64[s"}));
  EXPECT_TRUE(throws([&] { bert.forward({ids, ids, ids}); }, {"at most 2 inputs, not 3"}));
  EXPECT_TRUE(throws([&] { bert.forward({ids, ones({2, 5})}); }, {"input second must be int64[", "not float32[2, 5]"}));
  EXPECT_TRUE(throws([&] { bert.forward({ids, 4}); }, {"input second must be int64[", "not 4"}));
  EXPECT_TRUE(throws([&] { bert.forward({ids, Tensor()}); }, {"input second"}));
  EXPECT_TRUE(throws([&] { bert.forward({ids[0], ids}); }, {"input first", "not int64[5]"}));
  EXPECT_TRUE(throws([&] { bert.forward({ids, ones({2, 6}, kLong)}); }, {"input second", " = 5"}));
  EXPECT_TRUE(throws([&] { bert.forward({ones({2, 17}, kLong), ones({2, 17}, kLong)}); }, {"input first", "<= 16"}));
  EXPECT_TRUE(throws([&] { load_sample("tagger.exported.pt2").forward({ones({2, 6}, kLong)}); },
                     {"input words", ", 5], not int64[2, 6]", "dynamic_shapes"}));
}

TEST(ExportedInputs, MeetDerivedSizesAndRanges) {
  const jit::Module unet = load_sample("unet.exported.pt2");
  EXPECT_EQ(unet.forward({ones({1, 3, 10, 10})}).toTensor().size(2), 20);
  EXPECT_TRUE(throws([&] { unet.forward({ones({1, 3, 9, 9})}); }, {"input x", "2*s"}));
  EXPECT_TRUE(throws([&] { unet.forward({ones({1, 3, 8, 10})}); }, {"input x", " = 4"}));
  EXPECT_TRUE(throws([&] { unet.forward({ones({1, 3, 130, 130})}); }, {"<= 64"}));
  EXPECT_TRUE(throws([&] { load_sample("detector.exported.pt2").forward({ones({1, 3, 33, 33})}); }, {">= 36"}));
}

TEST(ExportedInputs, MeetTheGuardsOfABranchThatTheExportTook) {
  const jit::Module module = load_sample("branching.exported.pt2");
  EXPECT_TRUE(matches(module.forward({ones(9), 2}).toTensor(), full(9, 3.0)));
  EXPECT_TRUE(throws([&] { module.forward({ones(8), 2}); }, {"forward", "must meet", "% 3"}));
  EXPECT_TRUE(throws([&] { module.forward({ones(9), 2.5}); }, {"must be int, not 2.5"}));
}

TEST(ExportedInputs, AGuardThatCannotBeCheckedRefusesTheFile) {
  Members members = members_of("branching.exported.pt2");
  std::string& graph = members.at("models/model.json");
  graph.replace(graph.find("% 3) == 0"), 9, "% 3) == lambda: 0");
  EXPECT_TRUE(throws([&] { load_bytes(zip_of(members)); }, {"lambda: 0", "cannot check", "static sizes"}));
}

TEST(ExportedInputs, NestAndAreWrittenTo) {
  for (const char* name : {"structured.exported.pt2", "structured.decomposed.pt2"}) {
    const jit::Module module = load_sample(name);
    const RecordedCall call = Recording(sample_path(name)).calls[0];
    jit::Stack inputs = call.inputs;
    inputs.push_back(call.keywords.at("shift"));
    EXPECT_TRUE(agrees(module.forward(inputs), call.output));
    EXPECT_TRUE(holds(inputs[2].toTensor(), {2, 2}));
    EXPECT_EQ(module.attr("steps").toTensor().item<int64_t>(), 1);
    EXPECT_EQ(module.buffers().size(), 2);

    EXPECT_TRUE(throws([&] { module.forward(inputs, {{"mode", "slow"}}); }, {"mode was fixed as 'fast'", "'slow'"}));
    const GenericDict table;
    table.insert("b", ones(2));
    inputs[1] = table;
    EXPECT_TRUE(throws([&] { module.forward(inputs); }, {"table['a'] is missing"}));
    inputs[0] = std::vector{ones({5, 3}), ones({3, 3})};
    EXPECT_TRUE(throws([&] { module.forward(inputs); }, {"pair[1] must be float32[2, 3]"}));
    inputs[0] = ones(2);
    EXPECT_TRUE(throws([&] { module.forward(inputs); }, {"pair must be a tuple or a list of 2, not Tensor"}));
  }
}

TEST(ExportedInputs, DecideTheDeviceOfNewTensors) {
  const NoGradGuard no_grad;
  const RecordedCall call = Recording(sample_path("llama.exported.pt2")).calls[0];
  jit::Module module = load_sample("llama.exported.pt2");
  module.to(mirror_device());
  jit::Stack inputs;
  for (const IValue& input : call.inputs) inputs.emplace_back(input.toTensor().to(mirror_device()));
  EXPECT_TRUE(agrees(module.forward(inputs), call.output));
}

TEST(ExportedInputs, MayHaveOtherStridesThanADecompositionAssumed) {
  const jit::Module module = load_sample("promotion.decomposed.pt2");
  const Tensor transposed = randn({4, 3}).t();
  EXPECT_TRUE(agrees(module.forward({transposed, arange(3)}), module.forward({transposed.contiguous(), arange(3)})));
}

}  // namespace
}  // namespace wick::test
