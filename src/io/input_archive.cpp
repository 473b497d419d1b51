#include <wick/io/archive.h>

#include "src/io/checkpoint.h"
#include "src/io/faults.h"
#include "src/io/formats.h"

#include <algorithm>

namespace wick::serialize {

struct InputArchive::File {
  File(std::string file_name, io::Contents read) : name(std::move(file_name)), contents(std::move(read)) {
    for (const auto& item : contents) sorted.push_back(&item);
    std::ranges::sort(sorted, {}, &io::Contents::Item::key);
  }

  static std::shared_ptr<const File> from(const std::string& name, FunctionRef<io::Source()> read) {
    return std::make_shared<File>(
        name, in_name_of("load", [&] { return io::doing("read", name, [&] { return io::read_contents(read()); }); }));
  }

  /// The item with the least key that starts with `start`, if any.
  const io::Contents::Item* first_with(const std::string& start) const {
    const auto found = std::ranges::lower_bound(sorted, start, {}, &io::Contents::Item::key);
    return found != sorted.end() && (*found)->key().starts_with(start) ? *found : nullptr;
  }

  template <class Read>
  decltype(auto) reading(const Read& read) const {
    return in_name_of("load", [&]() -> decltype(auto) { return io::doing("read", name, read); });
  }

  std::string name;
  io::Contents contents;
  std::vector<const io::Contents::Item*> sorted;
};

void InputArchive::load_from(const std::string& path, optional<Device> device) {
  start(std::make_shared<File>(path, in_name_of("load", [&] { return io::read_checkpoint(path); })), device);
}

void InputArchive::load_from(std::istream& stream, optional<Device> device) {
  start(File::from("the stream", [&] { return io::read_stream(stream); }), device);
}

void InputArchive::load_from(const char* data, size_t size, optional<Device> device) {
  check(data != nullptr || size == 0, "load", "the address of the {} bytes is null; pass their own", size);
  start(File::from("the buffer", [&] { return io::source_from({data, data + size}); }), device);
}

void InputArchive::start(std::shared_ptr<const File> file, optional<Device> device) {
  file_ = std::move(file);
  prefix_.clear();
  tree_fits_.reset();
  device_ = device;
}

const IValue* InputArchive::find(const std::string& key) const {
  const io::Contents::Item* item = file_ ? file_->first_with(prefix_ + key) : nullptr;
  if (item == nullptr || item->key().size() != prefix_.size() + key.size()) return nullptr;
  return file_->reading([item] { return &io::value_of(*item); });
}

// The copy owns its memory, so that it outlasts any change to the file, and two reads give two tensors.
Tensor InputArchive::copy_of(const Tensor& saved, Device fallback) const {
  return file_->reading([&] {
    return saved.detach()
        .to(device_.value_or(fallback), /*non_blocking=*/false, /*copy=*/true)
        .requires_grad_(saved.requires_grad());
  });
}

bool InputArchive::try_read(const std::string& key, Tensor& tensor, bool /*is_buffer*/) const {
  const IValue* saved = find(key);
  if (saved == nullptr || !saved->isTensor()) return false;
  if (tensor.defined()) {
    const Tensor copy = copy_of(saved->toTensor(), tensor.device());
    file_->reading([&] { tensor.set_data(copy); });
  } else {
    tensor = copy_of(saved->toTensor(), kCPU);
  }
  return true;
}

bool InputArchive::try_read(const std::string& key, IValue& value) const {
  const IValue* saved = find(key);
  if (saved == nullptr) return false;
  std::vector<Tensor> list;
  for (Tensor item; saved->isNone() && try_read(fmt::format("{}.{}", key, list.size()), item); item.reset()) {
    list.push_back(item);
  }
  if (saved->isTensor()) {
    value = copy_of(saved->toTensor(), kCPU);
  } else {
    value = list.empty() ? *saved : IValue(std::move(list));
  }
  return true;
}

bool InputArchive::try_read(const std::string& key, InputArchive& nested) const {
  std::string prefix = prefix_ + key + '.';
  const IValue* saved = find(key);
  const bool is_marked = saved != nullptr && saved->isNone();
  if (!is_marked && (!file_ || file_->first_with(prefix) == nullptr)) return false;
  nested.start(file_, device_);
  nested.prefix_ = std::move(prefix);
  return true;
}

void InputArchive::read(const std::string& key, Tensor& tensor, bool is_buffer) const {
  if (!try_read(key, tensor, is_buffer)) throw_missing(key, "tensor");
}

void InputArchive::read(const std::string& key, IValue& value) const {
  if (!try_read(key, value)) throw_missing(key, "value");
}

void InputArchive::read(const std::string& key, InputArchive& nested) const {
  if (!try_read(key, nested)) throw_missing(key, "archive");
}

void InputArchive::throw_missing(const std::string& key, const char* kind) const {
  fail("load", "{} has no {} '{}', but {}; load what was saved there", name(), kind, key, io::sample_of(keys()));
}

std::vector<std::string> InputArchive::keys() const {
  if (!file_) return {};
  OrderedDict<std::string, bool> seen;
  for (const auto& item : file_->contents) {
    if (!item.key().starts_with(prefix_)) continue;
    std::string key = item.key().substr(prefix_.size());
    // It belongs to the outermost nested archive that holds it, if there is one.
    for (size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
      const io::Entry* outer = file_->contents.find(prefix_ + key.substr(0, dot));
      if (outer != nullptr && outer->value.isNone()) key.resize(dot);
    }
    if (!seen.contains(key)) seen.insert(std::move(key), true);
  }
  return seen.keys();
}

StateDict InputArchive::tensors() const {
  return file_ ? file_->reading([this] { return io::tensors_under(file_->contents, prefix_); }) : StateDict();
}

std::string InputArchive::name() const {
  if (!file_) return "an archive that was never loaded";
  return prefix_.empty() ? file_->name : fmt::format("'{}' in {}", prefix_.substr(0, prefix_.size() - 1), file_->name);
}

}  // namespace wick::serialize
