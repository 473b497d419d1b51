#include "tests/cuda/on_both.h"

#include <cmath>
#include <numeric>

namespace wick::test {
namespace {

enum class CellType { Tanh, Relu, Gru, Lstm, ProjectedLstm };
constexpr std::array kCellTypes{CellType::Tanh, CellType::Relu, CellType::Gru, CellType::Lstm, CellType::ProjectedLstm};

/// A bidirectional network of two layers, and what it is given.
struct RecurrentProblem {
  static constexpr int64_t kFeatures = 3;
  static constexpr int64_t kLayers = 2;

  bool is_lstm() const { return type == CellType::Lstm || type == CellType::ProjectedLstm; }

  /// The input, the hidden state, the memory and the parameters. They are exact in bfloat16 and float16.
  std::vector<Tensor> operands() const {
    std::vector<Tensor> all;
    const auto add = [&all](IntArrayRef sizes, double scale) {
      all.push_back((noise(sizes, all.size(), kDouble) * scale * 128).round() / 128);
    };
    const int64_t rows = units * (is_lstm() ? 4 : type == CellType::Gru ? 3 : 1);
    const int64_t width = type == CellType::ProjectedLstm ? units - 2 : units;
    if (batch_sizes.empty()) {
      add({samples, steps, kFeatures}, 1);
    } else {
      add({std::accumulate(batch_sizes.begin(), batch_sizes.end(), int64_t{0}), kFeatures}, 1);
    }
    add({2 * kLayers, samples, width}, 1);
    add({2 * kLayers, samples, units}, 1);
    const double scale = 1 / std::sqrt(units);
    for (int64_t cell = 0; cell < 2 * kLayers; ++cell) {
      add({rows, cell < 2 ? kFeatures : 2 * width}, scale);
      add({rows, width}, scale);
      add({rows}, scale);
      add({rows}, scale);
      if (type == CellType::ProjectedLstm) add({width, units}, scale);
    }
    return all;
  }

  /// The outputs and the final state, in one vector.
  Tensor run(TensorList x) const {
    const auto with = [&](const auto& function, const auto& state) {
      const auto results = batch_sizes.empty()
                               ? function(x[0], state, x.slice(3), true, kLayers, 0.0, true, true, /*batch_first=*/true)
                               : function(x[0], tensor(batch_sizes), state, x.slice(3), true, kLayers, 0.0, true, true);
      return std::apply([](const auto&... each) { return cat({each.flatten()...}); }, results);
    };
    if (is_lstm()) return with([](const auto&... all) { return lstm(all...); }, x.slice(1, 2));
    if (type == CellType::Gru) return with([](const auto&... all) { return gru(all...); }, x[1]);
    if (type == CellType::Tanh) return with([](const auto&... all) { return rnn_tanh(all...); }, x[1]);
    return with([](const auto&... all) { return rnn_relu(all...); }, x[1]);
  }

  /// The results, and then the gradient of each operand that the network uses.
  std::vector<Tensor> solve(Device device, ScalarType dtype) const {
    std::vector<Tensor> leaves = operands();
    for (Tensor& leaf : leaves) leaf = leaf.to(device, dtype).requires_grad_();
    std::vector<Tensor> all{run(leaves)};
    all[0].backward(noise(all[0].sizes(), 99, kBFloat16).to(all[0].options()));
    for (const Tensor& leaf : leaves) {
      if (leaf.grad().defined()) all.push_back(leaf.grad());
    }
    return all;
  }

  /// Compares the GPU with float64 on the CPU. Errors count as a share of each tensor's largest element.
  void expect_agreement(ScalarType dtype, optional<ScalarType> autocast_dtype = nullopt) const {
    SCOPED_TRACE(str("cell ", static_cast<int>(type), " in ", dtype, autocast_dtype ? " under autocast" : ""));
    const std::vector<Tensor> expected = solve(kCPU, kDouble);
    const autocast::Scope scope(kCUDA, autocast_dtype, autocast_dtype.has_value());
    const std::vector<Tensor> actual = solve(kCUDA, dtype);
    const ScalarType computed = autocast_dtype.value_or(dtype);
    EXPECT_EQ(actual[0].scalar_type(), computed);
    ASSERT_EQ(actual.size(), expected.size());
    // Rounding can take a ReLU's input across zero, where its gradient jumps.
    const size_t count = type == CellType::Relu && isReducedFloatingType(computed) ? 1 : actual.size();
    const double tolerance = (isReducedFloatingType(computed) ? 4 : 32) * epsilon_of(computed);
    for (size_t i = 0; i < count; ++i) {
      const Tensor largest = expected[i].abs().max();
      EXPECT_TRUE(matches(actual[i].cpu().to(kDouble) / largest, expected[i] / largest, tolerance)) << "tensor " << i;
    }
  }

  CellType type;
  int64_t steps = 4;
  int64_t samples = 3;
  int64_t units = 5;
  /// Those of packed sequences, which take the place of `steps`.
  Ints batch_sizes{};
};

TEST(CudaRecurrence, EveryCellAgreesWithTheCpuInEveryDtype) {
  for (const CellType type : kCellTypes) {
    for (const ScalarType dtype : {kDouble, kFloat, kHalf, kBFloat16}) RecurrentProblem{type}.expect_agreement(dtype);
  }
}

TEST(CudaRecurrence, RunsIn16BitsUnderAutocast) {
  for (const CellType type : kCellTypes) {
    RecurrentProblem{type}.expect_agreement(kFloat, kBFloat16);
    RecurrentProblem{.type = type, .batch_sizes = {3, 3, 2, 1}}.expect_agreement(kFloat, kHalf);
  }
}

TEST(CudaRecurrence, TakesOneStepOneSampleOrSeveralBlocks) {
  for (const CellType type : kCellTypes) {
    RecurrentProblem{.type = type, .steps = 1, .samples = 1}.expect_agreement(kDouble);
    RecurrentProblem{.type = type, .steps = 2, .samples = 23, .units = 13}.expect_agreement(kDouble);
    const RecurrentProblem empty{.type = type, .samples = 0};
    EXPECT_EQ(empty.solve(kCUDA, kFloat).back().count_nonzero().item<int64_t>(), 0);
  }
}

TEST(CudaRecurrence, PackedSequencesEndWhereTheyShould) {
  for (const CellType type : kCellTypes) {
    // The first are padded. The second differ too much for that.
    RecurrentProblem{.type = type, .batch_sizes = {3, 3, 2, 1, 1}}.expect_agreement(kDouble);
    RecurrentProblem{.type = type, .samples = 12, .batch_sizes = {12, 2, 1, 1, 1, 1, 1}}.expect_agreement(kDouble);
  }
}

TEST(CudaRecurrence, RefusesBatchSizesOfOtherData) {
  const Tensor weight = ones({1, 1}, kCUDA);
  for (const Ints& counts : {Ints{2, 2, 1}, Ints{2, 2, -1}}) {
    const auto run = [&] {
      rnn_tanh(ones({3, 1}, kCUDA), tensor(counts), ones({1, 2, 1}, kCUDA), {weight, weight}, false, 1, 0, false,
               false);
    };
    EXPECT_TRUE(throws(run, {"rnn_tanh", "do not count the 3 rows"}));
  }
}

TEST(CudaRecurrence, MemoryAccumulatesInFloat32) {
  // Each step adds about 1/1024 to a memory of 1, which bfloat16 would round away.
  constexpr int64_t kSteps = 128;
  const auto last_memory = [](const Tensor& input, const Tensor& state, const Tensor& weight) {
    return std::get<2>(lstm(input, {state, state}, {weight, zeros_like(weight)}, false, 1, 0, false, false, false));
  };
  EXPECT_TRUE(agrees(epsilon_of(kBFloat16), last_memory, ones({kSteps, 1, 1}, kBFloat16), ones({1, 1, 1}, kBFloat16),
                     make({30, 30, 1.0 / 1024, 0}, {4, 1}, kBFloat16)));
}

TEST(CudaRecurrence, ReplaysInCudaGraphs) {
  nn::LSTM layer(3, 4);
  layer->cuda();
  const auto outputs = [&](const Tensor& input) { return std::get<0>(layer(input)); };
  const auto fast = compile(outputs, CompileOptions().mode("reduce-overhead"));
  const autocast::Scope scope(kCUDA, kBFloat16);
  for (uint64_t call = 0; call < 4; ++call) {
    const Tensor input = noise({3, 2, 3}, call).cuda().requires_grad_();
    const auto slopes = [&](const Tensor& result) { return autograd::grad({result}, {input}, {result.detach()})[0]; };
    EXPECT_TRUE(matches(slopes(fast(input)), slopes(outputs(input))));
  }
  EXPECT_EQ(fast.stats().replays, 3);
}

TEST(CudaRecurrence, CellsFollowTheLayer) {
  const autocast::Scope scope(kCUDA, kHalf);
  nn::LSTM layer(3, 4);
  nn::LSTMCell cell(3, 4);
  for (size_t i = 0; i < cell->parameters().size(); ++i) cell->parameters()[i].data().copy_(layer->parameters()[i]);
  cell->cuda();
  const Tensor input = noise({2, 5, 3});
  const Tensor hidden = std::get<0>(cell(input[1].cuda(), cell(input[0].cuda())));
  const Tensor expected = std::get<0>(layer(input))[1];
  EXPECT_EQ(hidden.scalar_type(), kHalf);
  EXPECT_TRUE(matches(hidden.to(kFloat).cpu(), expected, 4 * epsilon_of(kHalf)));
  hidden.sum().backward();
  expected.sum().backward();
  EXPECT_TRUE(matches(cell->weight_hh.grad().cpu(), layer->parameters()[1].grad(), 4 * epsilon_of(kHalf)));
}

}  // namespace
}  // namespace wick::test
