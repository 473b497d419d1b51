#pragma once

#include <wick/core/device.h>
#include <wick/core/ref.h>

#include <functional>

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
  /// Racing writers may count as one, which is enough: only a change matters.
  void bump(const char* writer) { set(value() + 1, writer); }

 private:
  std::atomic<uint32_t> value_{0};
  std::atomic<const char*> last_writer_{""};
};

struct WICK_API StorageImpl : RefCounted {
  /// Whose memory `data` is: this object's own allocation, the device's allocator's, the user's, or that of another
  /// storage which `user_deleter` keeps alive.
  enum class Owner : int8_t { Inline, Backend, User, Storage };

  static void destroy(StorageImpl* storage);

  /// Racing writers may count as one, as with a version.
  void note_write() { writes.store(writes.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

  Device device = kCPU;
  Owner owner = Owner::Inline;
  /// Unlike the version, this also counts writes through `data()`, and each pointer that is handed out.
  std::atomic<uint32_t> writes{0};
  void* data = nullptr;
  size_t nbytes = 0;
  VersionCounter version;
  std::function<void(void*)> user_deleter;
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

  void* data() const { return impl_->data; }
  size_t nbytes() const { return impl_->nbytes; }
  Device device() const { return impl_->device; }
  int64_t use_count() const { return impl_->use_count(); }
  bool is_alias_of(const Storage& other) const { return impl_.get() == other.impl_.get(); }

  /// Whether the memory is the user's.
  bool is_borrowed() const;

  /// Makes room for at least `nbytes`, keeping the contents. Every view follows.
  void reserve(size_t nbytes) const;

  detail::StorageImpl& impl() const { return *impl_; }

 private:
  detail::Ref<detail::StorageImpl> impl_;
};

}  // namespace wick
