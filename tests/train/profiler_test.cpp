#include "tests/train/problem.h"

#include <nlohmann/json.hpp>

#include <thread>

namespace wick::test {
namespace {

using profiler::Event;
using profiler::Kind;
using profiler::Label;
using profiler::Profile;

Event find(Profile& profile, const std::string& name) {
  const auto found = std::ranges::find(profile.events(), name, &Event::name);
  if (found == profile.events().end()) throw Error("no event is called " + name + ":\n" + profile.table());
  return *found;
}

TEST(Profiler, RecordsOperatorsForwardAndBackward) {
  const Tensor a = ones({30, 20}, test_device()).requires_grad_();
  const Tensor b = ones({20, 500}, test_device());
  Profile profile;
  {
    const Label step("step");
    a.matmul(b).sum().backward();
  }
  profile.stop();
  a.sin();

  const Event product = find(profile, "matmul");
  EXPECT_EQ(product.operands, "float32[30, 20], float32[20, 500]");
  EXPECT_EQ(product.allocated, size_t{30} * 500 * 4);
  EXPECT_GE(product.memory_in_use, product.allocated);
  EXPECT_EQ(product.depth, 1);
  EXPECT_EQ(product.gpu_duration > 0, is_testing_cuda());
  const Event backward = find(profile, "MatmulBackward0");
  EXPECT_EQ(backward.kind, Kind::Backward);
  EXPECT_GE(backward.start, product.start + product.duration);
  EXPECT_LT(backward.self_duration, backward.duration);
  double total = 0;
  for (const Event& event : profile.events()) total += event.self_duration;
  EXPECT_NEAR(total, find(profile, "step").duration, 1e-3);
  EXPECT_EQ(std::ranges::count(profile.events(), "sin", &Event::name), 0);
  EXPECT_TRUE(mentions(profile.table(), {"calls", "matmul", "MatmulBackward0"}));
  EXPECT_TRUE(mentions(profile.table({.by_operands = true}), {"float32[30, 20], float32[20, 500]", "60.0 kB"}));
  EXPECT_TRUE(mentions(profile.table({.max_rows = 1}), {"more rows"}));
}

TEST(Profiler, SeesTheKernelsOfACompiledFunction) {
  const auto fast = compile([](const Tensor& x) { return (x * 2).exp(); }, CompileOptions().mode("reduce-overhead"));
  const Tensor x = ones({7}, test_device());
  for (int call = 0; call < 3; ++call) fast(x);
  Profile profile;
  EXPECT_TRUE(holds(fast(x * 0), Reals(7, 1)));
  EXPECT_EQ(find(profile, "mul+exp").kind, Kind::Compiled);
}

TEST(Profiler, WritesATraceThatIsJsonWhateverTheLabels) {
  const std::string hostile = std::string("\"quote\" \\ \n\t\x01 {} \xed\x95\x9c") + '\0';
  Profile profile;
  {
    const Label outer(hostile);
    const Label broken("\xff\xc3");
    ones({100, 100}, test_device()).exp();
  }
  const ScratchFolder folder;
  profile.export_chrome_trace(folder / "trace.json");

  const nlohmann::json trace = nlohmann::json::parse(bytes_in(folder / "trace.json"));
  std::map<std::string, std::pair<double, double>> spans;
  for (const nlohmann::json& record : trace.at("traceEvents")) {
    if (record.at("ph") != "X" || record.at("tid") != 1) continue;
    const double start = record.at("ts");
    spans[record.at("name")] = {start, start + record.at("dur").get<double>()};
  }
  EXPECT_LE(spans.at(hostile).first, spans.at("\uFFFD\uFFFD").first);
  EXPECT_LE(spans.at("exp").second, spans.at(hostile).second + 1e-6);
  EXPECT_EQ(std::ranges::count(profile.table(), '\n'), std::ssize(spans) + 3);
  EXPECT_TRUE(
      throws([&] { profile.export_chrome_trace(folder / "no/trace.json"); }, {"export_chrome_trace", "no/trace"}));
}

TEST(Profiler, SurvivesErrorsAndAnyOrderOfScopes) {
  optional<Label> outlasting;
  {
    Profile profile(/*max_events=*/4);
    EXPECT_TRUE(throws([] { Profile(); }, {"Profile", "already"}));
    EXPECT_TRUE(throws([] { matmul(ones({2, 3}), ones({2, 3})); }, {"matmul"}));
    outlasting.emplace("open");
    for (int i = 0; i < 5; ++i) ones({1});
    EXPECT_EQ(find(profile, "open").depth, 0);
    EXPECT_TRUE(mentions(profile.table(), {"5 more were not recorded"}));
  }
  Profile next;
  outlasting.reset();
  EXPECT_TRUE(next.events().empty());
}

TEST(ProfilerThreads, EachHasItsOwnProfile) {
  Profile profile;
  std::thread([&profile] {
    Profile own;
    ones({3}).exp();
    EXPECT_EQ(find(own, "exp").operands, "float32[3]");
    EXPECT_TRUE(throws([&] { profile.stop(); }, {"another thread"}));
  }).join();
  EXPECT_TRUE(profile.events().empty());
}

}  // namespace
}  // namespace wick::test
