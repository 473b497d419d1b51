#include "src/core/lent_storage.h"

#include "src/core/deferral.h"

#include <algorithm>

namespace wick {
namespace {

/// Makes a new storage the owner of the memory, and that storage the backing of this one.
void disown_memory(detail::StorageImpl& storage) {
  using Owner = detail::StorageImpl::Owner;
  if (storage.owner == Owner::Backend || storage.owner == Owner::User) {
    Storage keeper(0, kCPU);
    detail::StorageImpl& kept = keeper.impl();
    kept.device = storage.device;
    kept.owner = storage.owner;
    kept.data = storage.data;
    kept.nbytes = storage.nbytes;
    kept.user_deleter = std::move(storage.user_deleter);
    kept.backing = std::move(storage.backing);
    storage.backing = std::move(keeper).release_impl();
  }
  storage.owner = Owner::User;
}

}  // namespace

void lend(const Storage& storage) {
  expose(storage, Access::Write, "numpy");
  if (!storage.impl().is_borrowed()) disown_memory(storage.impl());
}

void move_storage(const Storage& storage, void* data, std::function<void(void*)> deleter) {
  detail::StorageImpl& impl = storage.impl();
  auto new_deleter = std::make_unique<std::function<void(void*)>>(std::move(deleter));
  const bool was_exposed = impl.exposure != detail::StorageImpl::Exposure::None;
  expose(storage, Access::Write, "share_memory_");
  std::copy_n(static_cast<const char*>(impl.data), impl.nbytes, static_cast<char*>(data));
  disown_memory(impl);
  // Otherwise the old memory stays, since an array may still point to it.
  if (!was_exposed) impl.backing = {};
  impl.data = data;
  impl.user_deleter = std::move(new_deleter);
}

}  // namespace wick
