#include "tests/support/scratch_folder.h"

#include <wick/core/error.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace wick::test {

ScratchFolder::ScratchFolder() : path_(testing::TempDir() + "wick-XXXXXX") {
  WICK_CHECK(mkdtemp(path_.data()) != nullptr, "cannot make ", path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(*this / name, std::ios::binary) << bytes;
  return *this / name;
}

std::vector<std::string> ScratchFolder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) found.push_back(entry.path().filename());
  std::ranges::sort(found);
  return found;
}

std::string bytes_in(const std::string& path) { return str(std::ifstream(path, std::ios::binary).rdbuf()); }

}  // namespace wick::test
