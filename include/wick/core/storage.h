#pragma once

#include <wick/core/device.h>
#include <wick/core/ref.h>

#include <functional>
#include <memory>

namespace wick {
namespace detail {

/// Counts the in-place writes to some data, so that autograd can tell whether what it saved is still there.
class VersionCounter {
 public:
  uint32_t value() const { return value_.load(std::memory_order_relaxed); }
  /// The name of the operator that wrote last.
  const char* last_writer() const { return last_writer_.load(std::memory_order_relaxed); }

  void set(uint32_t value, const char* writer) {
    value_.store(value, std::memory_order_relaxed);
    last_writer_.store(writer, std::memory_order_relaxed);
  }
  /// Concurrent writes may be counted as one. That is enough, since autograd only asks whether the value has changed.
  void bump(const char* writer) { set(value() + 1, writer); }

 private:
  std::atomic<uint32_t> value_{0};
  std::atomic<const char*> last_writer_{""};
};

struct WICK_API StorageImpl : RefCounted {
  /// Who owns `data`: this object, which has it inline, or the device's allocator, or the user, or another storage.
  enum class Owner : int8_t { Inline, Backend, User, Storage };
  /// What the program can do to the bytes without Wick noticing, through a pointer from `data_ptr` or to `from_blob`.
  enum class Exposure : int8_t { None, Read, Write };
  /// Whether `compile` expects to see the same memory in the next call. It is a guess, and affects only speed.
  enum class Lifetime : int8_t { Unknown, OneCall, Lasting };

  /// A trace adds `kDeferredUse` to `deferred` if it uses the storage, and also `kDeferredWrite` if it writes to it.
  static constexpr uint32_t kDeferredUse = 1;
  static constexpr uint32_t kDeferredWrite = 1 << 16;

  static void release(StorageImpl* storage) noexcept;

  /// Whether the memory belongs to the user, as after `from_blob`.
  bool is_borrowed() const { return owner == Owner::User; }

  /// A number that identifies the current contents, for use as a cache key. No other storage has the same number, and
  /// it changes after any write that Wick sees.
  uint64_t stamp();
  void note_write() { current_stamp.store(0, std::memory_order_relaxed); }

  Device device = kCPU;
  Owner owner = Owner::Inline;
  std::atomic<Exposure> exposure{Exposure::None};
  std::atomic<Lifetime> lifetime{Lifetime::Unknown};
  /// Whether an operator made it under `InferenceMode`.
  bool is_inference = false;
  /// Counts the traces whose deferred kernels will use this storage: see Note [Deferred kernels].
  std::atomic<uint32_t> deferred{0};
  /// If the storage is the result of a deferred kernel, its index in the trace.
  uint32_t trace_position = 0;
  /// A write resets this to 0, and the next call of `stamp` picks a new number.
  std::atomic<uint64_t> current_stamp{0};
  /// For the result of a deferred kernel, this is null until that kernel has run.
  void* data = nullptr;
  size_t nbytes = 0;
  VersionCounter version;
  /// The storage that owns the memory, if `owner` is `Owner::Storage`.
  Ref<StorageImpl> backing;
  std::unique_ptr<std::function<void(void*)>> user_deleter;
};

}  // namespace detail

/// A block of bytes on one device, shared by every tensor that views it.
class WICK_API Storage {
 public:
  Storage() = default;
  /// Allocates `nbytes` uninitialised bytes.
  Storage(size_t nbytes, Device device);
  /// Wraps memory that is not Wick's. `deleter`, if any, runs when the last user is gone.
  Storage(void* data, size_t nbytes, Device device, std::function<void(void*)> deleter);
  explicit Storage(detail::Ref<detail::StorageImpl> impl) : impl_(std::move(impl)) {}

  void* data() const;
  explicit operator bool() const { return static_cast<bool>(impl_); }
  size_t nbytes() const { return impl_->nbytes; }
  Device device() const { return impl_->device; }
  int64_t use_count() const;
  bool is_alias_of(const Storage& other) const { return impl_.get() == other.impl_.get(); }

  /// Grows the storage to at least `nbytes`, keeping the contents. All tensors on it see the new memory.
  void reserve(size_t nbytes) const;

  /// For the library's own use.
  detail::StorageImpl& impl() const { return *impl_; }
  detail::Ref<detail::StorageImpl> release_impl() && { return std::move(impl_); }

 private:
  detail::Ref<detail::StorageImpl> impl_;
};

}  // namespace wick
