#include <wick/ops/copy.h>

#include <wick/dispatch/backend.h>
#include <wick/dispatch/op.h>

#include "src/core/arithmetic.h"
#include "src/core/deferral.h"
#include "src/core/device_hooks.h"
#include "src/core/visit_dtype.h"
#include "src/dispatch/copies.h"
#include "src/dispatch/writes.h"
#include "src/ops/define.h"
#include "src/ops/factory.h"
#include "src/ops/pointwise_rules.h"
#include "src/ops/requirements.h"

#include <algorithm>

namespace wick {
namespace ops {
namespace {

TensorSpec copy_rule(const Tensor& source, const TensorSpec& spec) {
  require(source.sizes() == spec.sizes || broadcast_sizes(source.sizes(), spec.sizes) == spec.sizes,
          "sizes {} do not broadcast to {}; reshape the source", source.sizes(), spec.sizes);
  return {spec.sizes, spec.strides, spec.dtype};
}

std::array<TensorSpec, 3> cast_together_rule(const Tensor& first, const Tensor& second, const Tensor& third,
                                             ScalarType dtype) {
  require_floating("the result", dtype);
  const auto cast = [dtype](const Tensor& tensor) {
    if (!tensor.defined()) return TensorSpec();
    require_floating("a tensor", tensor.scalar_type());
    return tensor.spec().dense_like(dtype);
  };
  return {cast(first), cast(second), cast(third)};
}

TensorSpec transfer_rule(const Tensor& source, Device device, bool /*non_blocking*/) {
  require(source.spec().is_dense(), "the tensor has gaps (sizes {}, strides {}); clone it first", source.sizes(),
          source.strides());
  require(source.is_cpu() || device.is_cpu() || source.device().type() == device.type(),
          "there is no link from {} to {}; go through the CPU", source.device(), device);
  return source.spec().dense_like(source.scalar_type());
}

void transfer_kernel(const Tensor& out, const Tensor& source, Device /*device*/, bool non_blocking) {
  const Device driver = source.is_cpu() ? out.device() : source.device();
  backend_for(driver.type())
      .copy(out.data_ptr(), out.device(), source.data_ptr(), source.device(), out.nbytes(), non_blocking);
}

TensorSpec cat_rule(TensorList tensors, int64_t dim) {
  require_as(Error::Kind::Value, !tensors.empty(), "the list is empty; pass at least one tensor");
  const Tensor& first = tensors.front();
  require(dim >= 0 && dim < first.dim(), "sizes {} have no dimension {} to join along; use stack", first.sizes(), dim);
  Dims sizes = first.sizes();
  int64_t length = 0;
  ScalarType dtype = first.scalar_type();
  MemoryFormat format = first.suggest_memory_format();
  for (const Tensor& tensor : tensors) {
    if (tensor.dim() == first.dim()) sizes[dim] = tensor.size(dim);
    require(tensor.sizes() == sizes, "sizes {} and {} differ outside dimension {}; make them agree", first.sizes(),
            tensor.sizes(), dim);
    length = checked_add(length, sizes[dim]);
    dtype = promote_types(dtype, tensor.scalar_type());
    if (tensor.suggest_memory_format() != format) format = MemoryFormat::Contiguous;
  }
  sizes[dim] = length;
  return TensorSpec::dense(sizes, dtype, format);
}

std::vector<Tensor> cat_gradients(const Tensor& grad, const std::vector<TensorSpec>& tensors, int64_t dim) {
  std::vector<Tensor> pieces;
  int64_t start = 0;
  for (const TensorSpec& tensor : tensors) {
    pieces.push_back(grad.narrow(dim, start, tensor.sizes[dim]));
    start += tensor.sizes[dim];
  }
  return pieces;
}

}  // namespace

constinit decltype(copy) copy{"copy(source, spec)", copy_rule, kAnalytic, same_gradient("source")};

constinit decltype(cast_together) cast_together{
    "cast_together(first, second, third?, dtype) -> first_cast, second_cast, third_cast", cast_together_rule,
    Tags::None, kNotDifferentiable};

constinit decltype(transfer) transfer{"transfer(source, device, non_blocking)", transfer_rule, Tags::CrossDevice,
                                      same_gradient("source")};

constinit decltype(cat) cat{"cat(tensors, dim)", cat_rule, Tags::Holomorphic,
                            gradient("tensors", "grad, tensors, dim",
                                     [](const Tensor& grad, const std::vector<TensorSpec>& tensors, int64_t dim) {
                                       return cat_gradients(grad, tensors, dim);
                                     })};

}  // namespace ops

void copy_staged_result(const Tensor& target, const Tensor& source) {
  ops::copy.in_place(target, source, target.spec());
}

void register_transfer_kernel(DeviceType type) { ops::transfer.set_kernel(type, ops::transfer_kernel); }

namespace {

/// A copy on another device, in the same order in memory.
Tensor moved(const Tensor& source, Device device, bool non_blocking) {
  if (!source.is_cpu() && !device.is_cpu() && source.device().type() != device.type()) {
    return moved(moved(source, kCPU, /*non_blocking=*/false), device, non_blocking);
  }
  return ops::transfer(source.spec().is_dense() ? source : source.clone(), device, non_blocking);
}

/// The arguments of the primitive `cat`.
struct Join {
  std::vector<Tensor> tensors;
  int64_t dim;
};

Join cat_arguments(TensorList tensors, int64_t dim) {
  require_as(Error::Kind::Value, !tensors.empty(), "the list is empty; pass at least one tensor");
  // A tensor of sizes [0] joins any others, so that a loop can start from one.
  const auto is_placeholder = [](const Tensor& tensor) { return tensor.sizes().equals({0}); };
  const Tensor* model = std::ranges::find_if_not(tensors, is_placeholder);
  if (model == tensors.end()) return {tensors.vec(), 0};
  Join join{tensors.vec(), wrap_dim(dim, model->dim())};
  for (Tensor& tensor : join.tensors) {
    if (!is_placeholder(tensor) || model->dim() == 0) continue;
    Dims sizes = model->sizes();
    sizes[join.dim] = 0;
    tensor = tensor.view(sizes);
  }
  return join;
}

Join stack_arguments(TensorList tensors, int64_t dim) {
  require(!tensors.empty(), "the list is empty; pass at least one tensor");
  Join join{{}, wrap_dim(dim, tensors[0].dim() + 1)};
  for (const Tensor& tensor : tensors) {
    require(tensor.sizes() == tensors[0].sizes(), "sizes {} and {} differ; make them equal, or use cat",
            tensors[0].sizes(), tensor.sizes());
    join.tensors.push_back(tensor.unsqueeze(join.dim));
  }
  return join;
}

Tensor joined(const Join& join) { return ops::cat(join.tensors, join.dim); }
void join_out(Tensor& out, const Join& join) {
  for (const Tensor& tensor : join.tensors) require_apart(out, tensor);
  ops::cat.out(out, join.tensors, join.dim);
}

}  // namespace

WICK_COMPOSITE(clone, (const Tensor& self, optional<MemoryFormat> format) -> Tensor) {
  return ops::copy(self, spec_like(self, {}, format));
}

Tensor Tensor::clone(optional<MemoryFormat> format) const { return wick::clone(*this, format); }

WICK_COMPOSITE(copy, (const Tensor& self, const Tensor& src, bool non_blocking) -> Tensor) {
  return self.clone().copy_(src, non_blocking);
}

WICK_COMPOSITE_METHOD(contiguous, (const Tensor& self, MemoryFormat format) -> Tensor) {
  if (format == MemoryFormat::Contiguous ? self.is_contiguous() : self.is_contiguous(format)) return self;
  require(format != MemoryFormat::Preserve, "Preserve names no layout; use Contiguous or ChannelsLast");
  return self.clone(format);
}

WICK_COMPOSITE_METHOD(copy_, (const Tensor& self, const Tensor& source, bool non_blocking) -> Tensor&) {
  if (source.device() == self.device()) return ops::copy.in_place(self, source, self.spec());
  const bool bytes_match =
      source.scalar_type() == self.scalar_type() && self.spec().same_layout(source.spec()) && self.spec().is_dense();
  if (bytes_match && (self.is_cpu() || source.is_cpu()))
    return ops::transfer.in_place(self, source, self.device(), non_blocking);
  // The host is about to read what it receives, so it must wait for it.
  return ops::copy.in_place(self, moved(source, self.device(), non_blocking && !self.is_cpu()), self.spec());
}

WICK_COMPOSITE_METHOD(to, (const Tensor& self, TensorOptions options, bool non_blocking, bool copy,
                           optional<MemoryFormat> format) -> Tensor) {
  require(!options.requires_grad(), "the options ask for requires_grad; call requires_grad_() on the result instead");
  const MemoryFormat layout = format_for(options, format, MemoryFormat::Preserve);
  const Device target = options.has_device() ? resolve_device(options.device()) : self.device();
  const bool moves = target != self.device();
  // As in PyTorch, a tensor whose strides merely suggest the requested memory format is returned as it is. A copy on
  // another device gets that format exactly.
  const bool rearranges = layout != MemoryFormat::Preserve &&
                          (layout != self.suggest_memory_format() || (moves && !self.is_contiguous(layout)));
  const bool converts = rearranges || options.dtype_opt().value_or(self.scalar_type()) != self.scalar_type();
  Tensor converted = converts || (copy && !moves) ? ops::copy(self, spec_like(self, options, layout)) : self;
  if (moves && target.is_cpu() && options.pinned_memory()) return pinned_copy(converted, non_blocking);
  return finish(moves ? moved(converted, target, non_blocking) : std::move(converted), options);
}

Tensor Tensor::to(Device device, ScalarType dtype, bool non_blocking, bool copy, optional<MemoryFormat> format) const {
  return to(TensorOptions(dtype).device(device), non_blocking, copy, format);
}

Tensor Tensor::to(const Tensor& other, bool non_blocking, bool copy, optional<MemoryFormat> format) const {
  return to(other.options(), non_blocking, copy, format);
}

Tensor detail::to(const Tensor& self, ScalarType dtype, bool non_blocking, bool copy, optional<MemoryFormat> format) {
  return self.to(dtype, non_blocking, copy, format);
}

WICK_COMPOSITE_METHOD(item, (const Tensor& self) -> Scalar) {
  require(self.impl().numel() == 1, "the tensor has sizes {}, not one element; index or reduce it first", self.sizes());
  const Tensor& host = self.is_cpu() ? self : self.detach().cpu();
  const void* element = elements_to_read(host, "item");
  return visit_among<DtypeSet::all()>(self.scalar_type(),
                                      [element]<class T> { return Scalar(*static_cast<const T*>(element)); });
}

WICK_COMPOSITE(cat, (TensorList tensors, int64_t dim) -> Tensor) { return joined(cat_arguments(tensors, dim)); }

WICK_COMPOSITE(cat_out, (Tensor& out, TensorList tensors, int64_t dim) -> Tensor&) {
  join_out(out, cat_arguments(tensors, dim));
  return out;
}

WICK_COMPOSITE(stack, (TensorList tensors, int64_t dim) -> Tensor) { return joined(stack_arguments(tensors, dim)); }

WICK_COMPOSITE(stack_out, (Tensor& out, TensorList tensors, int64_t dim) -> Tensor&) {
  join_out(out, stack_arguments(tensors, dim));
  return out;
}

}  // namespace wick
