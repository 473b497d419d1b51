// Programs in the style of LibTorch's users, which pass against LibTorch too. They lean on the standard headers that
// <torch/torch.h> brings along, as such programs do.

#include <torch/torch.h>

#include <gtest/gtest.h>

namespace {

/// Noisy 12x12 images with a bright bar, which is upright in class 0 and lies flat in class 1.
class Bars : public torch::data::Dataset<Bars> {
 public:
  explicit Bars(size_t count) : noise_(torch::rand({static_cast<int64_t>(count), 1, 12, 12})) {}

  torch::data::Example<> get(size_t index) override {
    const int label = index % 2;
    torch::Tensor image = noise_[index].clone();
    image.select(2 - label, 2 + ((index / 2) % 8)) += 2;
    return {image, torch::tensor(label, torch::kInt64)};
  }
  torch::optional<size_t> size() const override { return noise_.size(0); }

 private:
  torch::Tensor noise_;
};

struct Classifier : torch::nn::Module {
  Classifier() : conv(torch::nn::Conv2dOptions(1, 8, /*kernel_size=*/3)), fc(200, 2) {
    register_module("conv", conv);
    register_module("drop", drop);
    register_module("fc", fc);
  }

  torch::Tensor forward(torch::Tensor x) {
    x = torch::relu(torch::max_pool2d(drop->forward(conv->forward(x)), 2)).view({-1, 200});
    x = torch::dropout(x, /*p=*/0.2, /*train=*/is_training());
    return torch::log_softmax(fc->forward(x), /*dim=*/1);
  }

  torch::nn::Conv2d conv;
  torch::nn::Dropout2d drop;
  torch::nn::Linear fc;
};

template <typename DataLoader>
void train_epoch(Classifier& model, torch::Device device, DataLoader& loader, torch::optim::Optimizer& optimizer) {
  model.train();
  for (auto& batch : loader) {
    auto images = batch.data.to(device);
    optimizer.zero_grad();
    auto loss = torch::nll_loss(model.forward(images), batch.target.to(device));
    AT_ASSERT(!std::isnan(loss.template item<float>()));
    loss.backward();
    optimizer.step();
  }
}

TEST(LibTorchPrograms, AClassifierLearnsFromACustomDataset) {
  torch::manual_seed(1);
  const torch::DeviceType device_type = torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  const torch::Device device(device_type);
  Classifier model;
  model.to(device);

  const auto prepared = [](size_t count) {
    return Bars(count).map(torch::data::transforms::Normalize<>(0.6, 0.6)).map(torch::data::transforms::Stack<>());
  };
  auto train_loader =
      torch::data::make_data_loader(prepared(256), torch::data::DataLoaderOptions().batch_size(16).workers(2));
  auto test_loader = torch::data::make_data_loader<torch::data::samplers::SequentialSampler>(prepared(100), 32);
  torch::optim::SGD optimizer(model.parameters(), torch::optim::SGDOptions(0.02).momentum(0.5));
  for (int epoch = 0; epoch < 5; ++epoch) train_epoch(model, device, *train_loader, optimizer);

  torch::NoGradGuard no_grad;
  model.eval();
  float loss = 0;
  int64_t correct = 0;
  for (const auto& batch : *test_loader) {
    auto output = model.forward(batch.data.to(device)).cpu();
    loss += torch::nll_loss(output, batch.target, /*weight=*/{}, torch::Reduction::Sum).template item<float>();
    correct += output.argmax(1).eq(batch.target).sum().template item<int64_t>();
  }
  EXPECT_GE(correct, 98);
  EXPECT_LT(loss / 100, 0.2);
}

struct PolynomialOptions {
  PolynomialOptions(int64_t degree) : degree_(degree) {}

  TORCH_ARG(int64_t, degree);
  TORCH_ARG(bool, constant) = true;
};

struct PolynomialImpl : torch::nn::Module {
  explicit PolynomialImpl(const PolynomialOptions& options) : degree(options.degree()) {
    TORCH_CHECK(degree > 0, "the degree is ", degree);
    fc = register_module("fc", torch::nn::Linear(torch::nn::LinearOptions(degree, 1).bias(options.constant())));
  }

  torch::Tensor forward(const torch::Tensor& x) {
    std::vector<torch::Tensor> powers(degree);
    for (int64_t i = 0; i < degree; ++i) powers[i] = x.unsqueeze(1).pow(i + 1);
    return fc(torch::cat(powers, 1)).squeeze(1);
  }

  int64_t degree;
  torch::nn::Linear fc{nullptr};
};
TORCH_MODULE(Polynomial);

/// Moves each element by the learning rate, against the sign of its gradient.
class SignDescent : public torch::optim::Optimizer {
 public:
  SignDescent(std::vector<torch::Tensor> parameters, double lr)
      : Optimizer(std::move(parameters), std::make_unique<torch::optim::SGDOptions>(lr)) {}

  torch::Tensor step(LossClosure /*closure*/ = nullptr) override {
    torch::NoGradGuard no_grad;
    for (auto& group : param_groups_) {
      for (auto& parameter : group.params()) parameter -= group.options().get_lr() * parameter.grad().sign();
    }
    return {};
  }
};

TEST(LibTorchPrograms, ACustomModuleFitsAPolynomial) {
  torch::manual_seed(1);
  EXPECT_THROW(Polynomial(0), c10::Error);
  Polynomial model(PolynomialOptions(2).constant(true));
  torch::optim::Adam optimizer(model->parameters(), torch::optim::AdamOptions(0.1).betas({0.9, 0.99}));
  const at::Tensor x = torch::linspace(-2, 2, 16);
  for (int step = 0; step < 300; ++step) {
    optimizer.zero_grad();
    torch::nn::functional::mse_loss(model(x), 1 + 2 * x - x * x).backward();
    optimizer.step();
    for (auto& group : optimizer.param_groups()) {
      auto& options = static_cast<torch::optim::AdamOptions&>(group.options());
      options.lr(options.lr() * 0.995);
    }
  }
  std::map<std::string, torch::Tensor> learned;
  for (const auto& pair : model->named_parameters()) learned[pair.key()] = pair.value();
  EXPECT_NEAR(learned["fc.weight"][0][0].item<float>(), 2, 1e-2);
  EXPECT_NEAR(learned["fc.weight"][0][1].item<float>(), -1, 1e-2);
  EXPECT_NEAR(learned["fc.bias"].item<float>(), 1, 1e-2);
}

TEST(LibTorchPrograms, ACustomOptimizerSteps) {
  const torch::Tensor x = torch::tensor({3.0, -1.0}, torch::requires_grad());
  SignDescent optimizer({x}, 0.5);
  x.square().sum().backward();
  optimizer.step();
  EXPECT_TRUE(x.equal(torch::tensor({2.5, -0.5})));
}

}  // namespace
