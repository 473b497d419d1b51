#include "src/io/torch_file.h"

#include <wick/ops/create.h>

#include "src/io/elements.h"
#include "src/io/pickle/flatten.h"
#include "src/io/pickle/globals.h"
#include "src/io/pickle/machine.h"

#include <algorithm>
#include <map>

namespace wick::io {
namespace {

using namespace pickle;

constexpr std::string_view kPickleName = "data.pkl";

/// A storage that a pickle named. Its elements are filled in later.
struct NamedStorage {
  const StorageType* type;
  int64_t count;
  uint64_t size;
  Object* object;
  bool is_filled = false;

  /// Lets `copy` write the bytes, unless Wick lacks the dtype.
  void fill(std::endian order, FunctionRef<void(std::span<char>)> copy) {
    is_filled = true;
    const Tensor* tensor = object->get_if<Tensor>();
    if (tensor == nullptr) return;
    copy(memory_of(*tensor));
    settle(*tensor, order);
  }
};

/// The storages of a checkpoint, each made when it is first named. The device on which it was saved plays no part.
class Storages {
 public:
  /// All of them together can have no more bytes than are `available`.
  Storages(Heap& heap, uint64_t available) : heap_(heap), available_(available) {}

  /// `identity` is "storage", a class, a key, a device, a count, and in old files the place of a view.
  Object* resolve(const Objects& identity) {
    require_sound(nth(identity, 0).as<Text>().bytes == "storage", "its pickle refers to something that is no storage");
    const StorageType& type = storage_type(nth(identity, 1));
    const std::string_view key = nth(identity, 2).as<Text>().bytes;
    heap_.allow_copy(key.size());
    const int64_t count = nth(identity, 4).as<int64_t>();
    auto found = by_key_.find(key);
    if (found == by_key_.end()) found = by_key_.emplace(key, allocate(type, count)).first;
    // Empty storages all have one address, and so may share a key whatever their classes.
    if (count == 0) return allocate(type, 0).object;

    const NamedStorage& storage = found->second;
    require_sound(storage.type == &type && storage.count == count, "two storages have the same key");
    const auto* view = identity.size() > 5 ? identity[5]->get_if<Sequence>() : nullptr;
    return view == nullptr ? storage.object : part_of(*storage.object, view->items);
  }

  std::map<std::string_view, NamedStorage>& by_key() { return by_key_; }

 private:
  NamedStorage allocate(const StorageType& type, int64_t count) {
    const uint64_t size = byte_count(count, type.element_size);
    if (size > available_) reject_as_short("its tensors");
    available_ -= size;
    const bool is_known = type.dtype != ScalarType::Undefined;
    Entry entry = is_known ? Entry{empty({count}, type.dtype)} : with_unknown_dtype(type.name);
    return {&type, count, size, heap_.add(object_for(std::move(entry)))};
  }

  /// `view` is a key, an offset and a count.
  Object* part_of(Object& storage, const Objects& view) {
    const Tensor& whole = storage.as<Tensor>();
    const int64_t offset = nth(view, 1).as<int64_t>();
    const int64_t count = nth(view, 2).as<int64_t>();
    require_sound(offset >= 0 && count >= 0 && count <= whole.numel() - offset, "a storage's view lies outside it");
    return heap_.make(whole.narrow(0, offset, count).detach());
  }

  Heap& heap_;
  uint64_t available_;
  std::map<std::string_view, NamedStorage> by_key_;
};

Object& unpickle_with(Storages& storages, Cursor& cursor, Heap& heap) {
  return unpickle(cursor, heap, [&storages](const Objects& identity) { return storages.resolve(identity); });
}

/// The first pickle of the older format is this number alone.
void require_magic_number(std::string_view bytes) {
  constexpr std::string_view kMagicNumber = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  // Its instruction and its length follow the protocol, and from protocol 4 on a frame's length.
  constexpr size_t kLatestPlace = 13;
  if (bytes.substr(0, kLatestPlace + kMagicNumber.size()).find(kMagicNumber) != std::string_view::npos) return;
  if (bytes.size() < kLatestPlace + kMagicNumber.size() && !bytes.ends_with('.')) reject_as_short("its pickle");
  reject(
      "it is a pickle that torch.save did not write; export a state dict in Python with "
      "torch.save(model.state_dict(), path)");
}

}  // namespace

optional<std::string> find_checkpoint(const Zip& zip) {
  for (const auto& member : zip) {
    const std::string& name = member.key();
    const size_t folder_length = name.find('/') + 1;
    if (name.substr(folder_length) == kPickleName) return name.substr(0, folder_length);
  }
  return nullopt;
}

Contents read_torch_zip(const Zip& zip, const std::string& folder) {
  const ZipMember* order_member = zip.find(folder + "byteorder");
  const bool is_big_endian = order_member != nullptr && order_member->unpacked() == "big";
  uint64_t available = 0;
  for (const auto& member : zip) available += member->size;

  const std::string bytes = zip[folder + std::string(kPickleName)].unpacked();
  Cursor cursor(bytes, "its pickle");
  Heap heap(bytes.size());
  Storages storages(heap, available);
  Object& root = unpickle_with(storages, cursor, heap);
  for (auto& [key, storage] : storages.by_key()) {
    const ZipMember* member = zip.find(fmt::format("{}data/{}", folder, key));
    if (member == nullptr) reject_as_damaged("the storage {} is missing", excerpt(key));
    storage.fill(is_big_endian ? std::endian::big : std::endian::little,
                 [member](std::span<char> memory) { member->unpack_to(memory); });
  }
  return flatten(root);
}

Contents read_torch_stream(std::string_view bytes) {
  require_magic_number(bytes);
  Cursor cursor(bytes, "its pickle");
  Heap heap(bytes.size());
  Storages storages(heap, bytes.size());
  // The magic number, a version, and facts about the machine, whose byte order the elements do not follow.
  for (int skipped = 0; skipped < 3; ++skipped) unpickle_with(storages, cursor, heap);
  Object& root = unpickle_with(storages, cursor, heap);
  const Objects& keys = unpickle_with(storages, cursor, heap).as<Sequence>().items;

  Cursor elements(cursor.rest(), "its tensors");
  for (Object* key : keys) {
    const auto found = storages.by_key().find(key->as<Text>().bytes);
    require_sound(found != storages.by_key().end() && !found->second.is_filled, "it lists a storage that it lacks");
    NamedStorage& storage = found->second;
    require_sound(elements.number<int64_t>() == storage.count, "a storage's size differs from its pickle's word");
    const std::string_view saved = elements.take(storage.size);
    storage.fill(std::endian::little, [saved](std::span<char> memory) { std::ranges::copy(saved, memory.begin()); });
  }
  for (const auto& [key, storage] : storages.by_key()) {
    if (!storage.is_filled) reject_as_damaged("the storage {} is missing", excerpt(key));
  }
  return flatten(root);
}

}  // namespace wick::io
