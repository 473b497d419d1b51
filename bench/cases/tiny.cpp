// Tensors so small that the call is the whole cost.

#include "bench/cases/cases.h"

namespace bench {
namespace {

template <class Operation>
void add_tiny_case(const std::string& name, Operation operation) {
  add_case("tiny/" + name, [=](State& state) {
    Tensor a = torch::randn({2, 2});
    const Tensor b = torch::randn({2, 2});
    measure(state, [&] { return operation(a, b); });
  });
}

}  // namespace

void add_tiny_cases() {
  add_tiny_case("add", [](const Tensor& a, const Tensor& b) { return a + b; });
  add_tiny_case("add_in_place", [](Tensor& a, const Tensor& b) { return a.add_(b).defined(); });
  add_tiny_case("mul_scalar", [](const Tensor& a, const Tensor& /*b*/) { return a * 2; });
  add_tiny_case("view", [](const Tensor& a, const Tensor& /*b*/) { return a.view({4}); });
  add_tiny_case("mm", [](const Tensor& a, const Tensor& b) { return a.mm(b); });
  add_tiny_case("index_item", [](const Tensor& a, const Tensor& /*b*/) { return a[1][0].item<float>(); });
  add_case("tiny/backward", [](State& state) {
    const Tensor x = torch::randn({2, 2}, torch::requires_grad());
    measure(state, [&] {
      Tensor sum = (x * x + x).sum();
      sum.backward();
      return sum;
    });
  });
}

}  // namespace bench
