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
  /// Racing writers may count as one, which is enough: only a change matters.
  void bump(const char* writer) { set(value() + 1, writer); }

 private:
  std::atomic<uint32_t> value_{0};
  std::atomic<const char*> last_writer_{""};
};

struct WICK_API StorageImpl : RefCounted {
  /// Whose memory `data` is: this object's own allocation, the device's allocator's, the user's, or another storage's.
  enum class Owner : int8_t { Inline, Backend, User, Storage };
  /// What the program can do to the bytes unseen, through a pointer that it has been given or has lent.
  enum class Exposure : int8_t { None, Read, Write };
  /// Whether `compile` expects to meet the same memory in the next call. It is a guess that bears on speed alone.
  enum class Lifetime : int8_t { Unknown, OneCall, Lasting };

  /// What a trace adds to `deferred` if it uses the storage, and in addition if it writes to it.
  static constexpr uint32_t kDeferredUse = 1;
  static constexpr uint32_t kDeferredWrite = 1 << 16;

  static void destroy(StorageImpl* storage);

  /// A number that stands for these bytes as they are now. No other storage has it, and any write that Wick sees ends
  /// it.
  uint64_t stamp();
  void note_write() { current_stamp.store(0, std::memory_order_relaxed); }

  Device device = kCPU;
  Owner owner = Owner::Inline;
  std::atomic<Exposure> exposure{Exposure::None};
  std::atomic<Lifetime> lifetime{Lifetime::Unknown};
  /// The uses by kernels that compiled calls have yet to run.
  std::atomic<uint32_t> deferred{0};
  /// For the result of such a kernel, its place in the trace.
  uint32_t trace_position = 0;
  /// It is 0 until `stamp` is next asked for.
  std::atomic<uint64_t> current_stamp{0};
  /// It is null until a deferred kernel has run.
  void* data = nullptr;
  size_t nbytes = 0;
  VersionCounter version;
  /// Keeps the other storage alive, if one owns the memory.
  Ref<StorageImpl> lender;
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
  /// A storage that has no memory until it is given some by `adopt`.
  static Storage unallocated(size_t nbytes, Device device);

  void* data() const;
  explicit operator bool() const { return static_cast<bool>(impl_); }
  size_t nbytes() const { return impl_->nbytes; }
  Device device() const { return impl_->device; }
  int64_t use_count() const;
  bool is_alias_of(const Storage& other) const { return impl_.get() == other.impl_.get(); }

  /// Whether the memory is the user's.
  bool is_borrowed() const;

  /// Makes room for at least `nbytes`, keeping the contents. Every view follows.
  void reserve(size_t nbytes) const;

  /// For the library's own use: from now on the bytes are those of `memory`.
  void adopt(Storage memory) const;
  detail::StorageImpl& impl() const { return *impl_; }

 private:
  detail::Ref<detail::StorageImpl> impl_;
};

}  // namespace wick
