#include "src/train/frozen_weights.h"

#include "src/core/check.h"
#include "src/io/byte_range.h"
#include "src/io/elements.h"

namespace wick::train {
namespace {

/// Whether the program has a pointer through which it could write without changing the stamp. A mapped file counts as
/// exposed too, but reading all of it for each checkpoint would defeat the purpose.
bool may_hide_writes(const detail::StorageImpl& storage) {
  return storage.exposure == detail::StorageImpl::Exposure::Write && !storage.is_borrowed();
}

}  // namespace

std::string fingerprint_of(const Tensor& tensor) {
  uint32_t checksum = 0;
  io::write_elements(tensor, [&checksum](std::string_view bytes) { checksum = io::extend_checksum(checksum, bytes); });
  return fmt::format("{} {} with CRC-32 {:08x}", describe(tensor.scalar_type()), describe(tensor.sizes()), checksum);
}

FrozenWeights::FrozenWeights(const nn::Module& model) {
  // A state dict's tensors are detached, so the model's own handles are found by their storages.
  std::unordered_map<const void*, Tensor> handles;
  for (const Tensor& parameter : model.parameters()) {
    Tensor& handle = handles[&parameter.storage().impl()];
    if (!handle.defined() || parameter.requires_grad()) handle = parameter;
  }
  for (const auto& weight : model.state_dict()) {
    detail::StorageImpl& storage = weight->storage().impl();
    const Tensor& handle = handles.try_emplace(&storage, *weight).first->second;
    if (!handle.requires_grad()) entries_.insert(weight.key(), {handle, fingerprint_of(*weight), storage.stamp()});
  }
}

Settings FrozenWeights::current_fingerprints(const nn::Module& model) {
  remove_trainable();
  remove_changed(model);
  Settings fingerprints;
  for (const auto& entry : entries_) fingerprints.insert(entry.key(), entry->fingerprint);
  return fingerprints;
}

std::vector<std::string> FrozenWeights::remove_if(
    FunctionRef<bool(const std::string& key, const Tensor& tensor)> is_removed) {
  std::vector<std::string> keys;
  for (const auto& entry : entries_) {
    if (is_removed(entry.key(), entry->tensor)) keys.push_back(entry.key());
  }
  for (const std::string& key : keys) entries_.erase(key);
  return keys;
}

std::vector<std::string> FrozenWeights::remove_trainable() {
  return remove_if([](const std::string& /*key*/, const Tensor& tensor) { return tensor.requires_grad(); });
}

std::vector<std::string> FrozenWeights::remove_changed(const nn::Module& model) {
  const StateDict weights = model.state_dict();
  return remove_if([&](const std::string& key, const Tensor& /*tensor*/) {
    const Tensor* weight = weights.find(key);
    if (weight == nullptr) return true;
    Entry& entry = entries_[key];
    detail::StorageImpl& storage = weight->storage().impl();
    const uint64_t stamp = storage.stamp();
    if (std::exchange(entry.stamp, stamp) == stamp && !may_hide_writes(storage)) return false;
    return fingerprint_of(*weight) != entry.fingerprint;
  });
}

void FrozenWeights::save(serialize::OutputArchive& archive) const {
  for (const auto& entry : entries_) archive.write(entry.key(), IValue(true));
}

void FrozenWeights::load(const serialize::InputArchive& archive) {
  const Settings saved = read_settings(archive);
  remove_if([&saved](const std::string& key, const Tensor& /*tensor*/) { return !saved.contains(key); });
}

serialize::OutputArchive archive_without(const Settings& left_out, const nn::Module& model) {
  serialize::OutputArchive archive;
  model.save(archive);
  for (const auto& weight : left_out) archive.erase(weight.key());
  return archive;
}

}  // namespace wick::train
