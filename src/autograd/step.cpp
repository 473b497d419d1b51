#include "src/autograd/step.h"

#include <wick/ops/create.h>

#include "src/autograd/stream_order.h"

#include <algorithm>

namespace wick::autograd {
namespace {

constinit thread_local uint64_t steps_made = 0;

/// A hook may hold a tensor, and so a step with hooks of its own. The outermost call frees them all, without recursion.
void release_hooks(std::vector<std::shared_ptr<Hook>> hooks) {
  constinit thread_local std::vector<std::shared_ptr<Hook>>* waiting = nullptr;
  if (waiting != nullptr) {
    std::ranges::move(hooks, std::back_inserter(*waiting));
    return;
  }
  waiting = &hooks;
  while (!hooks.empty()) {
    const std::shared_ptr<Hook> next = std::move(hooks.back());
    hooks.pop_back();
  }
  waiting = nullptr;
}

}  // namespace

Node::~Node() = default;

Port::Port(const Tensor& tensor) : spec(tensor.spec()), device(tensor.device()), stream(stream_number(device)) {}

Tensor Port::zeros() const {
  return spec.dtype == ScalarType::Undefined ? Tensor() : wick::zeros(spec.sizes, dtype(spec.dtype).device(device));
}

Step::Step() : priority(steps_made++) {
  if (is_active(mode::kDefer)) compiled_call = deferral::current_call();
}

Step::~Step() {
  // A step that is about to die hands over its edges first, or a long chain would overflow the stack.
  while (!edges.empty()) {
    const std::shared_ptr<Step> next = std::move(edges.back().step);
    edges.pop_back();
    if (next.use_count() != 1 || next->edges.empty()) continue;
    for (Edge& edge : next->edges) edges.push_back(std::move(edge));
    next->edges.clear();
  }
  for (Port& port : ports) {
    if (!port.hooks.empty()) release_hooks(std::move(port.hooks));
  }
}

bool is_exclusive(const Tensor& tensor) {
  return tensor.impl().use_count() == 1 && tensor.storage().use_count() == 1 &&
         !tensor.storage().impl().is_borrowed() && !tensor.requires_grad();
}

}  // namespace wick::autograd
