#include "src/core/deferral.h"

#include "src/core/undeferred.h"

namespace wick {
namespace {

void prepare(const Storage& storage, Access access, std::string_view caller) {
  deferral::await(storage, access, {deferral::Cause::Kind::ReadsElements, caller});
  if (access == Access::Write) storage.impl().note_write();
}

}  // namespace

void deferral::run_undeferred(FunctionRef<void()> body) {
  flush({Cause::Kind::RunsAtOnce, "a function under compiler.disable"});
  const ModeScope undeferred(modes::kDefer, false);
  body();
}

void expose(const Storage& storage, Access access, std::string_view caller) {
  using Exposure = detail::StorageImpl::Exposure;
  prepare(storage, access, caller);
  const Exposure wanted = access == Access::Write ? Exposure::Write : Exposure::Read;
  std::atomic<Exposure>& exposure = storage.impl().exposure;
  for (Exposure known = exposure; known < wanted && !exposure.compare_exchange_weak(known, wanted);) {
  }
}

const void* elements_to_read(const Tensor& tensor, std::string_view caller) {
  prepare(tensor.storage(), Access::Read, caller);
  return tensor.impl().data();
}

void* elements_to_write(const Tensor& tensor, std::string_view caller) {
  prepare(tensor.storage(), Access::Write, caller);
  return tensor.impl().data();
}

}  // namespace wick
