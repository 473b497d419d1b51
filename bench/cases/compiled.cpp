// The cases of `scripts/bench --compile`. They exist only if WICK_BENCH_MODE is "eager", or on Wick "compiled" or
// "max-autotune". bench/compiled_peer.py has the same ones.

#include <chrono>
#include <cstdlib>
#include <string_view>

#include "bench/cases/cases.h"
#include "examples/resnet18/model.h"

namespace bench {
namespace {

namespace nn = torch::nn;

const char* chosen_mode() { return std::getenv("WICK_BENCH_MODE"); }

/// Calls `body` with the function, or with its compiled form.
template <class Function, class Body>
void in_chosen_mode(const Function& function, [[maybe_unused]] const char* usual_mode, const Body& body) {
#ifdef WICK_VERSION_MAJOR
  const std::string_view mode = chosen_mode();
  if (mode != "eager") {
    return body(wick::compile(
        function, wick::CompileOptions().mode(mode == "compiled" ? usual_mode : chosen_mode()).fullgraph(true)));
  }
#endif
  body(function);
}

/// The first two calls hold all of the compiling.
template <class Work>
void measure_from_cold(State& state, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  work();
  state.counters["first_calls"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  measure(state, work);
  report_peak_memory(state);
}

template <class Model>
void time_forward(State& state, Model model, const Tensor& input, const char* mode = "default") {
  model->eval();
  const torch::NoGradGuard no_grad;
  in_chosen_mode(model, mode, [&](auto runner) { measure_from_cold(state, [&] { return runner->forward(input); }); });
}

void time_training(State& state) {
  const Tensor images = torch::randn({16, 3, 224, 224});
  const Tensor labels = torch::randint(1000, {16});
  in_chosen_mode(resnet18::make_model(1000), "default", [&](auto runner) {
    measure_from_cold(state, [&] {
      runner->zero_grad();
      Tensor loss = torch::cross_entropy_loss(runner->forward(images), labels);
      loss.backward();
      return loss;
    });
  });
}

/// A step for each of many lengths.
void time_varying_lengths(State& state) {
  nn::LSTM model(32, 64);
  Tensor sequence = torch::randn({69, 8, 32});
  const auto last_output = [&model](const Tensor& steps) { return std::get<0>(model->forward(steps))[-1]; };
  in_chosen_mode(last_output, "default", [&](auto run) {
    measure_from_cold(state, [&] {
      for (int64_t i = 0; i < 60; ++i) run(sequence.narrow(0, 0, 10 + (i * 7 % 60))).sum().backward();
      return sequence;
    });
  });
}

constexpr auto kChain = [](const Tensor& a, const Tensor& b) {
  return ((((a * b) + 1).relu() * 0.5) - b).sigmoid() * a + 2;
};

}  // namespace

void add_compiled_cases() {
  if (chosen_mode() == nullptr) return;
  add_case("compile/resnet18_inference",
           [](State& state) { time_forward(state, resnet18::make_model(1000), torch::randn({1, 3, 224, 224})); });
  add_case("compile/resnet18_training", time_training);
  add_case("compile/encoder_inference",
           [](State& state) { time_forward(state, make_encoder(), torch::randn({128, 1, 384})); });
  add_case("compile/pointwise_chain", [](State& state) {
    const Tensor a = torch::randn({3000, 3000});
    const Tensor b = torch::randn({3000, 3000});
    in_chosen_mode(kChain, "default", [&](auto run) { measure_from_cold(state, [&] { return run(a, b); }); });
  });
  add_case("compile/varying_lstm_training", time_varying_lengths);
  add_case("compile/tiny_mlp_inference", [](State& state) {
    const nn::Sequential model(nn::Linear(16, 32), nn::ReLU(), nn::Linear(32, 32), nn::ReLU(), nn::Linear(32, 4));
    time_forward(state, model, torch::randn({1, 16}), "reduce-overhead");
  });
}

}  // namespace bench
