#include <wick/serialize.h>

#include "src/io/contents.h"
#include "src/io/errors.h"

namespace wick::serialize {
namespace {

const std::string kGeneratorKey = "generator_state";

}  // namespace

OutputArchive& operator<<(OutputArchive& archive, const Tensor& tensor) {
  archive.write(io::kSingleTensorKey, tensor);
  return archive;
}

InputArchive& operator>>(InputArchive& archive, Tensor& tensor) {
  const std::vector<std::string> keys = archive.keys();
  archive.read(keys.size() == 1 ? keys[0] : io::kSingleTensorKey, tensor);
  return archive;
}

OutputArchive& operator<<(OutputArchive& archive, const std::vector<Tensor>& tensors) {
  for (size_t i = 0; i < tensors.size(); ++i) archive.write(std::to_string(i), tensors[i]);
  return archive;
}

InputArchive& operator>>(InputArchive& archive, std::vector<Tensor>& tensors) {
  std::vector<Tensor> loaded;
  for (Tensor next; archive.try_read(std::to_string(loaded.size()), next); next.reset()) loaded.push_back(next);
  check(loaded.size() == archive.keys().size(), "load", "{} holds no plain list of tensors, but {}; use io::load",
        archive.name(), io::sample_of(archive.keys()));
  tensors.insert(tensors.end(), loaded.begin(), loaded.end());
  return archive;
}

OutputArchive& operator<<(OutputArchive& archive, const StateDict& weights) {
  for (const auto& weight : weights) archive.write(weight.key(), *weight);
  return archive;
}

InputArchive& operator>>(InputArchive& archive, StateDict& weights) {
  StateDict loaded;
  for (const std::string& key : archive.tensor_keys()) archive.read(key, loaded.insert(key, {}));
  // `tensors` throws if it knows where the weights are instead.
  if (loaded.is_empty() && archive.tensors().is_empty() && !archive.keys().empty()) {
    fail("load", "{} has no tensors, but only {}; load what was saved there", archive.name(),
         io::sample_of(archive.keys()));
  }
  weights = std::move(loaded);
  return archive;
}

OutputArchive& operator<<(OutputArchive& archive, const Generator& generator) {
  archive.write(kGeneratorKey, generator.get_state());
  return archive;
}

InputArchive& operator>>(InputArchive& archive, const Generator& generator) {
  Tensor state;
  archive.read(kGeneratorKey, state);
  generator.set_state(state.cpu());
  return archive;
}

}  // namespace wick::serialize
