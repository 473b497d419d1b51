// Writes what `torch.load` reads: a pickle of protocol 2 that names storages, in a zip with their elements.

#include <wick/pickle.h>

#include <zlib.h>

#include "src/core/new_tensor.h"
#include "src/io/elements.h"
#include "src/io/errors.h"
#include "src/io/limits.h"

#include <bit>
#include <map>

namespace wick::io {
namespace {

template <class T>
void append_little_endian(std::string& bytes, T number) {
  for (size_t i = 0; i < sizeof(T); ++i) bytes += static_cast<char>(static_cast<uint64_t>(number) >> (8 * i));
}

class Pickler {
 public:
  explicit Pickler(const IValue& root) {
    add(root, 0);
    bytes += '.';
  }

  std::string bytes = "\x80\x02";
  /// The whole storage of each tensor, as a vector. Its position is its key.
  std::vector<Tensor> storages;

 private:
  void add(const IValue& value, uint64_t depth) {
    require_within("levels of nesting", depth, kMaxNesting);
    const auto add_all = [&](const auto& values, char before, char after) {
      if (before != 0) bytes += before;
      bytes += '(';
      for (const IValue& each : values) add(each, depth + 1);
      bytes += after;
    };
    if (value.isNone()) {
      bytes += 'N';
    } else if (value.isBool()) {
      bytes += value.toBool() ? '\x88' : '\x89';
    } else if (value.isInt()) {
      append_little_endian(bytes += "\x8a\x08", value.toInt());
    } else if (value.isDouble()) {
      append_little_endian(bytes += 'G', __builtin_bswap64(std::bit_cast<uint64_t>(value.toDouble())));
    } else if (value.isString()) {
      append_little_endian(bytes += 'X', static_cast<uint32_t>(value.toStringRef().size()));
      bytes += value.toStringRef();
    } else if (value.isTensor()) {
      add_tensor(value.toTensor());
    } else if (value.isTuple()) {
      add_all(value.toTupleRef().elements(), 0, 't');
    } else if (value.isList()) {
      add_all(value.toList(), ']', 'e');
    } else {
      require(value.isGenericDict(), "a {} cannot be saved; convert it to numbers, strings or tensors",
              value.tagKind());
      std::vector<IValue> items;
      for (const GenericDict::Entry& entry : value.toGenericDict())
        items.insert(items.end(), {entry.key(), entry.value()});
      add_all(items, '}', 'u');
    }
  }

  void add_tensor(const Tensor& tensor) {
    if (!tensor.defined()) return add(IValue(), 0);
    const auto count = static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize());
    const auto [key, is_new] = keys_.try_emplace({&tensor.storage().impl(), tensor.scalar_type()}, storages.size());
    if (is_new) storages.push_back(tensor.detach().as_strided(count, 1, 0));
    bytes += "ctorch._utils\n_rebuild_tensor_v2\n((";
    add("storage", 0);
    bytes += fmt::format("ctorch\n{}\n", element_type(tensor.scalar_type()).torch_storage);
    for (const IValue& part : {IValue(std::to_string(key->second)), IValue("cpu"), IValue(count)}) add(part, 0);
    bytes += "tQ";
    const auto as_tuple = [](IntArrayRef list) {
      return IValue(ivalue::Tuple::create(std::vector<IValue>(list.begin(), list.end())));
    };
    for (const IValue& part : {IValue(tensor.storage_offset()), as_tuple(tensor.sizes()), as_tuple(tensor.strides()),
                               IValue(tensor.requires_grad())})
      add(part, 0);
    bytes += "ccollections\nOrderedDict\n)RtR";
  }

  std::map<std::pair<const void*, ScalarType>, size_t> keys_;
};

/// A zip whose members are stored as they are.
class ZipWriter {
 public:
  void add(const std::string& name, std::string_view contents) {
    require_within("bytes", bytes_.size() + contents.size() + directory_.size() + (4 * (kHeaderBytes + name.size())),
                   UINT32_MAX);
    require_within("storages", ++count_, UINT16_MAX - 1);
    // The version, no flags, no compression, and the start of 1980.
    std::string common("\x14\0\0\0\0\0\0\0\x21\0", 10);
    append_little_endian(
        common, static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size())));
    for (int copy = 0; copy < 2; ++copy) append_little_endian(common, static_cast<uint32_t>(contents.size()));
    append_little_endian(common, static_cast<uint32_t>(name.size()));
    directory_ += std::string("PK\1\2\x14\0", 6) + common + std::string(10, '\0');
    append_little_endian(directory_, static_cast<uint32_t>(bytes_.size()));
    directory_ += name;
    append("PK\3\4" + common + name);
    append(contents);
  }

  std::vector<char> finish() && {
    std::string end("PK\5\6\0\0\0\0", 8);
    for (int copy = 0; copy < 2; ++copy) append_little_endian(end, static_cast<uint16_t>(count_));
    append_little_endian(end, static_cast<uint32_t>(directory_.size()));
    append_little_endian(end, static_cast<uint32_t>(bytes_.size()));
    append(directory_ + end + std::string(2, '\0'));
    return std::move(bytes_);
  }

 private:
  static constexpr size_t kHeaderBytes = 46;

  void append(std::string_view more) { bytes_.insert(bytes_.end(), more.begin(), more.end()); }

  std::vector<char> bytes_;
  std::string directory_;
  uint64_t count_ = 0;
};

}  // namespace
}  // namespace wick::io

std::vector<char> wick::pickle_save(const IValue& value) {
  return in_name_of("pickle_save", [&] {
    const io::Pickler pickler(value);
    io::ZipWriter zip;
    zip.add("archive/data.pkl", pickler.bytes);
    for (size_t key = 0; key < pickler.storages.size(); ++key) {
      io::require_within("bytes", pickler.storages[key].nbytes(), UINT32_MAX);
      std::string elements;
      io::write_elements(pickler.storages[key], [&elements](std::string_view piece) { elements += piece; });
      zip.add(fmt::format("archive/data/{}", key), elements);
    }
    zip.add("archive/byteorder", "little");
    zip.add("archive/version", "3\n");
    return std::move(zip).finish();
  });
}
