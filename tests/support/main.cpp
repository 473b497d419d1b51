#include <wick/core/error.h>
#include <wick/core/generator.h>
#include <wick/cpu.h>
#include <wick/cuda.h>

#include "tests/support/scopes.h"

#include <gtest/gtest.h>

#include <iostream>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  wick::manual_seed(wick::Generator::kDefaultSeed);
  try {
    const char* target = wick::cpu::target();
    std::cout << "CPU kernels: " << target << '\n';
    if (wick::test::is_testing_cuda()) {
      wick::cuda::synchronize();
      // Many tests compare the bits of two calls.
      wick::cuda::set_deterministic(true);
    }
  } catch (const wick::Error& error) {
    // CTest asks only for instruction sets and devices that were built, so this error means that the machine lacks one.
    std::cout << error.what() << '\n';
    return WICK_SKIP_CODE;
  }
  return RUN_ALL_TESTS();
}
