// Makes tensors, views and differentiates them, and watches two calls go through the dispatcher.

#include <wick/wick.h>

#include <iostream>

int main() {
  wick::manual_seed(0);

  const wick::Tensor ones = wick::ones({2, 2}, wick::kInt);
  const wick::Tensor noise = wick::randn({2, 2});
  std::cout << "Random numbers:\n" << noise << "\n\n";
  std::cout << "Integer ones, plus those numbers cast to int:\n" << ones + noise.to(wick::kInt) << "\n\n";

  const wick::Tensor grid = wick::arange(6).view({2, 3});
  grid.select(/*dim=*/1, /*index=*/0).fill_(-1);
  std::cout << "Writing to a view of the first column changes the matrix:\n" << grid << "\n\n";

  const wick::Tensor x = wick::tensor({1.0, 2.0, 3.0}, wick::requires_grad());
  (x * x).sum().backward();
  std::cout << "The gradient of sum(x * x) at x = (1, 2, 3):\n" << x.grad() << "\n\n";

  const wick::Tensor images = wick::randn({1, 3, 32, 32});
  const wick::Tensor filters = wick::randn({8, 3, 3, 3}, wick::requires_grad());
  std::cout << "The trace of an add and a convolution (WICK_TRACE=1 traces a whole program):\n";
  const wick::TraceGuard trace(std::cout);
  wick::add(noise, noise);
  wick::conv2d(images, filters);
}
