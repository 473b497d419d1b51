#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

Tensor pad_axes(const Tensor& self, IntArrayRef padding, int64_t axes, std::string_view mode) {
  require_rank("the input", self, axes + 1, axes + 2);
  return pad(self, per_axis("padding", padding, 2 * axes), mode);
}

}  // namespace

WICK_COMPOSITE_FORMS(reflection_pad1d, (OUT), (const Tensor& self, IntArrayRef padding)->Tensor) {
  return pad_axes(self, padding, 1, "reflect");
}

WICK_COMPOSITE_FORMS(reflection_pad2d, (OUT), (const Tensor& self, IntArrayRef padding)->Tensor) {
  return pad_axes(self, padding, 2, "reflect");
}

WICK_COMPOSITE_FORMS(reflection_pad3d, (OUT), (const Tensor& self, IntArrayRef padding)->Tensor) {
  return pad_axes(self, padding, 3, "reflect");
}

WICK_COMPOSITE_FORMS(replication_pad1d, (OUT), (const Tensor& self, IntArrayRef padding)->Tensor) {
  return pad_axes(self, padding, 1, "replicate");
}

WICK_COMPOSITE_FORMS(replication_pad2d, (OUT), (const Tensor& self, IntArrayRef padding)->Tensor) {
  return pad_axes(self, padding, 2, "replicate");
}

WICK_COMPOSITE_FORMS(replication_pad3d, (OUT), (const Tensor& self, IntArrayRef padding)->Tensor) {
  return pad_axes(self, padding, 3, "replicate");
}

}  // namespace wick
