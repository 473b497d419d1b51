#include <wick/core/storage.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/core/device_hooks.h"
#include "src/core/host_allocator.h"
#include "src/core/new_tensor.h"
#include "src/core/small_blocks.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace wick {
namespace {

using detail::StorageImpl;
using Owner = StorageImpl::Owner;

constexpr size_t kCacheLine = 64;

constexpr size_t kPlainAlignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
constexpr size_t kHeader = (sizeof(StorageImpl) + kPlainAlignment - 1) / kPlainAlignment * kPlainAlignment;
/// The most data that fits a small block behind the header, once it is aligned.
constexpr size_t kTiny = kSmallBlock - kHeader - (kCacheLine - kPlainAlignment);

/// Small host data follows its header in one allocation, aligned to a cache line.
StorageImpl* new_storage(Device device, size_t inline_bytes) {
  auto* bytes = static_cast<char*>(inline_bytes <= kTiny ? allocate_small_block()
                                                         : allocate_on_heap(kSmallBlock - kTiny + inline_bytes));
  auto* storage = new (bytes) StorageImpl;
  storage->device = device;
  storage->data = bytes + kHeader + (-reinterpret_cast<uintptr_t>(bytes + kHeader) & (kCacheLine - 1));
  storage->nbytes = inline_bytes;
  if (is_active(modes::kCompiledCall))
    storage->lifetime.store(StorageImpl::Lifetime::OneCall, std::memory_order_relaxed);
  return storage;
}

void release_data(StorageImpl& storage) {
  if (storage.owner == Owner::Backend && storage.device.is_cpu()) {
    release_host_block(storage.data, storage.nbytes);
  } else if (storage.owner == Owner::Backend) {
    release_on_device(storage.data, storage.nbytes, storage.device);
  } else if (storage.user_deleter) {
    (*storage.user_deleter)(storage.data);
  }
}

}  // namespace

[[gnu::noinline]] void StorageImpl::release(StorageImpl* storage) noexcept {
  if (!storage->drop_reference()) return;
  release_data(*storage);
  const bool is_small = storage->owner != Owner::Inline || storage->nbytes <= kTiny;
  storage->~StorageImpl();
  if (is_small) return release_small_block(storage);
  ::operator delete(storage);
}

uint64_t StorageImpl::stamp() {
  static constinit std::atomic<uint64_t> stamps_given = 0;
  uint64_t known = current_stamp.load(std::memory_order_relaxed);
  if (known != 0) return known;
  const uint64_t fresh = ++stamps_given;
  return current_stamp.compare_exchange_strong(known, fresh, std::memory_order_relaxed) ? fresh : known;
}

Storage::Storage(size_t nbytes, Device device) {
  if (device.is_cpu() && nbytes < kSmallestCachedBlock) {
    impl_ = detail::Ref(new_storage(kCPU, nbytes));
    return;
  }
  impl_ = detail::Ref(new_storage(resolve_device(device), 0));
  impl_->data = nullptr;
  if (nbytes == 0) return;
  impl_->data = device.is_cpu() ? allocate_host_block(nbytes) : allocate_on_device(nbytes, impl_->device);
  impl_->nbytes = nbytes;
  impl_->owner = Owner::Backend;
}

Storage::Storage(void* data, size_t nbytes, Device device, std::function<void(void*)> deleter)
    : impl_(new_storage(resolve_device(device), 0)) {
  impl_->owner = Owner::User;
  impl_->data = data;
  impl_->nbytes = nbytes;
  impl_->exposure = StorageImpl::Exposure::Write;
  if (deleter) impl_->user_deleter = std::make_unique<std::function<void(void*)>>(std::move(deleter));
}

Storage unallocated_storage(size_t nbytes, Device device) {
  Storage storage(detail::Ref(new_storage(device, 0)));
  storage.impl().owner = Owner::Storage;
  storage.impl().data = nullptr;
  storage.impl().nbytes = nbytes;
  return storage;
}

void adopt_memory(const Storage& storage, Storage memory) {
  StorageImpl& impl = storage.impl();
  release_data(impl);
  // The data may be inline in the other storage, so this one keeps that storage alive instead of taking its pointer.
  impl.owner = Owner::Storage;
  impl.data = memory.impl().data;
  impl.backing = std::move(memory).release_impl();
}

void* Storage::data() const {
  if (!is_active(modes::kInKernel)) expose(*this, Access::Write, "Storage::data");
  return impl_->data;
}

int64_t Storage::use_count() const {
  // A trace with a deferred write holds a reference to the storage, which the program should not see in the count.
  const int64_t holders = impl_->use_count();
  return holders - (impl_->deferred.load(std::memory_order_acquire) / StorageImpl::kDeferredWrite);
}

void Storage::reserve(size_t nbytes) const {
  if (nbytes <= impl_->nbytes) return;
  require(!impl_->is_borrowed(),
          "the {} bytes are pinned, shared or from from_blob, and cannot grow to {}; clone the tensor first",
          impl_->nbytes, nbytes);
  deferral::await(*this, Access::Write, {deferral::Cause::Kind::RunsAtOnce, "resize_"});
  Storage larger(nbytes, device());
  if (impl_->nbytes > 0 && device().is_cpu()) {
    std::memcpy(larger.impl_->data, impl_->data, impl_->nbytes);
  } else if (impl_->nbytes > 0) {
    copy_on_device(larger.impl_->data, impl_->data, impl_->nbytes, device());
  }
  adopt_memory(*this, std::move(larger));
  impl_->nbytes = nbytes;
}

}  // namespace wick
