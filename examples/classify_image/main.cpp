// Names what is in a photograph, with the ResNet-18 that timm trained on ImageNet.

#include <wick/wick.h>

#include <CLI/CLI.hpp>

#include "../resnet18/model.h"
#include "image.h"

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace classify_image {
namespace {

constexpr int64_t kClasses = 1000;

struct Flags {
  std::string model;
  std::string image;
  std::string device = "cpu";
  std::string dump;
  bool compile = false;
};

/// The lines of labels.txt beside the weights. A class that it does not name goes by its number.
std::vector<std::string> read_labels(const std::filesystem::path& model) {
  std::ifstream file((is_directory(model) ? model : model.parent_path()) / "labels.txt");
  std::vector<std::string> labels;
  for (std::string line; std::getline(file, line);) labels.push_back(line.substr(0, line.find('\r')));
  while (labels.size() < kClasses) labels.push_back(wick::str("class ", labels.size()));
  return labels;
}

/// The first call runs eagerly and is recorded, so it takes a second to get the graph's answer.
wick::Tensor run_compiled(const wick::nn::Sequential& model, const wick::Tensor& input) {
  const auto fast = wick::compile(model);
  fast(input);
  return fast(input);
}

void classify(const Flags& flags) {
  const wick::NoGradGuard no_grad;
  const wick::Tensor input = prepare(read_image(flags.image));
  wick::nn::Sequential model = resnet18::make_model(kClasses);
  model->load_state_dict(wick::io::load(flags.model));
  model->to(wick::Device(flags.device));
  model->eval();

  const wick::Tensor placed = input.to(wick::Device(flags.device));
  const wick::Tensor logits = (flags.compile ? run_compiled(model, placed) : model->forward(placed)).cpu();
  if (!flags.dump.empty()) wick::io::save({{"input", input}, {"logits", logits}}, flags.dump);

  const std::vector<std::string> labels = read_labels(flags.model);
  const auto [chances, classes] = logits[0].softmax(0).topk(5);
  for (int64_t i = 0; i < classes.size(0); ++i) {
    std::printf("%5.1f%%  %s\n", 100 * chances[i].item<double>(), labels[classes[i].item<int64_t>()].c_str());
  }
}

int run(int argc, char** argv) {
  Flags flags;
  CLI::App app("Prints the five likeliest of ImageNet's classes for an image.", "classify_image");
  app.add_option("model", flags.model, "The folder or the weights of timm/resnet18.a1_in1k, from scripts/get-models")
      ->required();
  app.add_option("image", flags.image, "A JPEG or PNG file")->required();
  app.add_option("--device", flags.device, "Where to run: cpu, cuda or cuda:N")->capture_default_str();
  app.add_option("--dump", flags.dump, "Also write the network's input and logits to this safetensors file");
  app.add_flag("--compile", flags.compile, "Run the network through wick::compile");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  classify(flags);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace classify_image

int main(int argc, char** argv) {
  try {
    return classify_image::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "classify_image: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
