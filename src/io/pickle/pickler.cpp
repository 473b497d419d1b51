#include "src/io/pickle/pickler.h"

#include <wick/pickle.h>

#include "src/io/cursor.h"
#include "src/io/limits.h"

#include <bit>

namespace wick::io::pickle {

Tensor whole_storage(const Tensor& tensor) {
  return tensor.detach().as_strided(static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize()), 1, 0);
}

void Pickler::add(const IValue& value) {
  require_within("levels of nesting", depth_, kMaxNesting);
  const auto add_all = [this](const auto& values) {
    ++depth_;
    for (const IValue& each : values) add(each);
    --depth_;
  };
  if (value.isNone() || (value.isTensor() && !value.toTensor().defined())) {
    bytes_ += 'N';
  } else if (value.isBool()) {
    bytes_ += value.toBool() ? '\x88' : '\x89';
  } else if (value.isInt()) {
    bytes_ += "\x8a\x08" + bytes_of(value.toInt());
  } else if (value.isDouble()) {
    bytes_ += 'G' + bytes_of(__builtin_bswap64(std::bit_cast<uint64_t>(value.toDouble())));
  } else if (value.isString()) {
    require_within("string's length", value.toStringRef().size(), UINT32_MAX);
    bytes_ += 'X' + bytes_of(static_cast<uint32_t>(value.toStringRef().size())) + value.toStringRef();
  } else if (value.isTensor()) {
    add_shared(&tensors_.emplace_back(value.toTensor()).impl(), [&] { add_tensor(value.toTensor()); });
  } else if (value.isTuple()) {
    add_tuple([&] { add_all(value.toTupleRef().elements()); });
  } else if (value.isList()) {
    add_list([&] { add_all(value.toList()); });
  } else {
    require(value.isGenericDict(), "a {} cannot be saved; convert it to numbers, strings or tensors", value.tagKind());
    add_dict([&] {
      for (const GenericDict::Entry& entry : value.toGenericDict()) add_all(std::array{entry.key(), entry.value()});
    });
  }
}

void Pickler::add_call(std::string_view function, Items arguments) {
  add_global(function);
  add_container("(", arguments, "tR");
}

void Pickler::add_object(std::string_view type, Items state) {
  add_global(type);
  add_container(")\x81", state, "b");
}

void Pickler::add_enum_member(std::string_view type, const IValue& value) {
  add_global(type);
  add(value);
  bytes_ += 'R';
}

void Pickler::add_shared(const void* identity, Items add) {
  if (const auto known = memo_.find(identity); known != memo_.end()) {
    bytes_ += 'j' + bytes_of(known->second);
    return;
  }
  add();
  bytes_ += 'r' + bytes_of(memo_.emplace(identity, memo_.size()).first->second);
}

void Pickler::write(ZipWriter& zip, std::string_view name) const {
  zip.add(fmt::format("{}.pkl", name), bytes_ + '.');
  for (size_t key = 0; key < storages_.size(); ++key) zip.add_elements(fmt::format("{}/{}", name, key), storages_[key]);
}

void Pickler::add_container(std::string_view before, Items items, std::string_view after) {
  bytes_ += before;
  items();
  bytes_ += after;
}

void Pickler::add_global(std::string_view name) {
  const size_t dot = name.rfind('.');
  bytes_ += fmt::format("c{}\n{}\n", name.substr(0, dot), name.substr(dot + 1));
}

void Pickler::add_tensor(const Tensor& tensor) {
  const auto [entry, is_new] = keys_.try_emplace({&tensor.storage().impl(), tensor.scalar_type()}, storages_.size());
  const size_t key = entry->second;
  if (is_new) storages_.push_back(whole_storage(tensor));
  add_call("torch._utils._rebuild_tensor_v2", [&] {
    add_tuple([&] {
      add("storage");
      add_global(fmt::format("torch.{}", element_type(tensor.scalar_type()).torch_storage));
      add(std::to_string(key));
      add(devices_ == Devices::Kept && tensor.is_cuda() ? tensor.device().str() : "cpu");
      add(storages_[key].numel());
    });
    bytes_ += 'Q';
    add(tensor.storage_offset());
    for (const IntArrayRef list : {tensor.sizes(), tensor.strides()})
      add(ivalue::Tuple::create(std::vector<IValue>(list.begin(), list.end())));
    add(tensor.requires_grad());
    add_global("collections.OrderedDict");
    bytes_ += ")R";
  });
}

void write_torch_zip(const Pickler& pickler, const Sink& sink) {
  ZipWriter zip(sink, "archive/");
  pickler.write(zip, "data");
  zip.add("byteorder", "little");
  zip.add("version", "3\n");
  zip.finish();
}

}  // namespace wick::io::pickle

std::vector<char> wick::pickle_save(const IValue& value) {
  return in_name_of("pickle_save", [&] {
    io::pickle::Pickler pickler(io::pickle::Pickler::Devices::Cpu);
    pickler.add(value);
    std::vector<char> bytes;
    write_torch_zip(pickler, [&bytes](std::string_view more) { bytes.insert(bytes.end(), more.begin(), more.end()); });
    return bytes;
  });
}
