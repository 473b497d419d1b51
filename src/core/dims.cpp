#include <wick/core/dims.h>

#include "src/core/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace wick {

void Dims::insert(size_t position, int64_t value) {
  push_back(value);
  std::rotate(begin() + position, end() - 1, end());
}

void Dims::erase(size_t position) {
  std::copy(begin() + position + 1, end(), begin() + position);
  --size_;
}

void Dims::copy_many(const Dims& other) {
  size_ = 0;
  append(other);
}

void Dims::take_buffer(Dims& other) noexcept {
  if (is_on_heap()) delete[] data_;
  data_ = std::exchange(other.data_, other.inline_.data());
  size_ = std::exchange(other.size_, 0);
  capacity_ = std::exchange(other.capacity_, kInline);
}

void Dims::grow(size_t capacity) {
  // Doubling must leave the capacity within 32 bits.
  constexpr size_t kMost = size_t{1} << 30;
  require(capacity <= kMost, "a list of {} sizes is too long; use at most {}", capacity, kMost);
  capacity = std::max<size_t>(capacity, size_t{2} * capacity_);
  auto* larger = new int64_t[capacity]();
  std::copy(begin(), end(), larger);
  if (is_on_heap()) delete[] data_;
  data_ = larger;
  capacity_ = static_cast<uint32_t>(capacity);
}

std::string describe(IntArrayRef sizes) { return fmt::format("[{}]", fmt::join(sizes, ", ")); }

void detail::throw_bad_position(size_t position, size_t size) {
  fail("ArrayRef", "position {} is beyond its {} elements; check size() first", static_cast<int64_t>(position), size);
}

}  // namespace wick
