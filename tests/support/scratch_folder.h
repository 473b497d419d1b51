#pragma once

#include <string>
#include <vector>

namespace wick::test {

/// A new temporary folder. The destructor removes it and its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

  /// Writes a file, and returns its path.
  std::string write(const std::string& name, const std::string& bytes) const;
  /// The names of the folder's entries, sorted.
  std::vector<std::string> names() const;

 private:
  std::string path_;
};

std::string bytes_in(const std::string& path);

}  // namespace wick::test
