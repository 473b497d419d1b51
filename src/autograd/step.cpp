#include "src/autograd/step.h"

#include "src/autograd/stream_order.h"

namespace wick::autograd {
namespace {

constinit thread_local uint64_t steps_made = 0;

}  // namespace

Node::~Node() = default;

Port::Port(const Tensor& tensor) : spec(tensor.spec()), device(tensor.device()), stream(stream_number(device)) {}

Step::Step() : priority(steps_made++) {}

Step::~Step() {
  // A step that is about to die hands over its edges first, or a long chain would overflow the stack.
  while (!edges.empty()) {
    const std::shared_ptr<Step> next = std::move(edges.back().step);
    edges.pop_back();
    if (next.use_count() != 1 || next->edges.empty()) continue;
    for (Edge& edge : next->edges) edges.push_back(std::move(edge));
    next->edges.clear();
  }
}

bool is_exclusive(const Tensor& tensor) {
  return tensor.impl().use_count() == 1 && tensor.storage().use_count() == 1 && !tensor.storage().is_borrowed() &&
         !tensor.requires_grad();
}

}  // namespace wick::autograd
