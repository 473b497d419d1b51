#pragma once

#include <wick/core/storage.h>
#include <wick/core/tensor_spec.h>

#include <memory>

namespace wick::detail {

/// The base of a tensor's autograd metadata. The core frees it, but never looks inside.
struct WICK_API AutogradRecord {
  AutogradRecord() = default;
  AutogradRecord(const AutogradRecord&) = delete;
  AutogradRecord& operator=(const AutogradRecord&) = delete;
  virtual ~AutogradRecord();
};

/// What a `Tensor` points to. It is in a header so that accessors such as `sizes()` can be inlined, and is not part of
/// the API.
class WICK_API TensorImpl : public RefCounted {
 public:
  /// `spec` must lie inside `storage`.
  TensorImpl(Storage storage, const TensorSpec& spec);
  static void release(TensorImpl* impl) noexcept;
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

  /// Gives this tensor another storage, or other sizes and strides.
  void rebind(Storage storage, const TensorSpec& spec);

  /// Note [Versions]: tensors on one storage share that storage's version counter, which saves an allocation. Writes
  /// through `Tensor::data()` must be hidden from autograd, so its result gets a private counter, which its views
  /// inherit.
  VersionCounter& version() const { return private_version ? *private_version : storage_.impl().version; }
  std::shared_ptr<VersionCounter> private_version;
  void count_write(const char* writer) const {
    version().bump(writer);
    storage_.impl().note_write();
  }

  /// A view requires grad whenever its base does. The base may start to require it later, through an in-place write.
  bool requires_grad() const { return tracked || (base && base->tracked); }
  /// Whether this tensor itself requires grad.
  bool tracked = false;

  /// Whether this wraps a C++ number. Type promotion then only considers whether it is a bool, an integer or a real.
  bool wrapped_number = false;
  /// Whether this is a view that was taken while gradients were off. Such a view has no `base`.
  bool untracked_view = false;
  /// Whether it is such a view, and the viewed tensor required grad.
  bool hides_history = false;
  /// For a view, the tensor at the root of the chain of views.
  Ref<TensorImpl> base;
  std::unique_ptr<AutogradRecord> autograd;

  /// Note [Wrappers]: the object that stands for this tensor in Python, if there is one. It owns the tensor, and clears
  /// this field before it lets go. If Python has no more use for the object while C++ still holds the tensor, the
  /// object can stay: it calls `weaken`, and the tensor owns it instead. When the last owner in C++ goes, on whichever
  /// thread, the tensor is not destroyed but `release_wrapper` is called, which must give it back to the object.
  void* wrapper = nullptr;
  static void (*release_wrapper)(void* wrapper) noexcept;

 private:
  void summarise_spec();

  Storage storage_;
  TensorSpec spec_;
  int64_t numel_ = 0;
  bool contiguous_ = false;
};

}  // namespace wick::detail
