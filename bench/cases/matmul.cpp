#include "bench/cases/cases.h"

namespace bench {
namespace {

std::string join(const Sizes& sizes) {
  std::string text;
  for (const int64_t size : sizes) text += torch::str(text.empty() ? "" : "x", size);
  return text;
}

void time_matmul(State& state, const Tensor& a, const Tensor& b) {
  measure(state, [&] { return torch::matmul(a, b); });
  count(state, a.scalar_type() == torch::kDouble ? "flop64" : "flop", 2 * a.numel() * (b.dim() == 1 ? 1 : b.size(-1)));
}

void add_product(const Sizes& a, const Sizes& b) {
  add_case(torch::str("matmul/", join(a), "_by_", join(b)),
           [=](State& state) { time_matmul(state, torch::randn(a), torch::randn(b)); });
}

void add_linear(int64_t rows, int64_t in, int64_t out) {
  add_case(torch::str("matmul/linear_", rows, "x", in, "_to_", out), [=](State& state) {
    const Tensor input = torch::randn({rows, in});
    const Tensor weight = torch::randn({out, in});
    const Tensor bias = torch::randn({out});
    measure(state, [&] { return torch::linear(input, weight, bias); });
    count(state, "flop", 2 * rows * in * out);
  });
}

}  // namespace

void add_matmul_cases() {
  for (const int64_t n : {32, 64, 127, 250, 512, 1000, 2048}) {
    add_case(torch::str("matmul/", n),
             [n](State& state) { time_matmul(state, torch::randn({n, n}), torch::randn({n, n})); });
  }
  add_product({333, 777}, {777, 555});
  add_product({1, 2048}, {2048, 2048});
  add_product({12, 2048}, {2048, 2048});
  add_product({2048, 2048}, {2048, 12});
  add_product({64, 16384}, {16384, 64});
  add_product({48, 128, 64}, {48, 64, 128});
  add_linear(1, 1024, 1024);
  add_linear(4, 1024, 1024);
  add_linear(16, 1024, 1024);
  add_linear(128, 384, 1536);
  add_linear(1024, 1536, 384);

  const auto square = [](torch::ScalarType dtype = torch::kFloat) { return torch::randn({1024, 1024}, dtype); };
  add_case("matmul/1024_transposed_a", [=](State& state) { time_matmul(state, square().t(), square()); });
  add_case("matmul/1024_float64",
           [=](State& state) { time_matmul(state, square(torch::kDouble), square(torch::kDouble)); });
  add_case("half/matmul_1024_bfloat16",
           [=](State& state) { time_matmul(state, square(torch::kBFloat16), square(torch::kBFloat16)); });
}

}  // namespace bench
