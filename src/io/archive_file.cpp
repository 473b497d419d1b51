#include "src/io/archive_file.h"

#include <wick/core/warning.h>

namespace wick::io {

const Entry* ArchiveFile::find(const std::string& key) const {
  return reading([&] { return contents_.find(key); });
}

Tensor ArchiveFile::read(const std::string& key, const Entry& entry, Device device) {
  note_read(entry);
  return reading([&] {
    const StoredTensor& stored = entry.tensor(key);
    return shared_view(stored)
        .to(device, /*non_blocking=*/false, /*copy=*/!stored.fills_storage())
        .requires_grad_(stored.requires_grad);
  });
}

void ArchiveFile::read_into(const std::string& key, const Entry& entry, const Tensor& target) {
  note_read(entry);
  reading([&] {
    const StoredTensor& stored = entry.tensor(key);
    if (stored.fills_storage() && stored.spec.is_contiguous() && target.is_contiguous()) {
      stored.stream_to(target);
    } else {
      target.copy_(shared_view(stored).reshape(target.sizes()));
    }
  });
}

StateDict ArchiveFile::read_all(const std::string& prefix) {
  return reading([&] {
    contents_.require_no_hidden_weights();
    const Listing listing = list_tensors(contents_, prefix);
    for (const auto& item : listing) note_read(**item);
    return read_tensors(listing, prefix);
  });
}

Tensor ArchiveFile::shared_view(const StoredTensor& stored) {
  if (stored.fills_storage()) return stored.view_in(stored.read_storage());
  const std::lock_guard lock(mutex_);
  Tensor& storage = shared_storages_[stored.storage_key()];
  if (!storage.defined()) storage = stored.read_storage();
  return stored.view_in(storage);
}

void ArchiveFile::note_read(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  read_.insert(&entry);
}

void ArchiveFile::note_module(const std::vector<std::string>& children) {
  has_served_a_module_ = true;
  if (!is_used_once_) warn_of_unread(children);
}

void ArchiveFile::use_once(FunctionRef<void()> use) {
  is_used_once_ = true;
  use();
  if (has_served_a_module_) warn_of_unread({""});
}

void ArchiveFile::warn_of_unread(const std::vector<std::string>& prefixes) const {
  std::vector<std::string> unread;
  try {
    const std::lock_guard lock(mutex_);
    for (const std::string& prefix : prefixes) {
      contents_.for_each_array(prefix, [&](const std::string& key, const Entry& entry) {
        if (entry.is_tensor() && !read_.contains(&entry)) unread.push_back(prefix + key);
      });
    }
  } catch (const Error&) {
    // Listing the unread tensors went past a limit. Nobody asked for them, so the load should not fail.
    unread.emplace_back("...");
  }
  if (unread.empty()) return;
  const std::string message = fmt::format(
      "load: the module has no place for these tensors of {}, which were passed over: {}; check that it is the model "
      "that was saved, or use load_state_dict with strict = false",
      name_, sample_of(unread));
  detail::warn_once(message, message);
}

}  // namespace wick::io
