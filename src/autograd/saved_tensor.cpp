#include "src/autograd/saved_tensor.h"

#include <wick/core/grad_mode.h>

#include "src/autograd/history.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"

namespace wick::autograd {

SavedTensor::SavedTensor(const Tensor& tensor) {
  if (!tensor.defined()) return;
  // No user holds a wrapped number, so it needs no alias to shield it from later changes to the handle.
  elements_ = tensor.impl().wrapped_number ? tensor : alias_of(tensor, tensor.spec());
  version_ = tensor.impl().version().value();
}

Tensor SavedTensor::unpack(const Edge& origin, std::string_view saver) const {
  if (!elements_.defined()) return {};
  const detail::VersionCounter& version = elements_.impl().version();
  check(version.value() == version_, "backward",
        "a tensor {0} saved by {1} was later changed in place by {2}_; use {2}, or clone it first", elements_.sizes(),
        saver, version.last_writer());
  if (!origin.step || !GradMode::is_enabled()) return elements_;
  Tensor attached = alias_of(elements_, elements_.spec());
  set_edge(attached, origin);
  return attached;
}

}  // namespace wick::autograd
