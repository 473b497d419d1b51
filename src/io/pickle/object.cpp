#include "src/io/pickle/object.h"

#include "src/io/limits.h"

namespace wick::io::pickle {

Object& nth(const Objects& objects, size_t position) {
  require_well_formed(position < objects.size(), "its pickle gives {} arguments where more are needed", objects.size());
  return *objects[position];
}

Dims dims_in(Object& tuple) {
  const Objects& items = tuple.as<Sequence>().items;
  require_within("number of dimensions", items.size(), kMaxDimensions);
  Dims dims;
  for (Object* item : items) dims.push_back(item->as<int64_t>());
  return dims;
}

// Nothing that Python writes comes near a factor of 16. Each byte of an array is copied twice, and an item that takes
// two bytes in the pickle is copied once, as a pointer of eight.
Heap::Heap(size_t pickle_size) : most_copied_(16 * pickle_size) {}

Object* Heap::add(Object object) {
  require_within("number of pickled objects", objects_.size() + 1, kMaxPickledObjects);
  // One tensor may take three objects: its storage, itself, and a parameter.
  if (object.get_if<StoredTensorPtr>() != nullptr || object.get_if<Unreadable>() != nullptr) {
    require_within("number of tensors", ++tensors_ / 3, kMaxEntries);
  }
  return &objects_.emplace_back(std::move(object));
}

Object* Heap::make_tensor(StoredTensor tensor) { return make(std::make_shared<const StoredTensor>(std::move(tensor))); }

Object* Heap::make_instance(const Global& type, const Objects& arguments) {
  allow_copy(arguments.size() * sizeof(void*));
  return make(&instances_.emplace_back(Instance{type, arguments}));
}

std::vector<const StoredTensor*> Heap::tensors() {
  std::vector<const StoredTensor*> all;
  for (Object& object : objects_) {
    if (const auto* tensor = object.get_if<StoredTensorPtr>()) all.push_back(tensor->get());
  }
  return all;
}

std::string_view Heap::keep(std::string text) { return texts_.emplace_back(std::move(text)); }

void Heap::allow_copy(size_t bytes) { require_within("pickle's unpacked size", copied_ += bytes, most_copied_); }

}  // namespace wick::io::pickle
