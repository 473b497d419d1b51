#include "flags.h"

#include <CLI/CLI.hpp>

#include <cmath>
#include <cstdlib>

namespace fashion_mnist {

Flags parse_flags(int argc, char** argv) {
  // CLI::PositiveNumber's message spells out the largest double.
  const CLI::Validator positive(
      [](const std::string& text) {
        const double value = std::strtod(text.c_str(), nullptr);
        return value > 0 && std::isfinite(value) ? "" : "'" + text + "' is not a positive number";
      },
      "");

  Flags flags;
  CLI::App app("Trains a small convolutional network on Fashion-MNIST, and reports its test accuracy.",
               "fashion_mnist");
  app.option_defaults()->always_capture_default();
  app.add_option("--epochs", flags.epochs, "Passes over the training set")->check(positive);
  app.add_option("--device", flags.device, "Where to train: cpu, cuda or cuda:N");
  app.add_option("--data", flags.data, "The directory with the dataset's four files, gzipped or not");
  app.add_option("--batch-size", flags.batch_size, "Images in each step")->check(positive);
  app.add_option("--lr", flags.lr, "The peak learning rate")->check(positive);
  app.add_option("--limit", flags.limit, "Use only this many images of each set")->check(positive)->default_str("all");
  app.add_option("--seed", flags.seed, "Decides the first weights, the order of the images and dropout");
  app.add_option("--checkpoint", flags.checkpoint,
                 "Save to this file after each epoch, and resume from it if it exists");
  app.add_flag("--compile", flags.compile, "Run the model through wick::compile");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }
  return flags;
}

}  // namespace fashion_mnist
