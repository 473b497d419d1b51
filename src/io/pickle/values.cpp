#include "src/io/pickle/values.h"

#include <wick/cuda.h>
#include <wick/pickle.h>

#include "src/io/formats.h"
#include "src/io/limits.h"
#include "src/io/torch_file.h"

namespace wick::io::pickle {

TensorReader::TensorReader(ArrayRef<const StoredTensor*> tensors, optional<Device> device) {
  std::vector<const StoredTensor*> for_cpu;
  for (const StoredTensor* stored : tensors) {
    const bool has_gpu = !device && stored->gpu >= 0 && std::cmp_less(*stored->gpu, cuda::device_count());
    const Device target = has_gpu ? Device(kCUDA, *stored->gpu) : device.value_or(kCPU);
    if (target.is_cpu()) {
      for_cpu.push_back(stored);
    } else if (Tensor& storage = storages_[stored->storage_key()]; !storage.defined()) {
      // One at a time, since the host may have less memory than the device.
      storage = stored->read_storage().to(target);
    }
  }
  storages_.merge(read_storages(for_cpu));
}

Tensor TensorReader::read(const StoredTensor& stored) const {
  return stored.view_in(storages_.at(stored.storage_key())).requires_grad_(stored.requires_grad);
}

IValue Boxer::value_of(Object& object) {
  auto found = done_.find(&object);
  require_within("levels of nesting", depth_ + (found == done_.end() ? 0 : found->second.height), kMaxNesting);
  if (found == done_.end()) {
    const uint64_t outer_deepest = std::exchange(deepest_, depth_++);
    IValue value = convert(object);
    found =
        done_.emplace(&object, Converted{std::move(value), std::exchange(deepest_, outer_deepest) - --depth_}).first;
  }
  deepest_ = std::max(deepest_, depth_ + found->second.height);
  return found->second.value;
}

IValue Boxer::value_of_other(Object& object) {
  if (const auto* tensor = object.get_if<Unreadable>()) reject("it has a tensor that {}", tensor->problem);
  reject("it has an object that is no number, string, tensor, list, tuple or dict; read its tensors with io::load");
}

IValue Boxer::convert(Object& object) {
  if (object.get_if<None>() != nullptr) return {};
  if (const auto* truth = object.get_if<bool>()) return *truth;
  if (const auto* integer = object.get_if<int64_t>()) return *integer;
  if (const auto* real = object.get_if<double>()) return *real;
  if (const auto* text = object.get_if<Text>()) return text->bytes;
  if (const auto* tensor = object.get_if<StoredTensorPtr>()) return tensors_.read(**tensor);
  if (const auto* sequence = object.get_if<Sequence>()) {
    std::vector<IValue> items;
    for (Object* item : sequence->items) items.push_back(value_of(*item));
    return sequence->is_tuple ? IValue(ivalue::Tuple::create(std::move(items))) : IValue(std::move(items));
  }
  const auto* mapping = object.get_if<Mapping>();
  if (mapping == nullptr) return value_of_other(object);
  const GenericDict dict;
  for (size_t i = 0; i + 1 < mapping->items.size(); i += 2)
    dict.insert_or_assign(value_of(*mapping->items[i]), value_of(*mapping->items[i + 1]));
  return dict;
}

IValue read_torch_value(const SourcePtr& source, optional<Device> device) {
  require(format_of(*source) == Format::Zip,
          "the bytes are not the zip that torch.save writes; read them with InputArchive");
  const Zip zip = read_zip(source);
  const optional<std::string> folder = find_checkpoint(zip);
  require(folder.has_value(), "the zip has no data.pkl; read it with InputArchive");
  IValue value;
  with_torch_pickle(zip, *folder, "data",
                    [&](Object& root, Heap& heap) { value = Boxer(heap, device).value_of(root); });
  return value;
}

}  // namespace wick::io::pickle

wick::IValue wick::pickle_load(const std::vector<char>& bytes) {
  return in_name_of("pickle_load", [&] {
    return io::pickle::read_torch_value(io::BorrowedSource({bytes.data(), bytes.size()}).source(), kCPU);
  });
}
