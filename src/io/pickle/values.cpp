// Turns a pickle's objects into boxed values.

#include <wick/pickle.h>

#include "src/io/errors.h"
#include "src/io/formats.h"
#include "src/io/limits.h"
#include "src/io/torch_file.h"

#include <map>

namespace wick::io::pickle {
namespace {

class Boxer {
 public:
  /// An object that is named many times is converted once. A cycle ends at the limit on nesting.
  IValue value_of(Object& object, uint64_t depth) {
    require_within("levels of nesting", depth, kMaxNesting);
    if (const auto found = done_.find(&object); found != done_.end()) return found->second;
    return done_[&object] = convert(object, depth);
  }

 private:
  IValue convert(Object& object, uint64_t depth) {
    if (object.get_if<None>() != nullptr) return {};
    if (const auto* truth = object.get_if<bool>()) return *truth;
    if (const auto* integer = object.get_if<int64_t>()) return *integer;
    if (const auto* real = object.get_if<double>()) return *real;
    if (const auto* text = object.get_if<Text>()) return text->bytes;
    if (const auto* tensor = object.get_if<StoredTensorPtr>()) return tensor_of(**tensor);
    if (const auto* sequence = object.get_if<Sequence>()) {
      std::vector<IValue> items;
      for (Object* item : sequence->items) items.push_back(value_of(*item, depth + 1));
      return sequence->is_tuple ? IValue(ivalue::Tuple::create(std::move(items))) : IValue(std::move(items));
    }
    const auto* mapping = object.get_if<Mapping>();
    require(mapping != nullptr,
            "it has an object that is no number, string, tensor, list, tuple or dict; read its tensors with io::load");
    const GenericDict dict;
    for (size_t i = 0; i + 1 < mapping->items.size(); i += 2)
      dict.insert_or_assign(value_of(*mapping->items[i], depth + 1), value_of(*mapping->items[i + 1], depth + 1));
    return dict;
  }

  Tensor tensor_of(const StoredTensor& stored) {
    Tensor& storage = storages_[stored.storage_key()];
    if (!storage.defined()) {
      require_memory(stored.memory_needed());
      storage = stored.read_storage();
    }
    return stored.view_in(storage).requires_grad_(stored.requires_grad);
  }

  std::map<const Object*, IValue> done_;
  std::map<StoredTensor::StorageKey, Tensor> storages_;
};

}  // namespace
}  // namespace wick::io::pickle

wick::IValue wick::pickle_load(const std::vector<char>& bytes) {
  return in_name_of("pickle_load", [&] {
    const io::BorrowedSource borrowed(std::string_view(bytes.data(), bytes.size()));
    require(io::format_of(*borrowed.source()) == io::Format::Zip,
            "the bytes are not the zip that torch.save writes; read them with InputArchive");
    const io::Zip zip = io::read_zip(borrowed.source());
    const optional<std::string> folder = io::find_checkpoint(zip);
    require(folder.has_value(), "the zip has no data.pkl; read it with InputArchive");
    IValue value;
    io::with_torch_pickle(zip, *folder,
                          [&value](io::pickle::Object& root) { value = io::pickle::Boxer().value_of(root, 0); });
    return value;
  });
}
