#include "kernels/cuda/runtime/recording.h"

#include "kernels/cuda/runtime/block_pool.h"
#include "kernels/cuda/runtime/capture_lock.h"
#include "kernels/cuda/runtime/keep_alive.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "kernels/cuda/runtime/status.h"

#include <memory>
#include <set>

namespace wick::gpu {
namespace {

/// The default stream cannot capture.
struct CapturingStream {
  CapturingStream() { require_success(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "create a stream"); }

  cudaStream_t handle = nullptr;
};

struct Recording {
  Recording(StreamId recorded, cudaStream_t capturing) : stream(recorded), handle(capturing), memory(recorded) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() {
    if (graph != nullptr) static_cast<void>(cudaGraphExecDestroy(graph));
  }

  void launch() const {
    const DeviceScope scope(stream.device);
    // It shares its memory with the other graphs of its stream, and so `compile` makes a plan for each stream.
    require(current_stream(stream.device) == stream, "a CUDA graph of stream {} cannot be launched on another",
            stream.number);
    memory.note_launch();
    require_success(cudaGraphLaunch(graph, handle_of(stream)), "launch a graph");
  }

  StreamId stream;
  cudaStream_t handle;
  GraphMemory memory;
  std::set<std::shared_ptr<const void>> objects;
  cudaGraphExec_t graph = nullptr;
};

constinit thread_local Recording* recording = nullptr;
constinit thread_local uint64_t host_involvements = 0;

/// Says whether it gave the recording its graph.
bool capture(Recording& into, FunctionRef<void()> work) {
  const CaptureLock turn(into.stream.device);
  // In the relaxed mode the allocator may still ask the driver for memory.
  if (cudaStreamBeginCapture(into.handle, cudaStreamCaptureModeRelaxed) != cudaSuccess) return false;
  bool is_whole = true;
  recording = &into;
  try {
    work();
  } catch (const std::exception&) {
    // Nothing has run yet. If the error comes from the work itself, it is thrown again when the work is launched
    // normally.
    is_whole = false;
  }
  recording = nullptr;
  cudaGraph_t graph = nullptr;
  if (cudaStreamEndCapture(into.handle, &graph) != cudaSuccess) return false;
  is_whole = is_whole && cudaGraphInstantiate(&into.graph, graph, 0) == cudaSuccess;
  static_cast<void>(cudaGraphDestroy(graph));
  return is_whole;
}

}  // namespace

bool needs_host(FunctionRef<void()> work) {
  const uint64_t before = host_involvements;
  work();
  return host_involvements != before;
}

void note_host_involvement() { ++host_involvements; }

std::function<void()> record(DeviceIndex device, FunctionRef<void()> work) {
  const DeviceScope scope(device);
  const auto made = std::make_shared<Recording>(current_stream(), for_this_thread<CapturingStream>().handle);
  const bool is_whole = capture(*made, work);
  destroy_delayed(device);
  if (!is_whole) {
    static_cast<void>(cudaGetLastError());
    return {};
  }
  return [made] { made->launch(); };
}

cudaStream_t capturing_handle(StreamId stream) {
  return recording != nullptr && recording->stream == stream ? recording->handle : nullptr;
}

void keep_for_recording(const std::shared_ptr<const void>& object) {
  if (recording != nullptr) recording->objects.insert(object);
}

GraphMemory* capturing_memory() { return recording != nullptr ? &recording->memory : nullptr; }

}  // namespace wick::gpu
