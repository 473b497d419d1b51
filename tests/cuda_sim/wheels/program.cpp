// Uses each of NVIDIA's libraries that is loaded while a program runs, and fails if one is not found.

#include <wick/wick.h>

#include "kernels/cuda/cufft/library.h"
#include "kernels/cuda/nccl/library.h"

#include <iostream>

int main(int argc, char** /*argv*/) try {
  const wick::Tensor x = wick::ones({1, 8, 4, 4}, wick::kCUDA);
  // NVRTC needs its builtins, and cuDNN its engines.
  const auto fused = wick::compile([](const wick::Tensor& t) { return (t * 2).exp() + 1; });
  for (int call = 0; call < 3; ++call) fused(x);
  wick::conv2d(x, x);
  const bool has_cufft = wick_cufft_function("cufftCreate") != nullptr;
  const bool has_nccl = wick_nccl_function("ncclCommAbort") != nullptr;
  std::cout << "cuFFT: " << has_cufft << ", NCCL: " << has_nccl << '\n';
  const bool expects_nccl = argc > 1;
  return has_cufft && (has_nccl || !expects_nccl) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
