// Trains the sample model and saves it, in files whose names start with the first argument and end with the second.
// This is LibTorch source: built with LibTorch it writes that library's samples, and with Wick, Wick's.

#include "model.h"

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  const auto path = [argv](const char* name) { return torch::str(argv[1], name, argv[2]); };
  torch::manual_seed(0);
  torch::nn::Sequential model = sample::make_model();
  torch::optim::Adam optimizer(model->parameters(), torch::optim::AdamOptions(0.05).betas({0.8, 0.9}));
  for (int step = 0; step < 3; ++step) sample::take_step(model, optimizer);

  torch::save(model, path("module"));
  torch::save(optimizer, path("optimizer"));
  torch::save(torch::arange(6.0).view({2, 3}).t().detach().requires_grad_(), path("tensor"));
  torch::save(std::vector{torch::arange(3), torch::ones({2}, torch::kBool)}, path("list"));

  torch::serialize::OutputArchive weights;
  model->save(weights);
  torch::serialize::OutputArchive archive;
  archive.write("model", weights);
  archive.write("epoch", c10::IValue(3));
  archive.write("loss", c10::IValue(0.1));
  archive.write("done", c10::IValue(true));
  archive.write("note", c10::IValue("déjà vu"));
  archive.write("sizes", c10::IValue(std::vector<int64_t>{4, -5}));
  archive.write("rates", c10::IValue(std::vector<double>{0.5, 1e-30}));
  archive.write("parts", c10::IValue(std::vector{torch::zeros({1}), torch::ones({2})}));
  archive.write("output", sample::evaluate(model));
  archive.save_to(path("archive"));

  sample::take_step(model, optimizer);
  torch::save(sample::evaluate(model), path("next_output"));
}
