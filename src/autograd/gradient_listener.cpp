#include "src/autograd/gradient_listener.h"

#include "src/autograd/history.h"

#include <algorithm>

namespace wick::autograd {
namespace {

constinit thread_local int passes_in_progress = 0;
/// So that a thread without listeners never constructs the list.
constinit thread_local bool has_listeners = false;

std::vector<std::weak_ptr<GradientListener>>& listeners() {
  static thread_local std::vector<std::weak_ptr<GradientListener>> of_thread;
  return of_thread;
}

}  // namespace

GradientListener::~GradientListener() = default;

GradientListener::Leaf GradientListener::leaf_of(const Tensor& tensor) { return edge_of(tensor).step.get(); }

void GradientListener::add(const std::shared_ptr<GradientListener>& listener) {
  const auto is_it = [&listener](const auto& known) { return known.lock() == listener; };
  if (std::ranges::none_of(listeners(), is_it)) listeners().push_back(listener);
  has_listeners = true;
}

Announcer::Announcer() : is_outermost_(passes_in_progress == 0) {
  if (has_listeners) {
    for (const std::weak_ptr<GradientListener>& known : listeners()) {
      if (auto listener = known.lock()) audience_.push_back(std::move(listener));
    }
    listeners().assign(audience_.begin(), audience_.end());
    has_listeners = has_audience();
  }
  ++passes_in_progress;
}

Announcer::~Announcer() {
  --passes_in_progress;
  if (!is_outermost_) return;
  for (const auto& listener : audience_) listener->abandon();
}

void Announcer::begin(ArrayRef<GradientListener::Leaf> leaves) const {
  if (!is_outermost_) return;
  for (const auto& listener : audience_) listener->begin(leaves);
}

void Announcer::receive(GradientListener::Leaf leaf) const {
  for (const auto& listener : audience_) listener->receive(leaf);
}

void Announcer::end() {
  if (!is_outermost_) return;
  for (const auto& listener : audience_) listener->end();
  audience_.clear();
}

}  // namespace wick::autograd
