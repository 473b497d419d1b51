#pragma once

#include "src/io/zip.h"

#include <map>
#include <set>

namespace wick::io {

using Names = std::set<std::string, std::less<>>;

/// The classes of a TorchScript file. Only their declarations are read, which tell a module's parameters and buffers
/// from its other attributes.
class ScriptClasses {
 public:
  ScriptClasses(const Zip& zip, std::string folder) : zip_(zip), folder_(std::move(folder)) {}

  /// The names of a class's parameters and buffers, or null if it does not declare them.
  const Names* state_of(std::string_view module, std::string_view name);

 private:
  using Classes = std::map<std::string, Names, std::less<>>;

  const Zip& zip_;
  std::string folder_;
  std::map<const ByteRange*, Classes> by_member_;
  uint64_t code_bytes_ = 0;
};

}  // namespace wick::io
