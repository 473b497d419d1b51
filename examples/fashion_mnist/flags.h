#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace fashion_mnist {

struct Flags {
  int epochs = 3;
  std::string device = "cpu";
  /// Where Debian's dataset-fashion-mnist puts the files.
  std::string data = "/usr/share/datasets/fashion-mnist";
  int batch_size = 64;
  double lr = 3e-3;
  int limit = std::numeric_limits<int>::max();
  uint64_t seed = 0;
  /// Empty for none.
  std::string checkpoint;
  bool compile = false;
};

/// Reads the command line. Exits after `--help`, and with status 2 after a mistake.
Flags parse_flags(int argc, char** argv);

}  // namespace fashion_mnist
