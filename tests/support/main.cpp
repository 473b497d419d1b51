#include <wick/core/error.h>
#include <wick/cpu.h>

#include <gtest/gtest.h>

#include <iostream>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  try {
    const char* target = wick::cpu::target();
    std::cout << "CPU kernels: " << target << '\n';
  } catch (const wick::Error& error) {
    // CTest names only targets that were built, so it is the processor that lacks this one.
    std::cout << error.what() << '\n';
    return WICK_SKIP_CODE;
  }
  return RUN_ALL_TESTS();
}
