// A DCGAN learns to draw 16x16 images that are bright on the left and dark on the right.

#include <torch/torch.h>

#include <iostream>

using namespace torch;

namespace {

constexpr int64_t kNoise = 8;
constexpr int64_t kBatch = 16;

struct PainterImpl : nn::Module {
  PainterImpl()
      : project(nn::ConvTranspose2dOptions(kNoise, 16, 4).bias(false)),
        norm(16),
        grow(nn::ConvTranspose2dOptions(16, 8, 4).stride(2).padding(1)),
        enlarge(nn::UpsampleOptions().scale_factor(std::vector<double>({2, 2})).mode(torch::kNearest)),
        finish(nn::Conv2dOptions(8, 1, {3, 3}).padding(torch::kSame)) {
    register_module("project", project);
    register_module("norm", norm);
    register_module("grow", grow);
    register_module("finish", finish);
  }

  Tensor forward(Tensor x) {
    x = torch::relu(norm(project(x)));
    return torch::tanh(finish(enlarge(torch::leaky_relu(grow(x), 0.1))));
  }

  nn::ConvTranspose2d project;
  nn::BatchNorm2d norm;
  nn::ConvTranspose2d grow;
  nn::Upsample enlarge;
  nn::Conv2d finish;
};
TORCH_MODULE(Painter);

void initialise(nn::Module& module) {
  if (auto* conv = module.as<nn::Conv2d>()) nn::init::normal_(conv->weight, 0.0, 0.05);
}

}  // namespace

int main() {
  torch::manual_seed(3);
  const Device device(torch::cuda::is_available() ? kCUDA : kCPU);
  Painter painter;
  nn::Sequential critic(nn::Conv2d(nn::Conv2dOptions(1, 8, 4).stride(2).padding(1)),
                        nn::LeakyReLU(nn::LeakyReLUOptions().negative_slope(0.2)),
                        nn::Conv2d(nn::Conv2dOptions(8, 16, 4).stride(2).padding(1).bias(false)), nn::GroupNorm(4, 16),
                        nn::LeakyReLU(nn::LeakyReLUOptions().negative_slope(0.2).inplace(true)), nn::Conv2d(16, 1, 4),
                        nn::Sigmoid());
  critic->apply(initialise);
  painter->to(device);
  critic->to(device);
  optim::Adam painter_optimizer(painter->parameters(), optim::AdamOptions(2e-3).betas(std::make_tuple(0.5, 0.999)));
  optim::Adam critic_optimizer(critic->parameters(), optim::AdamOptions(5e-4).betas(std::make_tuple(0.5, 0.999)));

  const Tensor pattern = torch::linspace(0.8, -0.8, 16, device).expand({kBatch, 1, 16, 16});
  Tensor fakes;
  for (int step = 0; step < 400; ++step) {
    const Tensor reals = pattern + 0.1 * torch::randn_like(pattern);
    fakes = painter->forward(torch::randn({kBatch, kNoise, 1, 1}, device));
    const Tensor labels = torch::empty(kBatch, device).uniform_(0.8, 1.0);

    critic->zero_grad();
    torch::binary_cross_entropy(critic->forward(reals).reshape(labels.sizes()), labels).backward();
    torch::binary_cross_entropy(critic->forward(fakes.detach()).view(-1), torch::zeros(kBatch, device)).backward();
    critic_optimizer.step();

    painter->zero_grad();
    nn::functional::binary_cross_entropy(critic->forward(fakes).squeeze(), labels.fill_(1)).backward();
    painter_optimizer.step();
  }

  const auto likeness = torch::cosine_similarity(fakes.flatten(1), pattern.flatten(1)).mean().item<float>();
  std::cout << "likeness " << likeness << '\n';
  return likeness > 0.8 ? 0 : 1;
}
