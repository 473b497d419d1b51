#pragma once

#include "src/compile/trace.h"

namespace wick::compiler {

/// Decides how the traces of one compiled call run. Only that call's thread uses it.
class Launcher {
 public:
  /// Runs the kernels of a sealed trace. Returns whether the call should go on deferring its kernels.
  virtual bool launch(Trace& trace, deferral::Cause cause) = 0;
  virtual const Hints& hints() const = 0;
  virtual std::shared_ptr<const deferral::CompiledCall> compiled_call() = 0;

 protected:
  ~Launcher() = default;
};

/// Runs `body` with this thread's kernels deferred: see Note [Deferred kernels]. They have all run by the time that it
/// returns or throws. Returns false if another thread had to flush the trace, after which the rest of the call ran
/// eagerly.
bool record(Launcher& launcher, FunctionRef<void()> body);

}  // namespace wick::compiler
