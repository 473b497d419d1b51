#include "src/io/checkpoint.h"

#include "src/io/errors.h"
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
constexpr std::array kUsualNames{"model.safetensors",
                                 "model.safetensors.index.json",
                                 "pytorch_model.bin",
                                 "pytorch_model.bin.index.json",
                                 "diffusion_pytorch_model.safetensors",
                                 "diffusion_pytorch_model.safetensors.index.json",
                                 "diffusion_pytorch_model.bin",
                                 "adapter_model.safetensors",
                                 "adapter_model.bin"};
constexpr auto kExtensions = std::to_array<std::string_view>({".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".npz"});
/// Name prefixes of the other files that trainers save beside the weights, and of hidden files.
constexpr auto kOtherNames =
    std::to_array<std::string_view>({"training_args", "optimizer", "scheduler", "scaler", "rng_state", "."});

/// An index of shards counts as weights, but a single shard out of several does not.
bool may_be_weights(const fs::path& file) {
  const std::string name = file.filename();
  if (std::ranges::any_of(kOtherNames, [&name](std::string_view start) { return name.starts_with(start); }))
    return false;
  if (file.extension() == ".json") return name.find(".index.") != std::string::npos;
  const bool is_shard = name.find("-of-0") != std::string::npos && name.find("-of-00001.") == std::string::npos;
  return !is_shard && std::ranges::count(kExtensions, file.extension().string()) > 0;
}

fs::path weights_at(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return path;
  for (const char* name : kUsualNames) {
    if (fs::exists(path / name, error)) return path / name;
  }
  std::vector<std::string> names;
  for (fs::directory_iterator file(path, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    if (may_be_weights(file->path())) names.push_back(file->path().filename());
  }
  require(!error, "{}; check the path and its permissions", error.message());
  require(!names.empty(),
          "it is a folder with none of {}, {}, an index of shards or another file of weights; name the file",
          kUsualNames[0], kUsualNames[2]);
  std::ranges::sort(names);
  require(names.size() == 1, "it is a folder with several files of weights: {}; name one", sample_of(names));
  return path / names[0];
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

/// The tensors and the outermost plain values of a shard, or the error that opening it gave.
struct Shard {
  Entries entries;
  std::string error;
};

Shard read_shard(const fs::path& path, Opener open) {
  Shard shard;
  try {
    with_error_context("read its shard", path, [&] {
      const Contents contents = read_contents(open(path));
      for (const auto& tensor : list_tensors(contents, {})) add_entry(shard.entries, tensor.key(), **tensor);
      for (size_t i = 0; i < contents.root().size(); ++i) {
        const Group::Member& member = contents.root()[i];
        if (member.entry->get_if<IValue>() == nullptr || shard.entries.contains(member.name)) continue;
        add_entry(shard.entries, member.name, *member.entry);
      }
    });
  } catch (const Error& error) {
    shard.error = error.msg();
  }
  return shard;
}

Contents read_shards(const WeightMap& weights, const fs::path& folder, Opener open) {
  OrderedDict<std::string, Shard> shards;
  Entries all;
  for (const auto& [key, name] : weights) {
    const fs::path relative = fs::path(name).lexically_normal();
    if (relative.is_absolute() || std::ranges::count(relative, "..") > 0) {
      reject("its shard {} lies outside its folder; put the shards beside the index", excerpt(name));
    }
    const std::string path = folder / relative;
    const Shard& shard = shards.contains(path) ? shards[path] : shards.insert(path, read_shard(path, open));
    if (const Entry* entry = shard.entries.find(key)) {
      add_entry(all, key, *entry);
    } else if (!shard.error.empty()) {
      add_entry(all, key, {Unreadable{"is out of reach: " + shard.error}});
    } else {
      reject("its shard {} lacks the tensor {}; fetch the index and the shards of one version", excerpt(name),
             excerpt(key));
    }
  }
  // What the index leaves out is loaded too, as it is in Python.
  for (const auto& shard : shards) {
    for (const auto& entry : shard->entries) {
      if (!all.contains(entry.key())) add_entry(all, entry.key(), *entry);
    }
  }
  return Contents(all);
}

}  // namespace

Contents read_checkpoint(const std::string& path, Opener open) {
  const fs::path file = with_error_context("read", path, [&path] { return weights_at(path); });
  return with_error_context("read", file, [&] {
    const SourcePtr source = open(file);
    if (format_of(*source) != Format::ShardIndex) return read_contents(source);
    require_within("index's size in bytes", source->size(), kMaxHeaderBytes);
    return read_shards(parse_index(source->bytes(0, source->size())), file.parent_path(), open);
  });
}

}  // namespace wick::io
