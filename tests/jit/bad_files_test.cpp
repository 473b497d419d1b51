// Files that are no model, or that are damaged.

#include <wick/io.h>
#include <wick/ops.h>

#include "tests/jit/archives.h"

namespace wick::test {
namespace {

using namespace std::string_literals;

testing::AssertionResult refuses(const std::string& bytes, std::initializer_list<std::string_view> parts) {
  return throws([&] { load_bytes(bytes); }, parts);
}

TEST(BadModels, OtherFormatsAreNamedWithTheWayToExport) {
  constexpr const char* kWay = "torch.export.save";
  EXPECT_TRUE(
      refuses("\x08\x09\x12\x07pytorch\x1a\x06"
              "2.14.1",
              {"ONNX", kWay}));
  EXPECT_TRUE(refuses("\x1c\0\0\0PTMF and so on"s, {"PyTorch Mobile", kWay}));
  EXPECT_TRUE(refuses("\x1c\0\0\0ET12 and so on"s, {"ExecuTorch", kWay}));
  EXPECT_TRUE(refuses("\177ELF and so on", {"AOTInductor", kWay}));
  EXPECT_TRUE(refuses(zip_of({{"archive_format", "pt2"}, {"data/aotinductor/model/a.so", ""}}), {"AOTInductor", kWay}));
  Members lite = members_of("classifier.traced.pt");
  lite["bytecode.pkl"] = "";
  EXPECT_TRUE(refuses(zip_of(lite), {"PyTorch Mobile", kWay}));
  for (const char* name : {"dtypes.zip.pt", "dtypes.stream.pt", "whole_model.zip.pt", "tied.safetensors", "dtypes.npz"})
    EXPECT_TRUE(throws([&] { jit::load(source_path("tests/io/files/"s + name)); },
                       {"jit::load", name, "state dict", "io::load", kWay}));
  EXPECT_TRUE(refuses(zip_of({{"model.pt", "..."}}), {"unpack it first"}));
  EXPECT_TRUE(refuses("version https://git-lfs.github.com/spec/v1", {"Git LFS"}));
  EXPECT_TRUE(throws([] { jit::load("/no/such/model.pt"); }, {"/no/such/model.pt", "No such file"}));
}

TEST(BadModels, QuantizedOnesAreNamed) {
  EXPECT_TRUE(throws([] { load_sample("refused/quantized.pt"); }, {"quantized", "export the model before"}));
  EXPECT_TRUE(refuses(
      edited("classifier.exported.pt2", "models/model.json", "aten.relu.", "quantized_decomposed.quantize_per_tensor."),
      {"it is a quantized model", "export the model before"}));
}

TEST(BadModels, EveryTruncationAndMissingMemberThrows) {
  for (const char* name : {"classifier.scripted.pt", "classifier.exported.pt2"}) {
    const std::string bytes = bytes_in(sample_path(name));
    for (size_t size = 0; size < bytes.size(); size += 37) EXPECT_TRUE(refuses(bytes.substr(0, size), {"jit::load"}));
    for (const auto& [member, contents] : members_of(name)) {
      if (!member.ends_with("l") && !member.ends_with(".json") && !member.starts_with("data/w") && member != "data/0")
        continue;
      Members damaged = members_of(name);
      damaged[member].resize(contents.size() / 2);
      EXPECT_TRUE(refuses(zip_of(damaged), {"jit::load"})) << member;
      damaged.erase(member);
      EXPECT_TRUE(refuses(zip_of(damaged), {"jit::load"})) << member;
    }
  }
}

TEST(BadModels, ADamagedGraphThrows) {
  const auto with = [](const std::string& old, const std::string& replacement,
                       const char* member = "models/model.json") {
    return edited("classifier.exported.pt2", member, old, replacement);
  };
  EXPECT_TRUE(refuses(with(R"("major": 8)", R"("major": 9)"), {"schema has version 9"}));
  EXPECT_TRUE(refuses(with(R"("nodes")", R"("knots")"), {"damaged", "nodes"}));
  EXPECT_TRUE(refuses(with(R"("outputs": [{"as_tensor": {"name": "relu"}}])", R"("outputs": [])"), {"reads 'relu'"}));
  EXPECT_TRUE(refuses(with(R"({"as_int": 6})", R"({"as_int": 600000000000})", "data/weights/model_weights_config.json"),
                      {"does not fit its storage"}));
  std::string nested;
  for (int i = 0; i < 20'000; ++i) nested += R"({"as_sym_int": )";
  EXPECT_TRUE(refuses(with(R"({"as_float": 0.5})", nested + R"({"as_int": 1})" + std::string(20'000, '}')),
                      {"more than 100 deep"}));
}

TEST(BadModels, DamagedCodeNamesItsLine) {
  EXPECT_TRUE(throws([] { run_script("    y = x\n    return z"); },
                     {"code/__torch__.py", "line 4 reads 'z'", "torch.jit.save"}));
  EXPECT_TRUE(throws([] { run_script("    return torch.add(x x)"); }, {"line 3 has 'x' where ',' belongs"}));
  EXPECT_TRUE(throws([] { run_script("    return \"abc"); }, {"does not end"}));
  EXPECT_TRUE(throws([] { run_script("    import os"); }, {"line 3"}));
}

TEST(BadModels, APickleBuildsOnlyTheFilesOwnClasses) {
  Members members = script_of("    return x");
  members["data.pkl"] = "\x80\2cos\nsystem\nX\4\0\0\0true\x85R."s;
  EXPECT_TRUE(refuses(zip_of(members), {"os.system", "does not define"}));
  // Each list holds the one before it, which the pickle only refers to.
  members["constants.pkl"] = "\x80\2(]q\0"s;
  for (int i = 0; i < 1000; ++i) members["constants.pkl"] += "]h\0aq\0"s;
  members["constants.pkl"] += "t.";
  EXPECT_TRUE(refuses(zip_of(members), {"nesting"}));
}

TEST(BadModels, TheWeightsOfAModuleWithAnEnumStillLoadAlone) {
  EXPECT_TRUE(throws([] { io::load(sample_path("language.scripted.pt")); }, {"it has no tensors"}));
}

}  // namespace
}  // namespace wick::test
