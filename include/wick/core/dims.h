#pragma once

#include <wick/core/array_ref.h>

#include <cstring>

namespace wick {

/// A vector of sizes, strides or dimensions that needs no allocation at the usual ranks.
class WICK_API Dims {
 public:
  using value_type = int64_t;

  Dims() = default;
  Dims(IntArrayRef values) { append(values); }
  Dims(std::initializer_list<int64_t> values) { append(values); }
  Dims(size_t count, int64_t value) {
    reserve(count);
    while (size_ < count) data_[size_++] = value;
  }
  Dims(const Dims& other) : inline_(other.inline_), size_(other.size_) {
    if (other.is_on_heap()) copy_many(other);
  }
  Dims(Dims&& other) noexcept : inline_(other.inline_), size_(other.size_) {
    if (other.is_on_heap()) take_buffer(other);
  }
  Dims& operator=(const Dims& other) {
    if (this == &other) return *this;
    if (other.size_ <= kInline) {
      copy_few(other);
    } else {
      copy_many(other);
    }
    return *this;
  }
  Dims& operator=(Dims&& other) noexcept {
    if (this == &other) return *this;
    if (other.is_on_heap()) {
      take_buffer(other);
    } else {
      copy_few(other);
    }
    return *this;
  }
  ~Dims() {
    if (is_on_heap()) delete[] data_;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* data() { return data_; }
  const int64_t* data() const { return data_; }
  int64_t* begin() { return data_; }
  const int64_t* begin() const { return data_; }
  int64_t* end() { return data_ + size_; }
  const int64_t* end() const { return data_ + size_; }
  int64_t& operator[](size_t position) { return data_[position]; }
  int64_t operator[](size_t position) const { return data_[position]; }
  int64_t& back() { return data_[size_ - 1]; }
  int64_t back() const { return data_[size_ - 1]; }

  void push_back(int64_t value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }
  /// `values` must not lie in this vector.
  void append(IntArrayRef values) {
    reserve(size_ + values.size());
    for (const int64_t value : values) data_[size_++] = value;
  }
  void insert(size_t position, int64_t value);
  void erase(size_t position);

  friend bool operator==(const Dims& a, const Dims& b) { return IntArrayRef(a).equals(b); }
  friend bool operator==(const Dims& a, IntArrayRef b) { return b.equals(a); }

 private:
  static constexpr size_t kInline = 6;

  bool is_on_heap() const { return data_ != inline_.data(); }
  /// Every buffer holds at least kInline elements, and a copy of fixed size compiles to a few moves.
  void copy_few(const Dims& other) {
    std::memcpy(data_, other.data_, sizeof(inline_));
    size_ = other.size_;
  }
  /// Not inline, so that the copy constructor is small enough to be.
  [[gnu::noinline]] void copy_many(const Dims& other);
  /// Leaves `other`, which is on the heap, empty.
  void take_buffer(Dims& other) noexcept;
  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  void grow(size_t capacity);

  std::array<int64_t, kInline> inline_{};
  int64_t* data_ = inline_.data();
  uint32_t size_ = 0;
  uint32_t capacity_ = kInline;
};

}  // namespace wick
