#include "tests/support/assertions.h"

#include <wick/core/trace.h>
#include <wick/cpu.h>
#include <wick/extension.h>
#include <wick/ops.h>

#include <algorithm>
#include <thread>

namespace wick::test {
namespace {

TEST(Schema, NamesAndMarksItsArguments) {
  constexpr Schema kSchema("step(param!, bias?, state?!, rate) -> values, indices");
  EXPECT_STREQ(kSchema.name(), "step");
  ASSERT_EQ(kSchema.arguments().size(), 4U);
  EXPECT_EQ(kSchema.arguments()[2], "state");
  for (size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(kSchema.arguments().is_mutated(i), i == 0 || i == 2) << i;
    EXPECT_EQ(kSchema.arguments().is_optional(i), i == 1 || i == 2) << i;
  }
  EXPECT_EQ(kSchema.outputs().find("indices"), 1U);
}

TEST(Registry, ListsOperatorsByNameAndEachHasItsCpuKernel) {
  const std::vector<const Operator*> operators = registered_operators();
  EXPECT_TRUE(std::ranges::is_sorted(operators, {}, [](const Operator* op) { return std::string_view(op->name()); }));
  for (const Operator* op : operators) EXPECT_EQ(op->has_kernel(kCPU), op->needs_kernel()) << op->name();
  EXPECT_EQ(find_operator("slice"), &ops::slice);
  EXPECT_EQ(find_operator("no such thing"), nullptr);
}

TEST(BoxedCall, RunsAndRecordsAsATypedOneDoes) {
  const Tensor x = make({1, 2, 3, 4}, {2, 2}).requires_grad_();
  const Tensor squares = find_operator("mul")->call({x, x}).at(0);
  const Tensor sums = find_operator("sum")->call({squares, Dims{1}, false, kDouble}).at(0);
  EXPECT_TRUE(matches(sums, make({5, 25}, kDouble)));
  sums[1].backward();
  EXPECT_TRUE(holds(x.grad(), {0, 0, 6, 8}));
}

TEST(BoxedCall, TakesListsAndReturnsSeveralTensors) {
  const Tensor joined = find_operator("cat")->call({std::vector{make({1}), make({7, 3})}, 0}).at(0);
  const std::vector<Tensor> best = find_operator("max_dim")->call({joined, 0, false});
  ASSERT_EQ(best.size(), 2U);
  EXPECT_TRUE(holds(best[0], {7}));
  EXPECT_TRUE(holds(best[1], {1}));
}

TEST(BoxedCall, ChecksTheNumberAndTheTypesOfItsArguments) {
  const Tensor x = make({1});
  EXPECT_TRUE(throws([&] { ops::mul.call({x}); }, {"mul", "2 arguments"}));
  EXPECT_TRUE(throws([&] { ops::mul.call({x, 2.5}); }, {"mul", "2.5", "type"}));
}

TEST(BoxedCall, TakesListsHoweverTheyWereBuilt) {
  const Tensor x = make({1, 2});
  EXPECT_TRUE(matches(ops::cat.call({std::vector<IValue>{x, x}, 0})[0], make({1, 2, 1, 2})));
  EXPECT_TRUE(matches(ops::flip.call({x, std::vector<IValue>{0}})[0], make({2, 1})));
}

TEST(Trace, ShowsACallsWholeWay) {
  const Tensor x = noise({2, 3}).requires_grad_();
  const Tensor y = noise({3, 2}, 0, kDouble).t();
  EXPECT_TRUE(
      mentions(trace_of([&] { x + y; }),
               {"[wick] add(self: float32[2, 3] contiguous, other: float64[2, 3] strides [1, 2])",
                str(" -> float64[2, 3] contiguous | autograd: recorded | device: cpu | kernel: ", cpu::target())}));
  EXPECT_TRUE(mentions(trace_of([&] { y.mul_(2); }), {"mul_(", "autograd: skipped"}));
  EXPECT_TRUE(mentions(trace_of([&] { y.select(0, 1); }), {"select(", "index: 1", "kernel: none (view)"}));
}

TEST(Trace, ShowsTheAlgorithmButNotWhatAKernelCalls) {
  const Tensor image = noise({1, 3, 8, 8}).contiguous(MemoryFormat::ChannelsLast);
  const Tensor weight = noise({4, 3, 3, 3}, 0, kFloat).transpose(2, 3);
  const std::string lines = trace_of([&] { conv2d(image, weight); });
  EXPECT_TRUE(mentions(lines, {"conv2d(input: float32[1, 3, 8, 8] channels_last", "algorithm: "}));
  EXPECT_EQ(std::ranges::count(lines, '\n'), 1);
}

TEST(Trace, ShowsTheBackwardPassAndACallThatThrows) {
  const Tensor loss = noise({3}).requires_grad_().sin().sum();
  EXPECT_TRUE(mentions(trace_of([&] { loss.backward(); }), {"cos("}));
  EXPECT_TRUE(mentions(trace_of([] { EXPECT_TRUE(throws([] { noise({2}) + noise({3}); })); }), {"add(", "threw"}));
}

TEST(Trace, GuardsNestAndEnd) {
  const Tensor x = make({1});
  std::ostringstream outer;
  {
    const TraceGuard guard(outer);
    EXPECT_TRUE(is_tracing());
    EXPECT_TRUE(mentions(trace_of([&] { x.exp(); }), {"exp("}));
    x.log();
  }
  x.sin();
  EXPECT_TRUE(outer.str().starts_with("[wick] log("));
  EXPECT_EQ(std::ranges::count(outer.str(), '\n'), 1);
}

TEST(TraceThreads, AGuardSeesItsOwnThreadAlone) {
  EXPECT_EQ(trace_of([] { std::thread([] { ones({2}).exp(); }).join(); }), "");
}

TEST(Errors, NameTheFormThatWasCalledAndWhatItGot) {
  const Tensor x = noise({2, 3});
  Tensor out = empty({0});
  EXPECT_TRUE(throws([&] { x + noise({4}); }, {"add: ", "[2, 3]", "[4]"}));
  EXPECT_TRUE(throws([&] { x.mul_(noise({4})); }, {"mul_: "}));
  EXPECT_TRUE(throws([&] { sub_out(out, x, noise({4})); }, {"sub_out: "}));
  EXPECT_TRUE(throws([&] { x* Tensor(); }, {"mul: ", "other", "undefined"}));
  EXPECT_TRUE(throws([&] { x.sum(2); }, {"sum: ", "dimension 2", "-2 to 1"}));
  EXPECT_TRUE(throws([&] { x.matmul(x); }, {"matmul: ", "[2, 3]"}));
  EXPECT_TRUE(throws([&] { x.to(kInt).mul_(0.5); }, {"mul_: ", "float32", "int32"}));
  EXPECT_TRUE(throws([&] { x.div(x, "up"); }, {"div", "up", "trunc"}));
}

TEST(Errors, NameACompositeAndNotItsParts) {
  const Tensor x = noise({2, 3});
  EXPECT_TRUE(throws([&] { x.narrow(5, 0, 1); }, {"narrow: "}));
  EXPECT_TRUE(throws([&] { x.reshape({4}); }, {"reshape: ", "[4]"}));
  EXPECT_TRUE(throws([&] { stack({x, x.t()}); }, {"stack: ", "[3, 2]"}));
  EXPECT_TRUE(throws([&] { x.copy_(noise({4})); }, {"copy_: "}));
}

TEST(Errors, SayWhenThereIsNoSuchBackend) {
  EXPECT_TRUE(throws([] { ones({1}, Device(kCUDA, 99)); }));
}

TEST(Overlap, AWriteToRepeatedOrShiftedElementsThrowsAndChangesNothing) {
  const Tensor x = make({1, 2, 4, 8, 16});
  EXPECT_TRUE(throws([&] { x.expand({3, 5}).add_(1); }, {"add_", "overlap"}));
  EXPECT_TRUE(throws([&] { x.narrow(0, 1, 4).sub_(x.narrow(0, 0, 4)); }, {"sub_", "overlap"}));
  EXPECT_TRUE(throws([&] { x.narrow(0, 0, 3).copy_(x.narrow(0, 2, 3)); }, {"overlap"}));
  EXPECT_TRUE(throws([&] { x.add_(x[1]); }, {"overlap"}));
  EXPECT_TRUE(throws([&] { x.narrow(0, 0, 4).add_(from_blob(x.data_ptr<float>() + 1, {4})); }, {"overlap"}));
  EXPECT_TRUE(holds(x, {1, 2, 4, 8, 16}));
  EXPECT_EQ(x._version(), 0);
}

TEST(Overlap, TheSameOrDisjointElementsAreFine) {
  const Tensor x = make({1, 2, 4, 8});
  x.add_(x);
  x.narrow(0, 0, 2).add_(x.narrow(0, 2, 2));
  EXPECT_TRUE(holds(x, {10, 20, 8, 16}));
  x.slice(0, 0, 4, 2).copy_(x.slice(0, 1, 4, 2));
  EXPECT_TRUE(holds(x, {20, 20, 16, 16}));
}

TEST(Overlap, AnInputWithGapsIsReadBeforeItIsOverwritten) {
  const Tensor x = make({1, 2, 3, 4, 5, 6, 7});
  x.slice(0, 2, 7, 2).add_(x.slice(0, 0, 5, 2));
  EXPECT_TRUE(holds(x, {1, 2, 4, 4, 8, 6, 12}));
}

TEST(Overlap, AnOperatorThatIsNotPointwiseMayWriteOverItsInput) {
  Tensor x = make({1, 2, 3, 4}, {2, 2});
  EXPECT_TRUE(holds(mm_out(x, x, x), {7, 10, 15, 22}));
}

TEST(OutForm, ResizesOutUnlessItIsAlsoAnInput) {
  Tensor out = zeros({7});
  EXPECT_TRUE(matches(neg_out(out, make({1, 2}, {2, 1})), make({-1, -2}, {2, 1})));
  EXPECT_TRUE(throws([&] { add_out(out, out, ones({2, 3})); }, {"add_out"}));
  EXPECT_TRUE(holds(out, {-1, -2}));
  Tensor undefined;
  EXPECT_TRUE(throws([&] { neg_out(undefined, out); }, {"neg_out", "undefined"}));
}

}  // namespace
}  // namespace wick::test
