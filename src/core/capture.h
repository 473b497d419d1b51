#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

#include "src/core/modes.h"

#include <span>

// What the layers below `compile` tell it while it traces a function.

namespace wick {

class Value;

namespace detail {
struct Call;
}

/// It is called only while `mode::kCapture` is active, except for `original_of`.
class Observer {
 public:
  virtual void see_birth(detail::TensorImpl& tensor) = 0;
  /// Allocates a tensor for a kernel to fill.
  virtual Tensor make_result(const TensorSpec& spec, Device device) = 0;
  /// The tensor holds numbers from the program's text, and nothing else will see it.
  virtual void see_literal(const Tensor& tensor) = 0;
  virtual void see_alias(const Tensor& alias, const Tensor& original) = 0;
  /// Autograd keeps this alias for `backward`.
  virtual void see_saved(const Tensor& alias) = 0;
  /// The tensor is about to get another spec or history, and to lie on `storage`.
  virtual void see_change(const detail::TensorImpl& tensor, const Storage& storage) = 0;
  /// The function has read a module's state, which this number stands for.
  virtual void see_module(const std::shared_ptr<std::atomic<uint32_t>>& state) = 0;

  /// A call that autograd has seen, and that `proceed` runs.
  virtual void see_call(const detail::Call& call, ArrayRef<Value> arguments, FunctionRef<void()> proceed) = 0;
  /// That call's kernel is about to write `outputs`. Returns whether it should run.
  virtual bool see_launch(const detail::Call& call, std::span<const Tensor> outputs) = 0;

  /// The function has done something that a replay would not do.
  virtual void interrupt(std::string_view call, std::string_view why) = 0;
  /// The function gets stand-ins for its arguments. This is the argument behind one, and otherwise the tensor itself.
  virtual const Tensor& original_of(const Tensor& tensor) const = 0;

 protected:
  ~Observer() = default;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Observer* observer = nullptr;

inline bool is_capturing() { return is_active(mode::kCapture); }

/// The reasons that several calls share.
inline constexpr std::string_view kReadsElements = "hands elements to C++ code, which a replay would not run";
inline constexpr std::string_view kSizesNeedElements = "gives a result whose sizes depend on elements";
inline constexpr std::string_view kUsesAutograd = "works on autograd's records, which a replay does not keep";

inline void interrupt_capture(std::string_view call, std::string_view why) {
  if (is_capturing()) [[unlikely]]
    observer->interrupt(call, why);
}

}  // namespace wick
