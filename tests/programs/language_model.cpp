// An LSTM with tied embeddings learns a sentence letter by letter, and recites it.

#include <torch/torch.h>

#include <iostream>
#include <string>

namespace {

using State = std::tuple<torch::Tensor, torch::Tensor>;
constexpr int64_t kLetters = 128;

struct LanguageModelImpl : torch::nn::Module {
  LanguageModelImpl(int64_t width, int64_t layers)
      : embedding(kLetters, width),
        lstm(torch::nn::LSTMOptions(width, width).num_layers(layers).batch_first(true).dropout(0.05)) {
    register_module("embedding", embedding);
    register_module("lstm", lstm);
    torch::nn::init::uniform_(embedding->weight, -0.5, 0.5);
  }

  std::tuple<torch::Tensor, State> forward(const torch::Tensor& tokens, std::optional<State> state = {}) {
    torch::Tensor output;
    State next;
    std::tie(output, next) = lstm->forward(embedding->forward(tokens), std::move(state));
    return {torch::nn::functional::linear(output, embedding->weight), next};
  }

  torch::nn::Embedding embedding;
  torch::nn::LSTM lstm;
};
TORCH_MODULE(LanguageModel);

}  // namespace

int main() {
  torch::manual_seed(2);
  const std::string text = "a wick draws the wax up to the flame, and the flame melts more wax.";
  const auto tokens = torch::tensor(std::vector<int64_t>(text.begin(), text.end())).unsqueeze(0);
  const int64_t length = tokens.size(1) - 1;

  LanguageModel model(/*width=*/32, /*layers=*/2);
  torch::nn::CrossEntropyLoss criterion;
  torch::optim::AdamW optimizer(model->parameters(), torch::optim::AdamWOptions(0.01).betas({0.9, 0.99}));
  for (int step = 0; step < 400; ++step) {
    auto [scores, state] = model(tokens.narrow(1, 0, length));
    auto loss = criterion(scores.reshape({-1, kLetters}), tokens.slice(1, 1).reshape(-1));
    optimizer.zero_grad();
    loss.backward();
    torch::nn::utils::clip_grad_norm_(model->parameters(), 0.5);
    optimizer.step();
  }

  model->eval();
  const torch::NoGradGuard no_grad;
  std::string recited = text.substr(0, 1);
  std::optional<State> state;
  while (recited.size() < text.size()) {
    torch::Tensor scores;
    std::tie(scores, state) = model(torch::full({1, 1}, int64_t{recited.back()}, torch::kLong), state);
    recited += static_cast<char>(torch::multinomial((scores.view(-1) / 0.1).softmax(0), 1).item<int64_t>());
  }
  std::cout << recited << '\n';
  return recited == text ? 0 : 1;
}
