// Trains weights of -1 and 1 with two custom autograd functions: a sign with a straight-through gradient, and an affine
// map.

#include <torch/torch.h>

#include <iostream>

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::tensor_list;

namespace {

class StraightThroughSign : public torch::autograd::Function<StraightThroughSign> {
 public:
  static Tensor forward(AutogradContext* ctx, const Tensor& input, double limit) {
    ctx->save_for_backward({input});
    ctx->saved_data["limit"] = limit;
    return input.sign();
  }

  static tensor_list backward(AutogradContext* ctx, tensor_list grad_outputs) {
    const auto input = ctx->get_saved_variables()[0];
    return {grad_outputs[0].masked_fill(input.abs() > ctx->saved_data["limit"].toDouble(), 0), Tensor()};
  }
};

struct Affine : public torch::autograd::Function<Affine> {
  static Tensor forward(AutogradContext* ctx, const Tensor& input, const Tensor& weight, const Tensor& bias) {
    ctx->save_for_backward({input, weight});
    return torch::einsum("ni,oi->no", {input, weight}) + bias;
  }

  static tensor_list backward(AutogradContext* ctx, tensor_list grad_outputs) {
    const auto saved = ctx->get_saved_variables();
    const auto& grad = grad_outputs[0];
    return {ctx->needs_input_grad(0) ? grad.mm(saved[1]) : Tensor(), grad.t().mm(saved[0]), grad.sum(0)};
  }
};

}  // namespace

int main() {
  const auto truth = torch::tensor({{1., -1., -1., 1.}, {-1., -1., 1., 1.}});
  const auto inputs = torch::cat({torch::eye(4), -torch::eye(4)});
  const auto targets = torch::matmul(inputs, truth.t()) + 0.5;

  auto weight = torch::full({2, 4}, 0.1, torch::requires_grad());
  auto bias = torch::zeros({2}, torch::dtype(torch::kFloat32).requires_grad(true));
  torch::optim::RMSprop optimizer({weight, bias}, torch::optim::RMSpropOptions(0.005).alpha(0.9));
  torch::optim::StepLR schedule(optimizer, /*step_size=*/100, /*gamma=*/0.5);
  for (int step = 0; step < 400; ++step) {
    optimizer.zero_grad();
    torch::mse_loss(Affine::apply(inputs, StraightThroughSign::apply(weight, 1.0), bias), targets).backward();
    optimizer.step();
    schedule.step();
  }

  std::cout << weight.sign() << '\n' << bias.round(1) << '\n';
  return torch::equal(weight.sign(), truth) && (bias - 0.5).abs().max().item<float>() < 0.01 ? 0 : 1;
}
