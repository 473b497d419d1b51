// Finds the weights of a linear function of three inputs from samples of it, by SGD with momentum.

#include <wick/wick.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr int64_t kInputs = 3;
constexpr int64_t kBatchSize = 32;
constexpr float kLossGoal = 1e-3F;
constexpr int kMostSteps = 10000;

void print_function(const char* title, const wick::Tensor& weight, const wick::Tensor& bias) {
  std::printf("%-8s y =", title);
  for (int i = 0; i < kInputs; ++i) std::printf(" %+.2f x%d", weight[0][i].item<double>(), i + 1);
  std::printf(" %+.2f\n", bias.item<double>());
}

}  // namespace

int main() {
  wick::manual_seed(0);
  const wick::Tensor true_weight = wick::tensor({{2.0, -3.0, 0.5}});
  const wick::Tensor true_bias = wick::tensor({1.0});

  wick::nn::Linear model(kInputs, 1);
  wick::optim::SGD optimizer(model->parameters(), wick::optim::SGDOptions(0.01).momentum(0.9));

  for (int step = 0; step < kMostSteps; ++step) {
    const wick::Tensor x = wick::randn({kBatchSize, kInputs});
    const wick::Tensor y = wick::linear(x, true_weight, true_bias);
    const wick::Tensor loss = wick::mse_loss(model(x), y);

    if (step % 10 == 0) std::printf("step %3d  loss %.6f\n", step, loss.item<double>());
    if (loss.item<float>() < kLossGoal) {
      std::printf("The loss is %.6f after %d steps.\n", loss.item<double>(), step);
      print_function("Learned:", model->weight, model->bias);
      print_function("True:", true_weight, true_bias);
      return EXIT_SUCCESS;
    }

    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
  }
  std::fprintf(stderr, "The loss did not fall under %g in %d steps.\n", kLossGoal, kMostSteps);
  return EXIT_FAILURE;
}
