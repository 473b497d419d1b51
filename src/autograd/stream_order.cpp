#include "src/autograd/stream_order.h"

#include <algorithm>

namespace wick::autograd {
namespace {

using detail::StreamId;

void make_wait(StreamId waiting, StreamId awaited) {
  if (waiting != awaited) detail::cuda_backend().record_event(awaited, /*timed=*/false)->block(waiting);
}

StreamId current_beside(StreamId stream) { return detail::cuda_backend().current_stream(stream.device); }

}  // namespace

int8_t stream_number(Device device) {
  const detail::Accelerator* backend = device.is_cuda() ? detail::cuda_backend_if_loaded() : nullptr;
  return static_cast<int8_t>(backend == nullptr ? 0 : backend->current_stream(device.index()).number);
}

void StreamOrder::follow(Device device, int stream) {
  const StreamId forward{device.index(), stream};
  if (stream == stream_number(device) || std::ranges::count(followed_, forward) > 0) return;
  followed_.push_back(forward);
  make_wait(current_beside(forward), forward);
}

void StreamOrder::join() const {
  for (const StreamId forward : followed_) make_wait(forward, current_beside(forward));
}

}  // namespace wick::autograd
