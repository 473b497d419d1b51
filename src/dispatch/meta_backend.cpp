// The meta device. An operator's rule describes its outputs without reading any element, so a backend with no memory
// and no kernels is all that the device needs.

#include "src/dispatch/meta_backend.h"

#include <wick/dispatch/backend.h>

#include "src/core/check.h"

#include <cstddef>

namespace wick {
namespace {

class MetaBackend final : public Backend {
 public:
  std::string name() const override { return "meta"; }

  /// Nothing is read or written at this address. It is not null, because null marks the result of a deferred kernel.
  void* allocate(size_t /*nbytes*/, DeviceIndex /*device*/) override { return &placeholder_; }
  void release(void* /*data*/, size_t /*nbytes*/, DeviceIndex /*device*/) noexcept override {}

  void copy(void* /*to*/, Device to_device, const void* /*from*/, Device /*from_device*/, size_t /*nbytes*/,
            bool /*non_blocking*/) override {
    require(to_device.is_meta(),
            "a tensor on the meta device has no elements to read; make one on {} with empty_like, and fill it",
            to_device);
  }

  void fallback(const Operator& /*op*/, ArrayRef<Tensor> /*outputs*/, ArrayRef<IValue> /*arguments*/) override {}

 private:
  std::max_align_t placeholder_{};
};

}  // namespace

void load_meta_backend() {
  [[maybe_unused]] static const bool kIsLoaded = (register_backend(kMeta, std::make_unique<MetaBackend>()), true);
}

}  // namespace wick
