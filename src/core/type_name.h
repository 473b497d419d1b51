#pragma once

#include <string>
#include <typeinfo>

namespace wick {

/// A type's name as source code for LibTorch spells it. The string lives until the process ends.
const std::string& type_name(const std::type_info& type);

/// A class's name without its namespaces and template arguments.
inline std::string unqualified(const std::string& name) {
  const std::string plain = name.substr(0, name.find('<'));
  const size_t scope = plain.rfind("::");
  return scope == std::string::npos ? plain : plain.substr(scope + 2);
}

}  // namespace wick
