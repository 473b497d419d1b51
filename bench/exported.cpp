// Loads one exported model and calls it, in Wick or in LibTorch. It prints the seconds for loading and the first call,
// the median seconds of a steady call, and the peak memory in bytes.
//
// Usage: PROGRAM MODEL INPUTS SECONDS [optimize]

#include <torch/script.h>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

namespace {

template <class Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<torch::IValue> read_inputs(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const torch::IValue tuple = torch::jit::pickle_load({std::istreambuf_iterator<char>(file), {}});
  return tuple.toTupleRef().elements();
}

void measure(const char* path, const std::vector<torch::IValue>& inputs, double least_seconds, bool optimizes) {
  const torch::NoGradGuard no_grad;
  torch::jit::Module module;
  const auto call = [&] { module.forward(inputs); };
  const double start = seconds_for([&] {
    module = torch::jit::load(path);
    if (optimizes) module = torch::jit::optimize_for_inference(module);
    call();
  });
  // LibTorch profiles the first call, and optimises in the next ones.
  for (int i = 0; i < 3; ++i) call();
  std::vector<double> times;
  for (double spent = 0; spent < least_seconds || times.size() < 5; spent += times.back())
    times.push_back(seconds_for(call));
  std::sort(times.begin(), times.end());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%g %g %ld\n", start, times[times.size() / 2], usage.ru_maxrss * 1024);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 4) return 2;
    measure(argv[1], read_inputs(argv[2]), std::stod(argv[3]), argc > 4);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
