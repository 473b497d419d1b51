#include "src/io/stored_tensor.h"

#include <wick/core/parallel.h>
#include <wick/ops/create.h>

#include "src/io/errors.h"

#include <algorithm>

namespace wick::io {
namespace {

/// Null unless the elements lie in a mapping just as they would in memory.
char* mapped_elements(const StoredTensor& stored) {
  const ByteRange& range = *stored.range;
  if (range.source->mapping() == nullptr || range.deflated_size || stored.count == 0) return nullptr;
  const uint64_t offset = range.offset + stored.start;
  const bool is_usable =
      !stored.type->is_converted && stored.order == std::endian::native && offset % stored.type->width == 0;
  return is_usable ? range.source->mapping() + offset : nullptr;
}

Tensor next_elements(ByteRangeReader& reader, const StoredTensor& stored, int64_t count) {
  Tensor elements = empty({count}, TensorOptions(stored.type->dtype).device(kCPU));
  reader.read(memory_of(elements).first(count * stored.type->width));
  decode_elements(elements, *stored.type, stored.order);
  return elements;
}

}  // namespace

uint64_t StoredTensor::memory_needed() const {
  return mapped_elements(*this) != nullptr ? 0 : count * elementSize(type->dtype);
}

Tensor StoredTensor::read_storage() const {
  if (char* const first = mapped_elements(*this)) {
    Tensor mapped = from_blob(first, {count}, [kept = range->source](void* /*data*/) {}, type->dtype);
    decode_elements(mapped, *type, order);
    return mapped;
  }
  require_memory(memory_needed());
  ByteRangeReader reader(*range);
  reader.skip(start);
  Tensor storage = next_elements(reader, *this, count);
  reader.finish();
  return storage;
}

Tensor StoredTensor::view_in(const Tensor& storage) const {
  return storage.as_strided(spec.sizes, spec.strides, spec.offset).detach();
}

void StoredTensor::stream_to(const Tensor& target) const {
  constexpr int64_t kPieceBytes = 2 << 20;
  const auto piece = static_cast<int64_t>(kPieceBytes / type->width);
  const Tensor elements = target.view(-1);
  ByteRangeReader reader(*range);
  reader.skip(start);
  for (int64_t first = 0; first < count; first += piece) {
    const int64_t length = std::min(piece, count - first);
    elements.narrow(0, first, length).copy_(next_elements(reader, *this, length));
  }
  reader.finish();
}

Storages read_storages(ArrayRef<const StoredTensor*> tensors) {
  Storages storages;
  std::vector<const StoredTensor*> wanted;
  uint64_t memory = 0;
  for (const StoredTensor* tensor : tensors) {
    if (!storages.emplace(tensor->storage_key(), Tensor()).second) continue;
    wanted.push_back(tensor);
    memory += tensor->memory_needed();
  }
  require_memory(memory);

  // The threads share a storage that is too large to balance, and take the others one by one.
  constexpr uint64_t kLeastForThreads = 1 << 20;
  const uint64_t largest = memory < kLeastForThreads ? 0 : memory / 4 / get_num_threads();
  const auto read = [&storages](const StoredTensor* tensor) {
    storages.at(tensor->storage_key()) = tensor->read_storage();
  };
  const auto small =
      std::ranges::stable_partition(wanted, [largest](auto* each) { return each->memory_needed() >= largest; });
  std::for_each(wanted.begin(), small.begin(), read);
  std::atomic<size_t> next = 0;
  parallel_for(0, std::min<int64_t>(get_num_threads(), std::ssize(small)), 1, [&](int64_t /*first*/, int64_t /*last*/) {
    for (size_t i = next++; i < small.size(); i = next++) read(small[i]);
  });
  return storages;
}

void require_inside(const TensorSpec& spec, int64_t available) {
  bool fits = spec.sizes.size() == spec.strides.size() && spec.offset >= 0;
  int64_t last = spec.offset;
  for (size_t dim = 0; fits && dim < spec.sizes.size(); ++dim) {
    int64_t reach = 0;
    fits = spec.strides[dim] >= 0 &&
           !__builtin_mul_overflow(std::max<int64_t>(spec.sizes[dim], 1) - 1, spec.strides[dim], &reach) &&
           !__builtin_add_overflow(last, reach, &last);
  }
  const bool is_empty = byte_count(spec.sizes, elementSize(spec.dtype)) == 0;
  require_well_formed(fits && (is_empty || last < available),
                      "a tensor of sizes {}, strides {} and offset {} does not fit its storage of {} elements",
                      spec.sizes, spec.strides, spec.offset, available);
}

StoredTensor dense_tensor(ByteRangePtr range, uint64_t start, const ElementType& type, std::endian order,
                          IntArrayRef sizes) {
  const uint64_t size = byte_count(sizes, type.width);
  if (size > range->size - start) reject_as_truncated("its elements");
  const auto count = static_cast<int64_t>(size / type.width);
  return {std::move(range), start, &type, order, count, TensorSpec::dense(sizes, type.dtype)};
}

}  // namespace wick::io
