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

  int64_t use_count() const { return count_.load(std::memory_order_acquire) & ~kWeak; }

  /// Turns the caller's reference into a weak one, which is not counted. There can be one at most. It returns false,
  /// and changes nothing, if there is no other owner.
  bool weaken() {
    int32_t count = count_.load(std::memory_order_acquire);
    while (count > 1 && !count_.compare_exchange_weak(count, count - 1 + kWeak, std::memory_order_acq_rel)) {
    }
    return count > 1;
  }
  /// Counts that reference again, and returns whether another owner was left.
  bool strengthen() { return count_.fetch_add(1 - kWeak, std::memory_order_acq_rel) != kWeak; }

 protected:
  RefCounted() = default;
  ~RefCounted() = default;

  /// Gives up a reference, and returns whether it was the last that is counted.
  bool drop_reference() {
    // With a single owner no other thread can change the count, so the atomic decrement is skipped.
    return count_.load(std::memory_order_acquire) == 1 ||
           (count_.fetch_sub(1, std::memory_order_acq_rel) & ~kWeak) == 1;
  }

 private:
  template <class T>
  friend class Ref;

  static constexpr int32_t kWeak = 1 << 30;

  std::atomic<int32_t> count_{1};
};

/// A shared pointer whose count lives in the object. `T::release` gives up a reference.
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
    if (object_ != nullptr) T::release(object_);
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

}  // namespace wick::detail
