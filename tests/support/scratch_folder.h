#pragma once

#include <string>
#include <vector>

namespace wick::test {

/// A new folder, which goes with all that is in it when this object does.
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
  /// What the folder holds, sorted.
  std::vector<std::string> names() const;

 private:
  std::string path_;
};

std::string bytes_in(const std::string& path);

}  // namespace wick::test
