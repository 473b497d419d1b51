#include <wick/io/archive.h>

#include "src/io/errors.h"
#include "src/io/plain_values.h"
#include "src/io/replace_file.h"
#include "src/io/safetensors.h"

namespace wick::serialize {
namespace {

template <class Write>
void saving_to(const std::string& destination, const Write& write) {
  in_name_of("save", [&] { io::with_error_context("write", destination, write); });
}

/// What is stored under a value's own key. Lists of numbers are copied, since the caller may change a generic list
/// before the archive is saved. A list of tensors is a nested archive, and an empty list is one of integers.
IValue stored_form(const IValue& value) {
  if (value.isIntList()) return value.toIntVector();
  if (value.isDoubleList()) return value.toDoubleVector();
  if (value.isTensorList()) return value.toTensorVector().empty() ? IValue(std::vector<int64_t>()) : IValue();
  return value;
}

}  // namespace

void OutputArchive::write(const std::string& key, const Tensor& tensor, bool /*is_buffer*/) {
  write(key, IValue(tensor));
}

void OutputArchive::write(const std::string& key, const IValue& value) {
  check(!values_.contains(key), "save", "the key '{}' has been written already; choose another", key);
  check(value.isTensor() || value.isTensorList() || io::is_plain(value), "save",
        "'{}' has the type {}, which an archive cannot store; write it as tensors, numbers, strings, or lists of only "
        "tensors, only integers or only real numbers",
        key, value.tagKind());
  values_.insert(key, stored_form(value));
  if (!value.isTensorList()) return;
  size_t position = 0;
  for (const Tensor& tensor : value.toTensorVector()) write(fmt::format("{}.{}", key, position++), tensor);
}

void OutputArchive::write(const std::string& key, const OutputArchive& nested) {
  check(&nested != this, "save", "an archive cannot hold itself; nest another");
  write(key, IValue());
  for (const auto& value : nested.values_) write(key + '.' + value.key(), *value);
}

void OutputArchive::erase(const std::string& key) {
  if (values_.contains(key)) values_.erase(key);
}

void OutputArchive::save_to(const std::string& path) const {
  saving_to(path,
            [&] { io::replace_file(path, [this](const io::Sink& sink) { io::write_safetensors(values_, sink); }); });
}

void OutputArchive::save_to(std::ostream& stream) const {
  saving_to("the stream", [&] {
    io::write_to_stream(stream, [this](const io::Sink& sink) { io::write_safetensors(values_, sink); });
  });
}

void OutputArchive::save_to(const std::function<size_t(const void*, size_t)>& writer) const {
  saving_to("to the function", [&] {
    require(writer != nullptr, "it is empty; pass one that takes the bytes");
    io::write_safetensors(values_, [&writer](std::string_view bytes) {
      const size_t taken = writer(bytes.data(), bytes.size());
      require(taken == bytes.size(), "it took {} of {} bytes; make it take all", taken, bytes.size());
    });
  });
}

}  // namespace wick::serialize
