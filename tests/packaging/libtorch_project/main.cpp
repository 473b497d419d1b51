#include <ATen/Dispatch.h>
#include <c10/util/Exception.h>
#include <torch/nn/modules/linear.h>
#include <torch/script.h>

int main() {
  const torch::Tensor matrix = torch::tensor({{2.0, 0.0}, {0.0, 4.0}});
  return at::linalg_inv(matrix).sum().item<double>() == 0.75 ? 0 : 1;
}
