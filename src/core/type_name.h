#pragma once

#include <string>
#include <typeinfo>

namespace wick {

/// A type's name as source code for LibTorch spells it. The string lives until the process ends.
const std::string& type_name(const std::type_info& type);

}  // namespace wick
