// Prints whether CUDA works, or why it does not.

#include <wick/ops.h>

#include <iostream>

int main() {
  try {
    const bool is_right = (wick::ones({3}, wick::kCUDA) * 2).sum().item<float>() == 6;
    std::cout << (is_right ? "CUDA works" : "CUDA gave a wrong sum") << '\n';
  } catch (const wick::Error& error) {
    std::cout << error.what() << '\n';
  }
}
