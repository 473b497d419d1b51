#include <wick/io/archive.h>

#include "src/io/archive_file.h"
#include "src/io/checkpoint.h"
#include "src/io/formats.h"

namespace wick {
namespace {

using FilePtr = std::shared_ptr<io::ArchiveFile>;

const std::string kStream = "the stream";
const std::string kBuffer = "the buffer";

template <class Open>
decltype(auto) opening(const std::string& name, const Open& open) {
  return in_name_of("load", [&] { return io::with_error_context("read", name, open); });
}

io::SourcePtr copy_file(const std::string& path) { return io::source_from(io::read_file(path)); }

FilePtr file_at(const std::string& path, io::SourcePtr (*open)(const std::string&)) {
  return std::make_shared<io::ArchiveFile>(path, in_name_of("load", [&] { return io::read_checkpoint(path, open); }));
}

FilePtr file_in(const std::string& name, const io::SourcePtr& source) {
  return std::make_shared<io::ArchiveFile>(name, opening(name, [&] { return io::read_contents(source); }));
}

std::string_view buffer_at(const char* data, size_t size) {
  check(data != nullptr || size == 0, "load", "the address of the {} bytes is null; pass their own", size);
  return {data, size};
}

}  // namespace

void detail::ArchiveReader::with(Use use, const std::string& path, optional<Device> device) {
  with(use, file_at(path, io::open_file), device);
}

void detail::ArchiveReader::with(Use use, std::istream& stream, optional<Device> device) {
  const io::BorrowedSource borrowed = opening(kStream, [&] { return io::BorrowedSource(stream); });
  with(use, file_in(kStream, borrowed.source()), device);
}

void detail::ArchiveReader::with(Use use, const char* data, size_t size, optional<Device> device) {
  const io::BorrowedSource borrowed(buffer_at(data, size));
  with(use, file_in(kBuffer, borrowed.source()), device);
}

void detail::ArchiveReader::with(Use use, const FilePtr& file, optional<Device> device) {
  serialize::InputArchive archive;
  archive.start(file, device);
  file->use_once([&] { use(archive); });
}

namespace serialize {

void InputArchive::load_from(const std::string& path, optional<Device> device) {
  start(file_at(path, copy_file), device);
}

void InputArchive::load_from(std::istream& stream, optional<Device> device) {
  start(file_in(kStream, opening(kStream, [&] { return io::read_stream(stream); })), device);
}

void InputArchive::load_from(const char* data, size_t size, optional<Device> device) {
  const std::string_view bytes = buffer_at(data, size);
  start(file_in(kBuffer, opening(kBuffer, [&] { return io::source_from(std::string(bytes)); })), device);
}

void InputArchive::start(FilePtr file, optional<Device> device) {
  file_ = std::move(file);
  prefix_.clear();
  tree_fits_.reset();
  allows_missing_ = false;
  device_ = device;
}

bool InputArchive::try_read(const std::string& key, Tensor& tensor, bool /*is_buffer*/) const {
  const io::Entry* saved = file_ ? file_->find(prefix_ + key) : nullptr;
  if (saved == nullptr || (!saved->is_tensor() && saved->describe_if_foreign().empty())) return false;
  Tensor loaded = file_->read(prefix_ + key, *saved, device_.value_or(tensor.defined() ? tensor.device() : kCPU));
  if (tensor.defined()) {
    file_->reading([&] { tensor.set_data(loaded); });
  } else {
    tensor = std::move(loaded);
  }
  return true;
}

bool InputArchive::try_read(const std::string& key, IValue& value) const {
  const io::Entry* saved = file_ ? file_->find(prefix_ + key) : nullptr;
  if (saved == nullptr) return false;
  const std::string foreign = saved->describe_if_foreign();
  check(foreign.empty(), "load", "'{}' of {} is {}, which Wick does not build; save it as a plain value", key, name(),
        foreign);
  if (saved->is_tensor()) {
    value = file_->read(prefix_ + key, *saved, device_.value_or(kCPU));
  } else if (!saved->may_nest()) {
    value = *saved->get_if<IValue>();
  } else {
    std::vector<Tensor> list;
    for (;;) {
      const std::string item_key = fmt::format("{}{}.{}", prefix_, key, list.size());
      const io::Entry* item = file_->find(item_key);
      if (item == nullptr || !item->is_tensor()) break;
      list.push_back(file_->read(item_key, *item, device_.value_or(kCPU)));
    }
    value = list.empty() ? IValue() : IValue(std::move(list));
  }
  return true;
}

bool InputArchive::try_read(const std::string& key, InputArchive& nested) const {
  if (!file_) return false;
  std::string prefix = prefix_ + key + '.';
  const io::Entry* saved = file_->find(prefix_ + key);
  if ((saved == nullptr || !saved->may_nest()) && !file_->contents().has_keys_under(prefix)) return false;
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
  return file_ ? file_->contents().keys_under(prefix_) : std::vector<std::string>();
}

StateDict InputArchive::tensors() const { return file_ ? file_->read_all(prefix_) : StateDict(); }

std::vector<std::string> InputArchive::tensor_keys() const {
  if (!file_) return {};
  return file_->reading([this] { return io::list_tensors(file_->contents(), prefix_).keys(); });
}

std::string InputArchive::name() const {
  if (!file_) return "an archive that was never loaded";
  if (prefix_.empty()) return file_->name();
  return fmt::format("'{}' in {}", prefix_.substr(0, prefix_.size() - 1), file_->name());
}

}  // namespace serialize
}  // namespace wick
