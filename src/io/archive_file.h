#pragma once

#include "src/io/contents.h"
#include "src/io/errors.h"

#include <map>
#include <mutex>
#include <unordered_set>

namespace wick::io {

/// The open file that an `InputArchive` and those nested in it share. Keys here are full paths from the root, and
/// errors name the file.
class ArchiveFile {
 public:
  ArchiveFile(std::string name, Contents contents) : name_(std::move(name)), contents_(std::move(contents)) {}

  const std::string& name() const { return name_; }
  const Contents& contents() const { return contents_; }

  template <class Read>
  decltype(auto) reading(const Read& read) const {
    return in_name_of("load", [&]() -> decltype(auto) { return with_error_context("read", name_, read); });
  }

  const Entry* find(const std::string& key) const;

  /// A tensor that shares its memory with no other, and requires grad if the saved one did.
  Tensor read(const std::string& key, const Entry& entry, Device device);
  /// Copies a tensor into `target`, which has as many elements. It usually streams them, with no full-size temporary.
  void read_into(const std::string& key, const Entry& entry, const Tensor& target);
  StateDict read_all(const std::string& prefix);

  /// Call it when a module has been loaded, with the key prefixes of its children. It warns of unread tensors under
  /// those prefixes, unless `use_once` will. It ignores other tensors, which the program may still read.
  void note_module(const std::vector<std::string>& children);
  /// Calls `use`, after which the program reads no more. If a module was loaded, it then warns of all unread tensors.
  void use_once(FunctionRef<void()> use);

 private:
  /// A view that may share its storage with what later calls give.
  Tensor shared_view(const StoredTensor& stored);
  void note_read(const Entry& entry);
  void warn_of_unread(const std::vector<std::string>& prefixes) const;

  std::string name_;
  Contents contents_;
  bool is_used_once_ = false;
  std::atomic<bool> has_served_a_module_ = false;

  mutable std::mutex mutex_;
  std::unordered_set<const Entry*> read_;
  /// The storages that several tensors view. They are cached so that each is read once.
  std::map<StoredTensor::StorageKey, Tensor> shared_storages_;
};

}  // namespace wick::io
