#include <wick/tensor.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/core/dim_order.h"
#include "src/core/small_blocks.h"

namespace wick {
namespace detail {

AutogradRecord::~AutogradRecord() = default;

TensorImpl::TensorImpl(Storage storage, const TensorSpec& spec) : storage_(std::move(storage)), spec_(spec) {
  summarise_spec();
}

void (*TensorImpl::release_wrapper)(void* wrapper) noexcept = nullptr;

[[gnu::flatten, gnu::noinline]] void TensorImpl::release(TensorImpl* impl) noexcept {
  if (!impl->drop_reference()) return;
  if (impl->wrapper != nullptr) return release_wrapper(impl->wrapper);
  delete impl;
}

void* TensorImpl::operator new(size_t /*size*/) {
  static_assert(sizeof(TensorImpl) <= kSmallBlock);
  return allocate_small_block();
}

void TensorImpl::operator delete(void* block) { release_small_block(block); }

void TensorImpl::rebind(Storage storage, const TensorSpec& spec) {
  storage_ = std::move(storage);
  spec_ = spec;
  summarise_spec();
}

void TensorImpl::summarise_spec() {
  const int64_t count = row_major_count(spec_);
  numel_ = count > 0 ? count : spec_.numel();
  contiguous_ = count > 0 || spec_.is_contiguous();
}

}  // namespace detail

void* Tensor::data_ptr() const {
  if (!is_active(modes::kInKernel)) expose(storage(), Access::Write, "data_ptr");
  return impl().data();
}

const void* Tensor::const_data_ptr() const {
  if (!is_active(modes::kInKernel)) expose(storage(), Access::Read, "const_data_ptr");
  return impl().data();
}

void Tensor::check_accessor(size_t rank) const {
  check(sizes().size() == rank, "accessor", "the tensor has sizes {}, not {} dimensions; ask for its own rank", sizes(),
        rank);
  check(is_cpu(), "accessor", "the tensor is on {}, which the host cannot read; call .cpu() first", device());
  elements_to_read(*this, "accessor");
}

void Tensor::throw_undefined() {
  fail("Tensor", "the tensor is undefined; assign it a value, or check defined() first");
}

void Tensor::throw_bad_dim(int64_t dim, const char* op) const {
  fail_as(Error::Kind::Index, op, "a tensor of sizes {} has no dimension {}; check dim() first", sizes(), dim);
}

void Tensor::throw_wrong_type(ScalarType wanted) const {
  fail("data_ptr", "the elements are {}, not {}; ask for that type, or convert with .to()", scalar_type(), wanted);
}

void Tensor::check_packed_accessor(size_t rank, size_t index_bytes) const {
  check(sizes().size() == rank, "packed_accessor",
        "the tensor has sizes {} but {} dimensions were asked for; ask for {}", sizes(), rank, dim());
  check(index_bytes >= sizeof(int64_t) || std::max(spec().extent(), numel()) <= INT32_MAX, "packed_accessor32",
        "sizes {} are too large for 32-bit indices; use packed_accessor64", sizes());
}

}  // namespace wick
