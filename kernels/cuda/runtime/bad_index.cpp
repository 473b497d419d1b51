#include "kernels/cuda/runtime/bad_index.h"

#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/status.h"

#include <atomic>

namespace wick::gpu {
namespace {

using Reports = std::array<std::array<BadIndex, kStreamsPerDevice>, kMaxDevices>;

/// Null until a kernel needs it. With unified addressing, every GPU reaches it at the host's address.
constinit std::atomic<Reports*> all_reports{nullptr};

}  // namespace

BadIndex* bad_index_report() {
  static Reports* const reports = [] {
    void* memory = nullptr;
    require_success(cudaHostAlloc(&memory, sizeof(Reports), cudaHostAllocPortable | cudaHostAllocMapped),
                    "allocate pinned memory");
    return all_reports = new (memory) Reports{};
  }();
  const StreamId stream = current_stream();
  return &(*reports)[stream.device][stream.number];
}

void throw_bad_index(StreamId stream) {
  Reports* const reports = all_reports;
  if (reports == nullptr) return;
  BadIndex& report = (*reports)[stream.device][stream.number];
  const IndexUse use = std::atomic_ref(report.use).exchange(IndexUse::None);
  if (use == IndexUse::None) return;
  require(use != IndexUse::Position,
          "an earlier indexing operator on {} met index {}, which is out of range for size {}; keep indices within it",
          Device(kCUDA, stream.device), report.index, report.limit);
  reject(
      "an earlier nll_loss on {} met target {}, which is not among the {} classes; count from 0, or use ignore_index",
      Device(kCUDA, stream.device), report.index, report.limit);
}

}  // namespace wick::gpu
