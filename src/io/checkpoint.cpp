#include "src/io/checkpoint.h"

#include "src/io/faults.h"
#include "src/io/formats.h"
#include "src/io/json.h"
#include "src/io/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace wick::io {
namespace {

namespace fs = std::filesystem;

/// What Hugging Face's libraries call a model's weights, best first.
constexpr std::array kUsualNames{"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
                                 "pytorch_model.bin.index.json"};

fs::path weights_at(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  for (const char* name : kUsualNames) {
    if (fs::exists(path / name, ignored)) return path / name;
  }
  reject("it is a folder with none of {}; name the file", fmt::to_string(fmt::join(kUsualNames, ", ")));
}

/// Each key of an index, and the name of the shard that holds it.
using WeightMap = std::vector<std::pair<std::string, std::string>>;

WeightMap parse_index(std::string_view text) {
  WeightMap weights;
  json::walk(text, [&weights](json::Path path, const json::Value& value) {
    if (path.size() != 2 || path[0] != "weight_map") return;
    const auto* shard = std::get_if<std::string_view>(&value);
    if (shard == nullptr) reject_as_damaged("it names no file for {}", excerpt(path[1]));
    require_within("number of tensors", weights.size() + 1, kMaxEntries);
    weights.emplace_back(path[1], *shard);
  });
  if (weights.empty()) {
    reject("it is JSON with no weight_map, starting with {}; name the weights, or the index of their shards",
           excerpt(text));
  }
  return weights;
}

Contents read_shard(const fs::path& folder, const std::string& name) {
  const fs::path relative = name;
  if (relative.is_absolute() || std::ranges::count(relative, "..") > 0) {
    reject("its shard {} lies outside its folder; put the shards beside the index", excerpt(name));
  }
  const fs::path path = folder / relative;
  return doing("read its shard", path, [&path] { return read_contents(map_file(path)); });
}

Contents read_shards(const WeightMap& weights, const fs::path& folder) {
  OrderedDict<std::string, Contents> shards;
  Contents all;
  for (const auto& [key, name] : weights) {
    if (!shards.contains(name)) shards.insert(name, read_shard(folder, name));
    const Entry* entry = shards[name].find(key);
    if (entry == nullptr) {
      reject("its shard {} lacks the tensor {}; fetch the index and the shards of one version", excerpt(name),
             excerpt(key));
    }
    add_entry(all, key, *entry);
  }
  // What the index leaves out is loaded too, as it is in Python.
  for (const auto& shard : shards) {
    for (const auto& entry : *shard) {
      if (!all.contains(entry.key())) add_entry(all, entry.key(), *entry);
    }
  }
  return all;
}

}  // namespace

Contents read_checkpoint(const std::string& path) {
  const fs::path file = doing("read", path, [&path] { return weights_at(path); });
  return doing("read", file, [&file] {
    const Source source = map_file(file);
    if (format_of(source.bytes()) != Format::ShardIndex) return read_contents(source);
    return read_shards(parse_index(source.bytes()), file.parent_path());
  });
}

}  // namespace wick::io
