// Trains the demo's model in float32 and under each autocast, and fails unless they end within half a point of
// accuracy.
//
// Usage: precision FOLDER    The folder has Fashion-MNIST.

#include <wick/wick.h>

#include "examples/fashion_mnist/model.h"

namespace {

using namespace wick;
using data::datasets::MNIST;

double percent_right(const std::string& folder, optional<ScalarType> dtype) {
  const auto batches = [&folder](MNIST::Mode mode) {
    return data::make_data_loader(MNIST(folder, mode).map(data::transforms::Stack<>()), 64);
  };
  manual_seed(0);
  constexpr int64_t kEpochs = 2;
  const auto training = batches(MNIST::Mode::kTrain);
  nn::Sequential model = fashion_mnist::make_model();
  optim::Adam optimizer(model->parameters());
  optim::OneCycleLR schedule(optimizer, 3e-3, kEpochs * training->size());
  const autocast::Scope scope(kCPU, dtype, /*enabled=*/dtype.has_value());
  const auto options = FitOptions(kEpochs).verbose(false).callbacks({callbacks::schedule_each_step(schedule)});
  const History history = fit(model, nn::CrossEntropyLoss(), optimizer, training, options);
  const double percent =
      100 * evaluate(model, nn::CrossEntropyLoss(), batches(MNIST::Mode::kTest), {metrics::accuracy()})["accuracy"];
  std::printf("%s: %.2f%%, at %.1f s an epoch\n", str(dtype.value_or(kFloat)).c_str(), percent,
              history["seconds"].back());
  return percent;
}

}  // namespace

int main(int argc, char** argv) try {
  WICK_CHECK(argc == 2, "Usage: precision FOLDER");
  const double exact = percent_right(argv[1], nullopt);
  for (const ScalarType dtype : {kBFloat16, kHalf}) {
    WICK_CHECK(exact > 90 && std::abs(percent_right(argv[1], dtype) - exact) <= 0.5, dtype, " is too far from float32");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
