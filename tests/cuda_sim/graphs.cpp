// Stand-ins for stream capture and graphs. runtime.cpp has the calls that a capture forbids.

#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/queues.h"

#include <memory>

using namespace wick::sim;

struct CUgraph_st {
  int device;
  /// A launch that is still queued outlives its graph.
  std::shared_ptr<const std::vector<Work>> nodes;
};

/// Like a GPU's, it has the addresses and the arguments that its kernels were captured with.
struct CUgraphExec_st : CUgraph_st {};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const auto lock = lock_machine();
  if (stream == nullptr) return cudaErrorStreamCaptureUnsupported;
  Queue& queue = queue_of(stream);
  if (queue.capture) return cudaErrorIllegalState;
  queue.capture = {.is_relaxed = mode == cudaStreamCaptureModeRelaxed};
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const auto lock = lock_machine();
  Queue& queue = queue_of(stream);
  *graph = nullptr;
  if (!queue.capture) return cudaErrorIllegalState;
  if (!queue.capture->is_invalidated)
    *graph = new CUgraph_st{queue.device(), std::make_shared<std::vector<Work>>(std::move(queue.capture->work))};
  queue.capture.reset();
  return *graph == nullptr ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  if (graph == nullptr || flags != 0) return cudaErrorInvalidValue;
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const auto lock = lock_machine();
  Queue& queue = queue_of(stream);
  if (queue.device() != executable->device) return cudaErrorInvalidResourceHandle;
  queue.submit([nodes = executable->nodes] {
    for (const Work& node : *nodes) node();
  });
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
