// Defines an operator and its derivative outside the library, checks the derivative, and trains through it.

#include <wick/extension.h>
#include <wick/wick.h>

#include <cmath>
#include <iostream>

namespace {

using wick::Tensor;

/// The rule validates the arguments and describes the result. Every device's kernel can rely on it.
wick::TensorSpec bell_rule(const Tensor& self, double width) {
  WICK_CHECK(self.scalar_type() == wick::kDouble, "self is ", self.scalar_type(), "; convert it to kDouble");
  WICK_CHECK(width > 0, "the width is ", width, "; pass a positive one");
  return wick::TensorSpec::dense(self.sizes(), wick::kDouble);
}

/// exp(-(self / width)^2). The derivative names what it needs, and is written in operators, so it has one too.
constinit wick::Op<Tensor(const Tensor&, double)> bell{
    "example::bell(self, width)", bell_rule, wick::Tags::None,
    wick::gradient("self", "grad, self, result, width",
                   [](const Tensor& grad, const Tensor& self, const Tensor& result, double width) {
                     return grad * result * self * (-2 / (width * width));
                   })};

void bell_kernel(const Tensor& out, const Tensor& self, double width) {
  const Tensor dense = self.contiguous();
  const double* x = dense.data_ptr<double>();
  double* y = out.data_ptr<double>();
  wick::parallel_for(0, out.numel(), /*grain=*/4096, [=](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) y[i] = std::exp(-(x[i] * x[i]) / (width * width));
  });
}

}  // namespace

int main() {
  bell.set_kernel(wick::kCPU, bell_kernel);
  wick::manual_seed(0);

  const auto function = [](const std::vector<Tensor>& inputs) { return bell(inputs[0], 1.5); };
  const std::vector probe{wick::randn({2, 3}, wick::dtype(wick::kDouble).requires_grad(true))};
  if (!wick::gradcheck(function, probe) || !wick::gradgradcheck(function, probe)) return 1;
  std::cout << "The first and second derivatives agree with finite differences.\n";

  // Fit a sum of bell curves to a sine wave.
  const Tensor x = wick::linspace(-3, 3, 64, wick::kDouble).unsqueeze(1);
  const Tensor centres = wick::linspace(-3, 3, 6, wick::kDouble).requires_grad_();
  const Tensor heights = wick::zeros({6, 1}, wick::kDouble).requires_grad_();
  wick::optim::Adam optimizer({centres, heights}, 0.05);
  for (int step = 0; step <= 300; ++step) {
    optimizer.zero_grad();
    const Tensor loss = wick::mse_loss(bell(x - centres, 1).mm(heights), x.sin());
    loss.backward();
    optimizer.step();
    if (step % 100 == 0) std::cout << "step " << step << ": loss " << std::fixed << loss.item<double>() << '\n';
  }
}
