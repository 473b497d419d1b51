#include "bench/cases/sweep.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  torch::manual_seed(0);
  bench::add_model_cases();
  bench::add_tiny_cases();
  bench::add_memory_cases();
  bench::add_matmul_cases();
  bench::add_convolution_cases();
  bench::add_growth_cases();
  bench::add_compiled_cases();
  bench::add_function_cases();
  bench::add_element_sweep();
  bench::add_array_sweep();
  bench::add_layer_sweep();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
