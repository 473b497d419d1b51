// Succeeds if kernels, autograd and exceptions reach a program that links wick::wick.

#include <wick/wick.h>

#include <iostream>

namespace {

bool differentiates() {
  const wick::Tensor x = wick::full({2, 2}, 3.0, wick::requires_grad());
  wick::matmul(x, x).sum().backward();
  // Each element is a factor in four products, and the other factor is 3.
  return wick::equal(x.grad(), wick::full({2, 2}, 12.0));
}

bool throws_wick_error() {
  try {
    wick::matmul(wick::ones({2, 3}), wick::ones({2, 3}));
  } catch (const wick::Error&) {
    return true;
  }
  return false;
}

}  // namespace

int main() {
  const bool passed = differentiates() && throws_wick_error();
  std::cout << "Wick " << WICK_VERSION_MAJOR << '.' << WICK_VERSION_MINOR << " on " << wick::cpu::target() << ": "
            << (passed ? "passed" : "failed") << '\n';
  return passed ? 0 : 1;
}
