#include "src/autograd/saved_tensor.h"

#include <wick/core/grad_mode.h>
#include <wick/dispatch/operator.h>

#include "src/autograd/history.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"

namespace wick::autograd {
namespace {

[[noreturn]] void report_overwrite(const Tensor& tensor, std::string_view saver, std::string_view writer) {
  // An operator that mutates its arguments, such as an optimizer's update, has no functional form to suggest.
  const Operator* op = find_operator(writer);
  const bool always_writes = op != nullptr && op->schema().arguments().any_mutated();
  fail("backward", "a tensor {} saved by {} was later changed in place by {}, or clone it first", tensor.sizes(), saver,
       always_writes ? fmt::format("{}; call backward before that", writer) : fmt::format("{0}_; use {0}", writer));
}

[[gnu::tls_model("initial-exec")]] constinit thread_local PackHook pack_hook = nullptr;

class HookedTensor final : public PackedTensor {
 public:
  explicit HookedTensor(const Tensor& tensor) : sizes_(tensor.sizes()) {
    const NoGradGuard no_grad;
    unpack_ = pack_hook(alias_of(tensor, tensor.spec()));
  }

  SavedTensor unpack() override {
    const Tensor tensor = unpack_();
    check(tensor.sizes() == sizes_, "backward",
          "a tensor {} was saved, but its unpack hook returned one of {}; return what the pack hook was given", sizes_,
          tensor.sizes());
    return SavedTensor::kept(tensor);
  }
  void release_recomputed() override {}

 private:
  Dims sizes_;
  std::function<Tensor()> unpack_;
};

}  // namespace

PackHook exchange_pack_hook(PackHook hook) { return std::exchange(pack_hook, hook); }

SavedTensor::SavedTensor(const Tensor& tensor) {
  if (!tensor.defined()) return;
  if (pack_hook != nullptr && !tensor.impl().wrapped_number) {
    packed_ = std::make_shared<HookedTensor>(tensor);
  } else if (saved_tensor_packer != nullptr) {
    packed_ = saved_tensor_packer->pack(tensor);
  }
  if (packed_ == nullptr) keep(tensor);
}

SavedTensor SavedTensor::kept(const Tensor& tensor) {
  SavedTensor saved{Tensor()};
  saved.keep(tensor);
  return saved;
}

void SavedTensor::keep(const Tensor& tensor) {
  // The alias protects against later changes to the handle, such as `set_data`. No user holds a wrapped number, so that
  // needs none.
  elements_ = tensor.impl().wrapped_number ? tensor : alias_of(tensor, tensor.spec());
  version_ = tensor.impl().version().value();
}

Tensor SavedTensor::unpack(const Edge& origin, std::string_view saver) const {
  if (packed_ != nullptr) return packed_->unpack().unpack(origin, saver);
  if (!elements_.defined()) return {};
  const detail::VersionCounter& version = elements_.impl().version();
  if (version.value() != version_) report_overwrite(elements_, saver, version.last_writer());
  if (!origin.node || !GradMode::is_enabled()) return elements_;
  Tensor attached = alias_of(elements_, elements_.spec());
  set_edge(attached, origin);
  return attached;
}

void SavedTensor::release_recomputed() const {
  if (packed_ != nullptr) packed_->release_recomputed();
}

}  // namespace wick::autograd
