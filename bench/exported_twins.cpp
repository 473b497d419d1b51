// Compiles a loaded model and the same model written in C++, and prints the time of the first over that of the second.
//
// Usage: PROGRAM MODEL INPUTS SECONDS    The name of MODEL starts with resnet18 or encoder.

#include <torch/script.h>

#include "examples/resnet18/model.h"

#include <chrono>
#include <filesystem>
#include <fstream>

namespace {

template <class Work>
double time_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Model>
void compare_twins(Model written, const std::filesystem::path& path, const torch::Tensor& input, double least_seconds) {
  const torch::jit::Module loaded = torch::jit::load(path);
  // A frozen file does not name its weights.
  written->load_state_dict(wick::io::load(path.parent_path() / path.stem().stem().concat(".traced.pt")));
  written->eval();
  const auto fast_written = wick::compile(written);
  const auto fast_loaded = wick::compile(loaded);
  for (int i = 0; i < 3; ++i)
    WICK_CHECK(torch::allclose(fast_loaded(input).toTensor(), fast_written(input), 1e-3, 1e-4),
               "the two models differ");

  // They take turns, so that each pair of calls sees the same load.
  std::vector<double> ratios;
  for (double spent = 0; spent < least_seconds;) {
    const double reference = time_of([&] { fast_written(input); });
    ratios.push_back(time_of([&] { fast_loaded(input); }) / reference);
    spent += reference;
  }
  std::ranges::sort(ratios);
  std::printf("%g\n", ratios[ratios.size() / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 4) return 2;
    const torch::NoGradGuard no_grad;
    std::ifstream file(argv[2], std::ios::binary);
    const torch::Tensor input =
        torch::pickle_load({std::istreambuf_iterator<char>(file), {}}).toTupleRef().elements()[0].toTensor();
    const std::filesystem::path path = argv[1];
    if (path.filename().string().starts_with("resnet18")) {
      compare_twins(resnet18::make_model(1000), path, input, std::stod(argv[3]));
    } else {
      const auto layer = torch::nn::TransformerEncoderLayerOptions(384, 6).dim_feedforward(1536);
      compare_twins(torch::nn::TransformerEncoder(torch::nn::TransformerEncoderOptions(layer, 6)), path, input,
                    std::stod(argv[3]));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
