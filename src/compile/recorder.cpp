// Decides which kernels are deferred, and flushes them when this thread or another needs their results.

#include "src/compile/recorder.h"

#include <wick/dispatch/op.h>
#include <wick/ops/index.h>

#include "src/compile/polling_lock.h"
#include "src/core/check.h"
#include "src/cuda/accelerator.h"
#include "src/dispatch/builtins.h"
#include "src/dispatch/modes.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>

namespace wick {
namespace compiler {
namespace {

using deferral::Cause;
using detail::StorageImpl;

/// A trace is flushed when it has this many launches, which bounds the time that the passes take.
constexpr size_t kMostLaunches = 2048;
/// Operators that are not deferred, such as random ones, allocate results that a trace may keep alive long after eager
/// mode would have freed them. The trace is flushed when those results and its own copies reach this many bytes.
constexpr size_t kMostHeldBytes = size_t{64} << 20;

/// A kernel that reads memory whose raw pointer the program holds can be deferred only if it reads a copy. For an
/// argument, the fusion that this allows pays for the copy. A weight is usually read by one product, which takes little
/// longer than the copy would.
constexpr size_t kLargestCopiedArgument = size_t{16} << 20;
constexpr size_t kLargestCopiedWeight = size_t{16} << 10;

[[gnu::noinline]] bool is_worth_copying(const Tensor& tensor, const Hints& hints) {
  const int64_t extent = tensor.spec().extent();
  // The gaps between elements are copied too, so a column would cost as much as its whole matrix.
  const bool is_compact_argument = extent <= 2 * tensor.numel() && hints.is_argument(tensor.storage());
  const size_t most = is_compact_argument ? kLargestCopiedArgument : kLargestCopiedWeight;
  return tensor.is_cpu() && extent * tensor.element_size() <= static_cast<int64_t>(most);
}

bool is_extension(const Operator& op) { return op.needs_kernel() && !op.is_builtin(); }

/// Whether the call involves complex numbers in a way that a trace cannot hold. It holds complex tensors only in
/// pointwise operators, such as the product of a rotary embedding, and no complex scalar.
bool is_too_complex(const detail::Call& call, ArrayRef<IValue> arguments) {
  const Operator& op = call.op;
  bool is_complex = call.has_complex_operand || op.has(Tags::HandlesComplex);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!call.inputs[i].empty()) {
      const Tensor& input = call.inputs[i].front();
      if (is_complex && input.defined() && input.impl().wrapped_number && input.is_complex()) return true;
      continue;
    }
    const IValue::Variant& value = arguments[i].variant();
    if (std::holds_alternative<std::complex<double>>(value)) return true;
    if (const auto* spec = std::get_if<TensorSpec>(&value)) is_complex |= isComplexType(spec->dtype);
    if (const auto* dtype = std::get_if<ScalarType>(&value)) is_complex |= isComplexType(*dtype);
  }
  if (!is_complex) return false;
  return !op.has(Tags::Pointwise) || (op.has(Tags::Holomorphic) && !op.has_complex_kernel(call.device->type()));
}

/// Whether the call is an `index_put` whose indices can be read now, and are all in range, so that its kernel cannot
/// throw. A key-value cache that is written by `index_put_` or `index_copy_` then breaks no graph.
[[gnu::noinline]] bool puts_in_range(const detail::Call& call, ArrayRef<IValue> arguments) {
  // Checking more would take longer than the break does.
  constexpr int64_t kMostIndices = 4096;
  if (&call.op != &ops::index_put) return false;
  const IntArrayRef sizes = call.inputs[0][0].sizes();
  auto dim = static_cast<size_t>(arguments[1].toInt());
  const bool wraps = arguments[3].toBool();
  return std::ranges::all_of(call.inputs[2], [&](const Tensor& indices) {
    if (dim >= sizes.size() || !indices.is_cpu() || indices.scalar_type() != kLong || !indices.is_contiguous() ||
        indices.numel() > kMostIndices || deferral::must_wait(indices.storage().impl().deferred, Access::Read)) {
      return false;
    }
    const auto is_in_range = [wraps, size = sizes[dim++]](int64_t index) {
      return index >= (wraps ? -size : 0) && index < size;
    };
    const auto* const first = static_cast<const int64_t*>(indices.impl().data());
    return std::all_of(first, first + indices.numel(), is_in_range);
  });
}

/// Whether the call's kernel can run later without the program being able to tell.
bool can_defer(const detail::Call& call, ArrayRef<IValue> arguments, const Hints& hints) {
  const Operator& op = call.op;
  // Random numbers must be drawn in program order, and an extension's kernel may depend on any state.
  if (op.has(Tags::Random) || is_extension(op) || is_too_complex(call, arguments)) return false;
  bool is_exposed = false;
  bool has_floats = false;
  for_each_access(call, [&](const Tensor& tensor, Access access) {
    const StorageImpl::Exposure exposure = tensor.storage().impl().exposure.load(std::memory_order_relaxed);
    if (access == Access::Write) {
      is_exposed |= exposure != StorageImpl::Exposure::None;
    } else if (exposure == StorageImpl::Exposure::Write) {
      // A GPU may still be writing to pinned memory, which only its own stream waits for.
      is_exposed |= !call.device->is_cpu() || !is_worth_copying(tensor, hints);
    }
    has_floats |= access == Access::Read && tensor.is_floating_point();
  });
  // An error must stop the function where it does in eager mode.
  const bool may_throw = op.has(Tags::ChecksElements) && !(op.has(Tags::Pointwise) && has_floats);
  return !is_exposed && (!may_throw || puts_in_range(call, arguments));
}

/// Makes those streams this thread's current ones for a scope.
class StreamsScope {
 public:
  explicit StreamsScope(const std::vector<detail::StreamId>& streams) {
    for (const detail::StreamId stream : streams) {
      outer_.push_back(detail::cuda_backend().current_stream(stream.device));
      detail::cuda_backend().set_current_stream(stream);
    }
  }
  StreamsScope(const StreamsScope&) = delete;
  StreamsScope& operator=(const StreamsScope&) = delete;
  ~StreamsScope() {
    for (const detail::StreamId stream : outer_) detail::cuda_backend().set_current_stream(stream);
  }

 private:
  std::vector<detail::StreamId> outer_;
};

/// Holds the trace of one compiled call at a time. Recorders are reused and never freed, so that any thread may inspect
/// any of them. To avoid deadlock, a thread never waits for another's recorder while it has locked its own.
class Recorder {
 public:
  /// Returns a recorder that no other call is using.
  static Recorder& claim();
  /// Runs the traces of other threads that must come before the access.
  static void flush_others(const StorageImpl& storage, Access access);

  bool record(Launcher& launcher, FunctionRef<void()> body);
  void dispatch(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void()> proceed);
  Tensor make_result(const TensorSpec& spec, Device device) { return trace_.add_temporary(spec, device); }
  void add_launch(const detail::Call& call, std::span<const Tensor> outputs);
  Launcher& launcher() const { return *launcher_; }

  void flush(Cause cause);
  void flush_quietly(Cause cause) noexcept;
  void flush_for(const StorageImpl& storage, Access access, Cause cause);

 private:
  /// Locks the recorder for its own thread, unless that has done so already.
  class Lock {
   public:
    explicit Lock(Recorder& recorder) : recorder_(recorder.is_locked_ ? nullptr : &recorder) {
      if (recorder_ == nullptr) return;
      recorder.mutex_.lock();
      recorder.is_locked_ = true;
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
      if (recorder_ == nullptr) return;
      recorder_->is_locked_ = false;
      recorder_->mutex_.unlock();
    }

   private:
    Recorder* recorder_;
  };

  static void forget_other_threads();

  bool try_claim() { return !is_claimed_.exchange(true, std::memory_order_acquire); }
  bool awaits_others(const detail::Call& call) const;
  void run_at_once(const detail::Call& call, FunctionRef<void()> proceed);
  void run_trace(FunctionRef<void()> run);

  /// The list of all recorders.
  static inline constinit std::atomic<Recorder*> newest = nullptr;
  Recorder* older_ = nullptr;
  std::atomic<bool> is_claimed_ = true;

  // Only the thread that has claimed the recorder uses these.
  Launcher* launcher_ = nullptr;
  bool is_locked_ = false;
  bool keeps_deferring_ = true;
  size_t held_bytes_ = 0;
  ArrayRef<IValue> arguments_;

  /// Guards the rest.
  PollingLock mutex_;
  Trace trace_;
  std::vector<detail::StreamId> streams_;
  bool is_run_by_another_ = false;
  bool was_flushed_by_another_ = false;
  /// An error from a kernel that ran in a destructor or on another thread. It is thrown when the compiled call ends.
  std::exception_ptr error_;
};

/// The recorder of the call that this thread is in.
[[gnu::tls_model("initial-exec")]] constinit thread_local Recorder* current = nullptr;
constinit thread_local const char* reader_name = nullptr;
constinit std::atomic<WaitHook> wait_hook = nullptr;

Recorder& Recorder::claim() {
  static constinit thread_local Recorder* last = nullptr;
  if (last != nullptr && last->try_claim()) return *last;
  for (last = newest; last != nullptr; last = last->older_) {
    if (last->try_claim()) return *last;
  }
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, forget_other_threads); });
  last = new Recorder;
  while (!newest.compare_exchange_weak(last->older_, last)) {
  }
  return *last;
}

/// After a fork, the threads that may have locked a recorder no longer exist. This resets the locks, and discards any
/// trace that such a thread was changing.
void Recorder::forget_other_threads() {
  for (Recorder* recorder = newest; recorder != nullptr; recorder = recorder->older_) {
    if (recorder == current && recorder->is_locked_) continue;
    std::construct_at(&recorder->mutex_);
    if (!std::exchange(recorder->is_run_by_another_, false) && !recorder->is_locked_) continue;
    std::construct_at(&recorder->trace_);
    std::construct_at(&recorder->streams_);
  }
}

void Recorder::flush_others(const StorageImpl& storage, Access access) {
  for (Recorder* other = newest; other != nullptr; other = other->older_) {
    if (!deferral::must_wait(storage.deferred, access)) return;
    if (other == current) continue;
    const std::scoped_lock lock(other->mutex_);
    if (!deferral::must_wait(other->trace_.uses_of(storage), access)) continue;
    // The point at which this trace is cut depends on timing, so it is not worth compiling.
    other->was_flushed_by_another_ = true;
    other->is_run_by_another_ = true;
    try {
      const StreamsScope streams(other->streams_);
      other->run_trace([other] { other->trace_.run(); });
    } catch (...) {
      other->error_ = std::current_exception();
    }
    other->is_run_by_another_ = false;
  }
}

bool Recorder::record(Launcher& launcher, FunctionRef<void()> body) {
  launcher_ = &launcher;
  keeps_deferring_ = true;
  current = this;
  std::exception_ptr error;
  {
    const ModeScope scope(modes::kDefer | modes::kCompiledCall, true);
    try {
      body();
    } catch (...) {
      error = std::current_exception();
    }
    flush_quietly({Cause::Kind::End});
  }
  // The trace is empty, so no other thread can set these now. A kernel's error takes precedence, since eager mode would
  // have thrown it first.
  if (error_) error = std::exchange(error_, nullptr);
  const bool was_flushed_by_another = std::exchange(was_flushed_by_another_, false);
  current = nullptr;
  is_claimed_.store(false, std::memory_order_release);
  if (error) std::rethrow_exception(error);
  return !was_flushed_by_another;
}

bool Recorder::awaits_others(const detail::Call& call) const {
  bool awaits = false;
  for_each_access(call, [&](const Tensor& tensor, Access access) {
    const StorageImpl& storage = tensor.storage().impl();
    const uint32_t uses = storage.deferred.load(std::memory_order_acquire);
    awaits |= deferral::must_wait(uses, access) && deferral::must_wait(uses - trace_.uses_of(storage), access);
  });
  return awaits;
}

void Recorder::dispatch(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void()> proceed) {
  arguments_ = arguments;
  // A nested call has been here already, or is the copy of a staged result, which completes an in-place write.
  if (is_locked_) return proceed();
  if (!keeps_deferring_) {
    flush({Cause::Kind::End});
    set_active(modes::kDefer, false);
  }
  if (!keeps_deferring_ || !can_defer(call, arguments, launcher_->hints())) return run_at_once(call, proceed);

  optional<Lock> lock(std::in_place, *this);
  if (awaits_others(call)) [[unlikely]] {
    lock.reset();
    await_operands(call);
    lock.emplace(*this);
  }
  if (trace_.launch_count() >= kMostLaunches || held_bytes_ + trace_.copied_bytes() > kMostHeldBytes)
    flush({Cause::Kind::Length});
  // The profiler records the kernel when it runs, and not here.
  const ModeScope unprofiled(modes::kProfile, false);
  proceed();
}

[[gnu::noinline]] void Recorder::run_at_once(const detail::Call& call, FunctionRef<void()> proceed) {
  const ModeScope undeferred(modes::kDefer, false);
  if (is_extension(call.op)) flush({Cause::Kind::RunsAtOnce, call.op.name()});
  await_operands(call);
  proceed();
  if (call.form != Form::Functional) return;
  for (const Tensor& output : call.outputs) held_bytes_ += output.defined() ? output.nbytes() : 0;
}

void Recorder::add_launch(const detail::Call& call, std::span<const Tensor> outputs) {
  trace_.add_launch(call, arguments_, outputs);
  const auto note_stream = [this](Device device) {
    if (!device.is_cuda() || std::ranges::count(streams_, device.index(), &detail::StreamId::device) > 0) return;
    streams_.push_back(detail::cuda_backend().current_stream(device.index()));
  };
  note_stream(*call.device);
  if (call.op.has(Tags::CrossDevice)) note_stream(call.inputs[0][0].device());
}

void Recorder::run_trace(FunctionRef<void()> run) {
  const ModeScope outside(modes::kDefer | modes::kCompiledCall, false);
  streams_.clear();
  try {
    trace_.seal();
    run();
  } catch (...) {
    trace_.abandon();
    throw;
  }
  trace_.clear();
}

[[gnu::noinline]] void Recorder::flush(Cause cause) {
  const Lock lock(*this);
  held_bytes_ = 0;
  if (trace_.is_empty()) return;
  if (cause.kind == Cause::Kind::ReadsElements && reader_name != nullptr) cause.name = reader_name;
  run_trace([&] {
    keeps_deferring_ &= !was_flushed_by_another_;
    // A trace without launches holds only the results of `empty`.
    if (!keeps_deferring_ || trace_.launch_count() == 0) return trace_.run();
    keeps_deferring_ = launcher_->launch(trace_, cause);
  });
}

void Recorder::flush_quietly(Cause cause) noexcept {
  const Lock lock(*this);
  try {
    flush(cause);
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
}

void Recorder::flush_for(const StorageImpl& storage, Access access, Cause cause) {
  // During a deferred call the recorder is locked, and `dispatch` has already flushed the other threads' traces.
  if (!is_locked_) flush_others(storage, access);
  const Lock lock(*this);
  if (deferral::must_wait(trace_.uses_of(storage), access)) flush(cause);
}

}  // namespace

void set_wait_hook(WaitHook hook) { wait_hook = hook; }

void wait_for_other_thread(FunctionRef<void()> wait) {
  const WaitHook hook = wait_hook;
  hook != nullptr ? hook(wait) : wait();
}

bool record(Launcher& launcher, FunctionRef<void()> body) {
  load_builtins();
  return Recorder::claim().record(launcher, body);
}

}  // namespace compiler

namespace deferral {

using compiler::current;

void flush(Cause cause) {
  if (is_active(modes::kCompiledCall)) current->flush(cause);
}

void flush_quietly(Cause cause) noexcept {
  if (is_active(modes::kCompiledCall)) current->flush_quietly(cause);
}

void flush_for(detail::StorageImpl& storage, Access access, Cause cause) {
  if (is_active(modes::kInKernel)) return;
  if (current != nullptr) {
    current->flush_for(storage, access, cause);
  } else {
    compiler::Recorder::flush_others(storage, access);
  }
  check(storage.data != nullptr || storage.nbytes == 0, cause.name,
        "the tensor comes from a compiled call that failed, or that another thread was running when this process "
        "forked, and has no values; compute it again");
}

ReaderName::ReaderName(const char* name) : outer_(compiler::reader_name) {
  if (outer_ == nullptr) compiler::reader_name = name;
}

ReaderName::~ReaderName() { compiler::reader_name = outer_; }

[[gnu::flatten]] void dispatch(const detail::Call& call, ArrayRef<IValue> arguments, FunctionRef<void()> proceed) {
  current->dispatch(call, arguments, proceed);
}

Tensor make_result(const TensorSpec& spec, Device device) { return current->make_result(spec, device); }

void add_launch(const detail::Call& call, std::span<const Tensor> outputs) { current->add_launch(call, outputs); }

std::shared_ptr<const CompiledCall> current_call() { return current->launcher().compiled_call(); }

}  // namespace deferral
}  // namespace wick
