#pragma once

#include <wick/core/error.h>

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

namespace llama {

using Json = nlohmann::json;

/// Returns what `read` makes of a JSON file. Any error names the file.
template <class Read>
auto read_json(const std::filesystem::path& path, const Read& read) {
  std::ifstream file(path);
  WICK_CHECK(file.is_open(), "cannot read ", path.string(), "; name a model's folder, such as the smollm2 that ",
             "scripts/get-models makes");
  try {
    return read(Json::parse(file));
  } catch (const std::exception& error) {
    throw wick::Error(wick::str(path.string(), ": ", error.what()));
  }
}

/// Throws if a setting is present, and has another value than the one that is implemented.
inline void require_setting(const Json& settings, const std::string& name, const Json& implemented) {
  const auto found = settings.find(name);
  WICK_CHECK(found == settings.end() || found->is_null() || *found == implemented, name, " is ",
             found->dump().substr(0, 100), ", and only ", implemented, " is implemented");
}

}  // namespace llama
