#include <wick/io.h>

#include "src/io/checkpoint.h"
#include "src/io/faults.h"
#include "src/io/formats.h"
#include "src/io/npy.h"
#include "src/io/replace_file.h"

namespace wick::io {
namespace {

std::string with_dot(const std::string& prefix) {
  return prefix.empty() || prefix.ends_with('.') ? prefix : prefix + '.';
}

[[noreturn]] void reject_prefix(const std::string& prefix, const std::vector<std::string>& keys) {
  reject("no tensor's key starts with '{}'; choose a prefix of {}", prefix, sample_of(keys));
}

}  // namespace

StateDict load(const std::string& path, const std::string& prefix) {
  return in_name_of("io::load", [&] {
    const Contents contents = read_checkpoint(path);
    return doing("read", path, [&] {
      StateDict weights = tensors_under(contents, with_dot(prefix));
      if (weights.is_empty() && !prefix.empty()) reject_prefix(prefix, contents.keys());
      return weights;
    });
  });
}

StateDict under(const StateDict& weights, const std::string& prefix) {
  const std::string start = with_dot(prefix);
  StateDict found;
  for (const auto& weight : weights) {
    if (weight.key().starts_with(start)) found.insert(weight.key().substr(start.size()), *weight);
  }
  if (found.is_empty()) in_name_of("io::under", [&] { reject_prefix(prefix, weights.keys()); });
  return found;
}

void save(const StateDict& weights, const std::string& path) {
  in_name_of("io::save", [&] {
    serialize::OutputArchive archive;
    for (const auto& weight : weights) archive.write(weight.key(), *weight);
    archive.save_to(path);
  });
}

Tensor load_npy(const std::string& path) {
  return in_name_of("io::load_npy", [&] {
    return doing("read", path, [&] {
      const Source source = map_file(path);
      require(format_of(source.bytes()) == Format::Npy, "it is not a .npy file; use io::load");
      const Entry array = read_npy(source.bytes());
      require(array.problem.empty(), "its array {}", array.problem);
      return array.value.toTensor();
    });
  });
}

void save_npy(const Tensor& tensor, const std::string& path) {
  in_name_of("io::save_npy", [&] {
    doing("write", path, [&] { replace_file(path, [&tensor](const Sink& sink) { write_npy(tensor, sink); }); });
  });
}

}  // namespace wick::io
