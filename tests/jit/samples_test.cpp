// Each exported file gives what PyTorch got from it. WICK_TEST_MODELS names another folder of them.

#include "tests/jit/samples.h"

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include <algorithm>
#include <filesystem>

namespace wick::test {
namespace {

std::string model_folder() {
  const char* named = std::getenv("WICK_TEST_MODELS");
  return named != nullptr ? named : sample_path("");
}

std::vector<std::string> model_files() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(model_folder())) {
    if (entry.path().extension() == ".calls") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

class ExportedModel : public testing::TestWithParam<std::string> {
 protected:
  void expect_recorded_outputs(const jit::Module& module) const {
    const NoGradGuard no_grad;
    const Recording recording(path);
    ASSERT_FALSE(recording.calls.empty());
    for (const RecordedCall& call : recording.calls) EXPECT_TRUE(agrees(call.make(module), call.output));
  }

  const std::string path = model_folder() + '/' + GetParam();
};

Tensor sum_of_sines(const IValue& value) {
  if (value.isTensor() && value.toTensor().requires_grad()) return value.toTensor().sin().sum();
  jit::Stack parts = value.isTuple()  ? value.toTupleRef().elements().vec()
                     : value.isList() ? value.toList().vec()
                                      : jit::Stack();
  for (const auto& entry : value.isGenericDict() ? value.toGenericDict() : GenericDict())
    parts.push_back(entry.value());
  Tensor total = zeros({});
  for (const IValue& part : parts) total = total + sum_of_sines(part);
  return total;
}

Tensor tensor_named(const jit::Module& module, const std::string& name) {
  const size_t dot = name.find('.');
  const IValue first = module.attr(name.substr(0, dot));
  return dot == std::string::npos ? first.toTensor() : tensor_named(first.toModule(), name.substr(dot + 1));
}

TEST_P(ExportedModel, GivesPyTorchsOutputs) { expect_recorded_outputs(jit::load(path)); }

TEST_P(ExportedModel, GivesThemWhenCompiled) {
  const jit::Module module = jit::load(path);
  jit::CompiledModule compiled = compile(module.clone());
  expect_recorded_outputs(compiled);
  // The second round replays the first one's graphs, and needs the state that the first began with.
  for (const auto& [name, value] : module.named_attributes(/*recurse=*/false)) {
    if (!value.isModule()) compiled.setattr(name, value);
  }
  expect_recorded_outputs(compiled);
}

TEST_P(ExportedModel, GivesThemAfterBeingSaved) {
  const ScratchFolder folder;
  const char* kept = std::getenv("WICK_TEST_SAVED_MODELS");
  const std::string copy = (kept != nullptr ? kept : folder.path()) + '/' + GetParam();
  jit::load(path).save(copy);
  expect_recorded_outputs(jit::load(copy));
}

TEST_P(ExportedModel, GivesPyTorchsGradients) {
  const Recording recording(path);
  if (recording.gradients.empty()) GTEST_SKIP() << "it has no parameters, or they were not recorded";
  const jit::Module module = jit::load(path);
  sum_of_sines(recording.calls[0].make(module)).backward();
  double largest = 0;
  for (const auto& entry : recording.gradients) largest = std::max(largest, entry.value().toDouble());
  for (const auto& entry : recording.gradients) {
    const Tensor gradient = tensor_named(module, entry.key().toStringRef()).grad();
    ASSERT_TRUE(gradient.defined()) << entry.key();
    // A gradient that is zero but for rounding is compared with the others.
    const double expected = entry.value().toDouble();
    EXPECT_NEAR(gradient.norm().item<double>(), expected, (1e-4 * expected) + (1e-6 * largest)) << entry.key();
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ExportedModel, testing::ValuesIn(model_files()), [](const auto& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char c) { return c == '.' || c == '-'; }, '_');
  return name;
});

}  // namespace
}  // namespace wick::test
