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
    std::cout << error.what() << '\n';
    // A misspelt target, or one that was not built, is a failure.
    return error.msg().find("processor lacks") != std::string::npos ? WICK_SKIP_CODE : 1;
  }
  return RUN_ALL_TESTS();
}
