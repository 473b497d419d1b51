#pragma once

#include <wick/core/function_ref.h>

#include "kernels/cuda/runtime/streams.h"

#include <functional>

// CUDA graphs. While a thread is capturing, its current stream keeps its id, and therefore its cached memory and its
// report of bad indices, but its handle is replaced by that of a separate capture stream.

namespace wick::gpu {

class GraphMemory;

/// Runs the work, and says whether it made the host wait, or used an event or host memory.
bool needs_host(FunctionRef<void()> work);
void note_host_involvement();

/// A function that launches the work as a graph, on the stream that is current now. It is empty if CUDA refuses to
/// capture it.
std::function<void()> record(DeviceIndex device, FunctionRef<void()> work);

/// The handle that takes the place of this stream's own, or null.
cudaStream_t capturing_handle(StreamId stream);

/// The memory of the graph that this thread is capturing, or null.
GraphMemory* capturing_memory();

}  // namespace wick::gpu
