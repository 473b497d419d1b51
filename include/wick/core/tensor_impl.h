#pragma once

#include <wick/core/storage.h>
#include <wick/core/tensor_spec.h>

#include <memory>

namespace wick::detail {

/// Autograd's record of a tensor. The core only owns it.
struct WICK_API AutogradRecord {
  AutogradRecord() = default;
  AutogradRecord(const AutogradRecord&) = delete;
  AutogradRecord& operator=(const AutogradRecord&) = delete;
  virtual ~AutogradRecord();
};

/// What a `Tensor` points to. It is in a header so that `sizes()` and its kin inline, and is not part of the API.
class WICK_API TensorImpl : public RefCounted {
 public:
  /// `spec` must lie inside `storage`.
  TensorImpl(Storage storage, const TensorSpec& spec);
  static void destroy(TensorImpl* impl);
  static void* operator new(size_t size);
  static void operator delete(void* block);

  const Storage& storage() const { return storage_; }
  const TensorSpec& spec() const { return spec_; }
  int64_t numel() const { return numel_; }
  bool is_contiguous() const { return contiguous_; }
  void* data() const {
    if (numel_ == 0) return storage_.impl().data;
    return static_cast<char*>(storage_.impl().data) + (spec_.offset * static_cast<int64_t>(elementSize(spec_.dtype)));
  }

  /// Points this tensor at other data, or at the same data in another way.
  void rebind(Storage storage, const TensorSpec& spec);

  /// Note [Versions]: tensors on one storage share its counter, which costs no allocation. `data()` must hide its
  /// writes from autograd, so it gets a private counter, and its views inherit that.
  VersionCounter& version() const { return private_version ? *private_version : storage_.impl().version; }
  std::shared_ptr<VersionCounter> private_version;
  void count_write(const char* writer) const {
    version().bump(writer);
    storage_.impl().note_write();
  }

  /// A view requires grad as soon as its base does, which a later in-place write can bring about.
  bool requires_grad() const { return tracked || (base && base->tracked); }
  bool tracked = false;

  /// A C++ number passed in a tensor's place. It takes part in promotion by its kind alone.
  bool wrapped_number = false;
  /// A view taken while gradients were off. It has no `base`.
  bool untracked_view = false;
  /// Such a view of a tensor that required grad.
  bool hides_history = false;
  /// For a view, the tensor at the root of the chain of views.
  Ref<TensorImpl> base;
  std::unique_ptr<AutogradRecord> autograd;

 private:
  void summarise_spec();

  Storage storage_;
  TensorSpec spec_;
  int64_t numel_ = 0;
  bool contiguous_ = false;
};

}  // namespace wick::detail
