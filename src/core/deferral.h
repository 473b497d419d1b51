#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

#include "src/core/modes.h"

#include <span>

// Note [Deferred kernels]: within a compiled call, an operator runs its rule and autograd as usual, but its kernel is
// only noted in a trace, and its results have no memory yet. The trace is flushed when the call ends, or as soon as
// anything outside it needs a storage that it uses. So code outside a kernel must reach elements through the functions
// here, on any thread. The core owns this interface, and src/compile defines the functions of namespace `deferral`.

namespace wick {

class IValue;

namespace detail {
struct Call;
}

enum class Access : int8_t { Read, Write };

namespace deferral {

/// Why a trace is flushed.
struct Cause {
  enum class Kind : int8_t { End, Length, ReadsElements, RunsAtOnce, ChangesSetting };

  Kind kind;
  /// The function that the program called.
  std::string_view name{};
};

/// Runs this thread's deferred kernels, if it has any.
void flush(Cause cause);
/// Like `flush`, for use in a destructor. Any error is kept, and thrown when the compiled call ends.
void flush_quietly(Cause cause) noexcept;

/// Runs the deferred kernels, of any thread, that must come before that access to the storage.
void flush_for(detail::StorageImpl& storage, Access access, Cause cause);

/// Whether deferred kernels must run before an access, given the value `uses` of the storage's `deferred` counter.
inline bool must_wait(uint32_t uses, Access access) {
  return uses >= (access == Access::Write ? detail::StorageImpl::kDeferredUse : detail::StorageImpl::kDeferredWrite);
}

/// Calls `flush_for` if that is needed. If nothing is deferred, it costs one atomic load.
inline void await(const Storage& storage, Access access, Cause cause) {
  if (must_wait(storage.impl().deferred.load(std::memory_order_acquire), access)) [[unlikely]]
    flush_for(storage.impl(), access, cause);
}

/// While it lives, a graph break that is caused by reading elements is reported under the name of a composite operator.
class ReaderName {
 public:
  explicit ReaderName(const char* name);
  ReaderName(const ReaderName&) = delete;
  ReaderName& operator=(const ReaderName&) = delete;
  ~ReaderName();

 private:
  const char* outer_;
};

// The dispatcher calls these three while `modes::kDefer` is active.

/// Handles a call after autograd has. `proceed` runs the rest of the dispatcher. A call that takes only tensors comes
/// here after its rule, with no arguments. If another mode has boxed it, that is its second time.
void dispatch(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void()> proceed);
/// Makes an output of that call, which has no memory yet.
Tensor make_result(const TensorSpec& spec, Device device);
/// Adds that call's kernel to the trace instead of running it.
void add_launch(const detail::Call& call, std::span<const Tensor> outputs);

/// One call of a compiled function, as seen by the autograd nodes that it created.
class CompiledCall {
 public:
  virtual ~CompiledCall() = default;
  /// Runs some of those nodes, with their kernels deferred.
  virtual void run_backward(FunctionRef<void()> nodes) const = 0;
};

/// The call that this thread is in, while `modes::kDefer` is active. It is null in a backward pass.
std::shared_ptr<const CompiledCall> current_call();

}  // namespace deferral

/// Call this before giving the program a raw pointer. It runs deferred kernels, and records that the program may access
/// the storage at any later time.
void expose(const Storage& storage, Access access, std::string_view caller);

// The library's own replacements for `data_ptr`. Unlike after `data_ptr`, the storage may still be packed, cached and
// deferred, so the pointer must not be used after the next operator on it. `caller` is the function that the program
// called.
WICK_API const void* elements_to_read(const Tensor& tensor, std::string_view caller);
WICK_API void* elements_to_write(const Tensor& tensor, std::string_view caller);

}  // namespace wick
