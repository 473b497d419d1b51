// Tells three spiral arms apart, from a dataset of its own that workers load.

#include <torch/torch.h>

#include <cmath>
#include <iostream>

namespace F = torch::nn::functional;
using namespace torch::indexing;

namespace {

class Spirals : public torch::data::datasets::Dataset<Spirals> {
 public:
  explicit Spirals(int64_t count)
      : labels_(torch::randint(0, 3, {count}, torch::kLong)), points_(torch::empty({count, 2})) {
    const auto radius = torch::rand({count}) * 0.9 + 0.1;
    const auto angle = radius * 4 + labels_ * (2 * M_PI / 3);
    points_.index_put_({Slice(), 0}, radius * angle.cos());
    points_.index_put_({"...", 1}, radius * angle.sin());
  }

  torch::data::Example<> get(size_t index) override { return {points_[index], labels_[index]}; }
  torch::optional<size_t> size() const override { return labels_.size(0); }

 private:
  torch::Tensor labels_;
  torch::Tensor points_;
};

}  // namespace

int main() {
  torch::manual_seed(1);
  auto loader = torch::data::make_data_loader<torch::data::samplers::RandomSampler>(
      Spirals(600).map(torch::data::transforms::Stack<>()),
      torch::data::DataLoaderOptions().batch_size(50).workers(2).drop_last(true));

  torch::nn::Sequential model(torch::nn::Linear(2, 32), torch::nn::LayerNorm(torch::nn::LayerNormOptions({32})),
                              torch::nn::GELU(), torch::nn::Linear(32, 32), torch::nn::SiLU(),
                              torch::nn::Linear(32, 3));
  torch::optim::Adagrad optimizer(model->parameters(), torch::optim::AdagradOptions(0.1));
  torch::optim::ReduceLROnPlateauScheduler plateau(optimizer, torch::optim::ReduceLROnPlateauScheduler::min, 0.5, 3);
  for (int epoch = 0; epoch < 30; ++epoch) {
    float total = 0;
    for (auto& batch : *loader) {
      optimizer.zero_grad();
      auto loss = F::cross_entropy(model->forward(batch.data), batch.target,
                                   F::CrossEntropyFuncOptions().label_smoothing(0.05));
      loss.backward();
      optimizer.step();
      total += loss.item<float>();
    }
    plateau.step(total);
  }

  const c10::InferenceMode inference;
  auto confusion = torch::zeros({3, 3});
  for (auto& batch : *loader) {
    torch::Tensor best;
    std::tie(std::ignore, best) = model->forward(batch.data).topk(1, /*dim=*/1);
    confusion.index_put_({batch.target, best.squeeze(1)}, torch::ones({1}), /*accumulate=*/true);
  }
  const auto accuracy = (confusion.diag().sum() / confusion.sum()).item<double>();
  std::cout << "accuracy " << accuracy << '\n';
  return accuracy > 0.97 ? 0 : 1;
}
