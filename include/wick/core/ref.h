#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace wick::detail {

/// The base of an object that `Ref` counts. A new object has one owner.
class RefCounted {
 public:
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  int64_t use_count() const { return count_.load(std::memory_order_acquire); }

 protected:
  RefCounted() = default;
  ~RefCounted() = default;

 private:
  template <class T>
  friend class Ref;

  std::atomic<int32_t> count_{1};
};

/// A shared pointer whose count lives in the object. The last owner calls `T::destroy`.
template <class T>
class Ref {
 public:
  constexpr Ref() = default;
  /// Adopts a new object.
  explicit Ref(T* fresh) : object_(fresh) {}
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) object_->count_.fetch_add(1, std::memory_order_relaxed);
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ == nullptr) return;
    // With a single owner no other thread can change the count, so the atomic decrement is skipped.
    if (object_->use_count() == 1 || object_->count_.fetch_sub(1, std::memory_order_acq_rel) == 1) T::destroy(object_);
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

}  // namespace wick::detail
