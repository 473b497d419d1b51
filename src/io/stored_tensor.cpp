#include "src/io/stored_tensor.h"

#include <wick/ops/create.h>

#include "src/io/errors.h"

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
  Tensor elements = empty({count}, stored.type->dtype);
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

StoredTensor dense_tensor(ByteRangePtr range, uint64_t start, const ElementType& type, std::endian order,
                          IntArrayRef sizes) {
  const uint64_t size = byte_count(sizes, type.width);
  if (size > range->size - start) reject_as_truncated("its elements");
  const auto count = static_cast<int64_t>(size / type.width);
  return {std::move(range), start, &type, order, count, TensorSpec::dense(sizes, type.dtype)};
}

}  // namespace wick::io
