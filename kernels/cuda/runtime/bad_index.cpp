#include "kernels/cuda/runtime/bad_index.h"

#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/status.h"
#include "src/cuda/late_error.h"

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
  const std::string device = Device(kCUDA, stream.device).str();
  if (use == IndexUse::Position) {
    throw detail::LateError(fmt::format(
        "an earlier indexing operator on {} met index {}, which is out of range for size {}; keep indices within it",
        device, report.index, report.limit));
  }
  throw detail::LateError(fmt::format(
      "an earlier nll_loss on {} met target {}, which is not among the {} classes; count from 0, or use ignore_index",
      device, report.index, report.limit));
}

}  // namespace wick::gpu
