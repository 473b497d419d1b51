#include "src/autograd/gradient_listener.h"

#include "src/autograd/history.h"

#include <algorithm>

namespace wick::autograd {
namespace {

constinit thread_local int passes_in_progress = 0;
/// This flag spares a thread without listeners from constructing the list.
constinit thread_local bool thread_has_listeners = false;

std::vector<std::weak_ptr<GradientListener>>& subscriptions() {
  static thread_local std::vector<std::weak_ptr<GradientListener>> of_thread;
  return of_thread;
}

}  // namespace

GradientListener::~GradientListener() = default;

GradientListener::Leaf GradientListener::leaf_of(const Tensor& tensor) { return edge_of(tensor).node.get(); }

void GradientListener::add(const std::shared_ptr<GradientListener>& listener) {
  const auto is_it = [&listener](const auto& known) { return known.lock() == listener; };
  if (std::ranges::none_of(subscriptions(), is_it)) subscriptions().push_back(listener);
  thread_has_listeners = true;
}

GradientNotifier::GradientNotifier() : is_outermost_(passes_in_progress == 0) {
  if (thread_has_listeners) {
    for (const std::weak_ptr<GradientListener>& known : subscriptions()) {
      if (auto listener = known.lock()) listeners_.push_back(std::move(listener));
    }
    subscriptions().assign(listeners_.begin(), listeners_.end());
    thread_has_listeners = has_listeners();
  }
  ++passes_in_progress;
}

GradientNotifier::~GradientNotifier() {
  --passes_in_progress;
  if (!is_outermost_) return;
  for (const auto& listener : listeners_) listener->abandon();
}

void GradientNotifier::begin(ArrayRef<GradientListener::Leaf> leaves) const {
  if (!is_outermost_) return;
  for (const auto& listener : listeners_) listener->begin(leaves);
}

void GradientNotifier::receive(GradientListener::Leaf leaf) const {
  for (const auto& listener : listeners_) listener->receive(leaf);
}

void GradientNotifier::end() {
  if (!is_outermost_) return;
  for (const auto& listener : listeners_) listener->end();
  listeners_.clear();
}

}  // namespace wick::autograd
