// Times a few rows by each of SmolLM2-135M's weights in turn, as a token does, beside a plain read of as much memory.

#include <wick/wick.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using wick::Tensor;

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Reads a word of each cache line, in four prefetched streams on each thread.
void read_lines(const Tensor& words) {
  constexpr int64_t kLine = 8;
  constexpr int64_t kAhead = 16 * kLine;
  const auto* const data = words.const_data_ptr<int64_t>();
  wick::parallel_for(0, words.numel() - kAhead, 1, [data](int64_t first, int64_t last) {
    const int64_t quarter = (last - first) / 4;
    int64_t bits = 0;
    for (int64_t i = first; i < first + quarter; i += kLine) {
      for (int64_t stream = 0; stream < 4; ++stream) {
        __builtin_prefetch(data + i + (stream * quarter) + kAhead);
        bits ^= data[i + (stream * quarter)];
      }
    }
    asm volatile("" : : "r"(bits));
  });
}

/// The weights are [out, in] for `linear`, or else [in, out] for `matmul`.
void measure(const std::string& name, bool is_linear, const std::function<Tensor(const Tensor&)>& convert) {
  std::vector<std::array<int64_t, 2>> sizes{{49152, 576}};
  for (int layer = 0; layer < 30; ++layer)
    sizes.insert(sizes.end(), {{960, 576}, {576, 576}, {3072, 576}, {576, 1536}});
  std::vector<Tensor> weights;
  weights.reserve(sizes.size());
  int64_t bytes = 0;
  for (const auto& [out, in] : sizes) {
    weights.push_back(convert(wick::randn({is_linear ? in : out}).repeat({is_linear ? out : in, 1})));
    bytes += static_cast<int64_t>(weights.back().nbytes());
  }
  const Tensor words = wick::ones({bytes / 8}, wick::kLong);
  std::printf("| %s, %s |", is_linear ? "linear" : "matmul", name.c_str());
  for (const int64_t rows : {1, 4}) {
    std::vector<Tensor> inputs;
    inputs.reserve(sizes.size());
    for (const auto& [out, in] : sizes)
      inputs.push_back(
          wick::randn({rows, in}, weights[0].is_floating_point() ? weights[0].scalar_type() : wick::kFloat));
    std::array<std::pair<double, double>, 21> rounds;
    for (auto& [share, rate] : rounds) {
      const double multiplying = seconds_of([&] {
        for (size_t i = 0; i < weights.size(); ++i)
          is_linear ? wick::linear(inputs[i], weights[i]) : wick::matmul(inputs[i], weights[i]);
      });
      share = seconds_of([&] { read_lines(words); }) / multiplying;
      rate = static_cast<double>(bytes) / multiplying;
    }
    std::ranges::sort(rounds);
    const auto [share, rate] = rounds[rounds.size() / 2];
    std::printf(" %.1f GB/s | %.0f%% |", rate / 1e9, 100 * share);
  }
  std::printf("\n");
}

}  // namespace

int main() {
  std::printf(
      "| weights | 1 row | of a plain read | 4 rows | of a plain read |\n| --- | ---: | ---: | ---: | ---: |\n");
  for (const bool is_linear : {true, false}) {
    for (const wick::ScalarType dtype : {wick::kFloat, wick::kBFloat16, wick::kHalf})
      measure(wick::str(dtype), is_linear, [dtype](const Tensor& weight) { return weight.to(dtype); });
  }
  for (const int64_t bits : {8, 4})
    measure(wick::str(bits, " bits"), true,
            [bits](const Tensor& weight) { return wick::quantize_blocks(weight, bits); });
}
