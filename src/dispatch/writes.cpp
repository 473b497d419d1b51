#include "src/dispatch/writes.h"

#include "src/core/check.h"
#include "src/core/new_tensor.h"

namespace wick {
namespace {

/// The address of the first element. For a storage that is not allocated yet, it is the element's offset in bytes.
uintptr_t address_of(const Tensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.storage().impl().data) + (tensor.storage_offset() * tensor.element_size());
}

/// Two different storages can overlap only if one comes from `from_blob` and both are allocated.
bool may_overlap(const Storage& a, const Storage& b) {
  if (a.is_alias_of(b)) return true;
  return (a.impl().is_borrowed() || b.impl().is_borrowed()) && a.impl().data != nullptr && b.impl().data != nullptr;
}

bool share_memory(const Tensor& a, const Tensor& b) {
  if (!may_overlap(a.storage(), b.storage())) return false;
  if (a.numel() == 0 || b.numel() == 0 || a.device() != b.device()) return false;
  const auto end = [](const Tensor& t) { return address_of(t) + (t.spec().extent() * t.element_size()); };
  return address_of(a) < end(b) && address_of(b) < end(a);
}

bool same_elements(const Tensor& a, const Tensor& b) {
  return a.is_same(b) || (may_overlap(a.storage(), b.storage()) && address_of(a) == address_of(b) &&
                          a.element_size() == b.element_size() && a.spec().same_layout(b.spec()));
}

[[noreturn]] void reject_overlap(const Tensor& written, const Tensor& input) {
  reject("the written tensor {} and an input {} overlap in memory; clone the input first", written.sizes(),
         input.sizes());
}

/// Whether the kernel could overwrite an element of `input` before it has read it.
bool clobbers(const Operator& op, const Tensor& out, const Tensor& input, bool is_first) {
  if (!input.defined()) return false;
  if (op.has(Tags::Updating) && !is_first) require_apart(out, input);
  if (same_elements(out, input)) {
    const bool may_coincide = op.has(Tags::Pointwise) || (op.has(Tags::Updating) && is_first);
    return !may_coincide || (!out.is_contiguous() && out.spec().may_overlap_itself());
  }
  if (!share_memory(out, input)) return false;
  require_same_or_apart(out, input);
  return true;
}

void resize_output(const detail::Call& call, const Tensor& out, const TensorSpec& spec) {
  require(call.form == Form::Out,
          "the result has sizes {} and cannot be written over sizes {}; use the functional form", spec.sizes,
          out.sizes());
  for (const TensorList inputs : call.inputs) {
    for (const Tensor& input : inputs) {
      require(!input.defined() || !input.is_alias_of(out),
              "out shares its storage with an input and would have to be resized from {} to {}; pass another tensor",
              out.sizes(), spec.sizes);
    }
  }
  resize_tensor(out, spec);
}

}  // namespace

void require_same_or_apart(const Tensor& written, const Tensor& input) {
  if (!input.defined() || !share_memory(written, input) || same_elements(written, input)) return;
  if (written.spec().is_dense() && input.spec().is_dense()) reject_overlap(written, input);
}

void require_apart(const Tensor& written, const Tensor& input) {
  if (!input.defined() || !share_memory(written, input)) return;
  if (written.is_same(input) || (written.spec().is_dense() && input.spec().is_dense())) reject_overlap(written, input);
}

void require_distinct_elements(const Tensor& written) {
  if (written.is_contiguous()) return;
  for (int64_t dim = 0; dim < written.dim(); ++dim) {
    require(written.strides()[dim] != 0 || written.sizes()[dim] <= 1,
            "the elements of the written tensor overlap in memory (sizes {}, strides {}); clone it first",
            written.sizes(), written.strides());
  }
}

bool prepare_write(const detail::Call& call, const Tensor& out, const TensorSpec& spec) {
  require(can_cast(spec.dtype, out.scalar_type()),
          "the result is {} and cannot be written to a tensor of {}; use the functional form, or convert with .to()",
          spec.dtype, out.scalar_type());
  if (out.sizes() != spec.sizes) resize_output(call, out, spec);
  require_distinct_elements(out);
  bool direct = out.scalar_type() == spec.dtype &&
                (call.op.has(Tags::Pointwise | Tags::Updating) || out.spec().same_layout(spec));
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    for (const Tensor& input : call.inputs[i]) direct &= !clobbers(call.op, out, input, i == 0);
  }
  return direct;
}

}  // namespace wick
