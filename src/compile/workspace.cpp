#include "src/compile/workspace.h"

#include "src/compile/locks.h"
#include "src/cuda/accelerator.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace wick::compiler {

struct Workspace::Shared {
  /// The size that each frame needs. It is used under `lock_bookkeeping`.
  std::vector<size_t> needs;
  std::atomic<size_t> greatest_need = 0;
  std::atomic<bool> is_leased = false;
  Storage memory;
};

Workspace::Workspace(Device device, size_t nbytes) : device_(device), nbytes_(nbytes) {
  const detail::StreamId stream = detail::cuda_backend().current_stream(device.index());
  const auto lock = lock_bookkeeping();
  static auto* const by_stream = new std::vector<std::pair<detail::StreamId, std::weak_ptr<Shared>>>;
  auto entry = std::ranges::find_if(*by_stream, [stream](const auto& each) { return each.first == stream; });
  if (entry == by_stream->end()) entry = by_stream->insert(entry, {stream, {}});
  shared_ = entry->second.lock();
  if (!shared_) entry->second = shared_ = std::make_shared<Shared>();
  shared_->needs.push_back(nbytes);
  shared_->greatest_need = std::ranges::max(shared_->needs);
}

Workspace::~Workspace() { leave(); }

void Workspace::leave() {
  const auto lock = lock_bookkeeping();
  std::vector<size_t>& needs = shared_->needs;
  needs.erase(std::ranges::find(needs, nbytes_));
  shared_->greatest_need = needs.empty() ? 0 : std::ranges::max(needs);
}

Workspace::Lease::Lease(Workspace& workspace) : workspace_(workspace) {
  if (!workspace.shared_->is_leased.exchange(true)) return;
  // Another call is queueing its kernels on this stream. That is likely to recur, so the frame gets its own memory.
  auto own = std::make_shared<Shared>();
  own->needs = {workspace.nbytes_};
  own->greatest_need = workspace.nbytes_;
  own->is_leased = true;
  workspace.leave();
  workspace.shared_ = std::move(own);
}

Workspace::Lease::~Lease() { workspace_.shared_->is_leased = false; }

char* Workspace::Lease::memory() const {
  Shared& shared = *workspace_.shared_;
  if (const size_t nbytes = shared.greatest_need; !shared.memory || shared.memory.nbytes() != nbytes) {
    shared.memory = {};
    shared.memory = Storage(nbytes, workspace_.device_);
  }
  return static_cast<char*>(shared.memory.impl().data);
}

}  // namespace wick::compiler
