#include "kernels/cuda/runtime/transfer.h"

#include "kernels/cuda/runtime/block_pool.h"
#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/recording.h"
#include "kernels/cuda/runtime/status.h"

#include <cstring>

namespace wick::gpu {
namespace {

/// The current stream of `device`, which is about to use the memory at `address` there.
StreamId stream_using(const void* address, Device device) {
  const StreamId stream = current_stream(device.index());
  if (side_streams_exist()) device_pool(device.index()).note_use(address, stream);
  return stream;
}

void queue_copy(void* to, const void* from, size_t nbytes, cudaMemcpyKind kind, StreamId stream) {
  const DeviceScope scope(stream.device);
  require_success(cudaMemcpyAsync(to, from, nbytes, kind, handle_of(stream)), "copy memory");
}

void copy_with_host(void* to, const void* from, size_t nbytes, cudaMemcpyKind kind, StreamId stream,
                    bool non_blocking) {
  note_host_involvement();
  queue_copy(to, from, nbytes, kind, stream);
  const void* host = kind == cudaMemcpyHostToDevice ? from : to;
  // Nothing would keep pageable memory alive until the copy has run.
  if (!non_blocking || !pinned_pool().contains(host)) return synchronize(stream);
  pinned_pool().note_use(host, stream);
}

void upload(void* to, const void* from, size_t nbytes, StreamId stream, bool non_blocking) {
  // Pageable data up to this size passes through a pinned block, which spares the host the wait.
  constexpr size_t kMostStaged = size_t{16} << 20;
  if (!non_blocking || nbytes > kMostStaged || pinned_pool().contains(from)) {
    return copy_with_host(to, from, nbytes, cudaMemcpyHostToDevice, stream, non_blocking);
  }
  const DeviceScope scope(stream.device);
  const auto release = [](void* block) { pinned_pool().release(block); };
  const std::unique_ptr<void, decltype(release)> staged(pinned_pool().allocate(nbytes), release);
  upload(to, std::memcpy(staged.get(), from, nbytes), nbytes, stream, non_blocking);
}

/// The source's stream waits for the target's stream and makes the copy. The target's stream then waits for the copy.
void copy_between(void* to, StreamId target, const void* from, StreamId source, size_t nbytes) {
  Event(target).block(source);
  const DeviceScope scope(source.device);
  enable_peer_access(target.device);
  device_pool(target.device).open_to(source.device);
  require_success(cudaMemcpyPeerAsync(to, target.device, from, source.device, nbytes, handle_of(source)),
                  "copy between GPUs");
  Event(source).block(target);
}

}  // namespace

void transfer(void* to, Device to_device, const void* from, Device from_device, size_t nbytes, bool non_blocking) {
  if (from_device.is_cpu()) return upload(to, from, nbytes, stream_using(to, to_device), non_blocking);
  const StreamId source = stream_using(from, from_device);
  if (to_device.is_cpu()) return copy_with_host(to, from, nbytes, cudaMemcpyDeviceToHost, source, non_blocking);
  const StreamId target = stream_using(to, to_device);
  if (target == source) return queue_copy(to, from, nbytes, cudaMemcpyDeviceToDevice, source);
  copy_between(to, target, from, source, nbytes);
}

}  // namespace wick::gpu
