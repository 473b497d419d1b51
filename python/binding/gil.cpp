#include "python/binding/gil.h"

#include "python/binding/errors.h"

#include <atomic>

namespace wick::python {
namespace {

struct PendingJob {
  std::function<void()> run;
  PendingJob* next;
};

/// A stack without a lock, which a fork could leave held.
std::atomic<PendingJob*> pending_jobs = nullptr;

}  // namespace

void run_with_gil(std::function<void()> job) noexcept {
  // Once the interpreter has ended there is nothing left to free.
  if (Py_IsInitialized() == 0) return;
  if (PyGILState_Check() != 0) return run_shallowly(std::move(job));
  PendingJob* first = pending_jobs.load();
  auto* const added = new PendingJob{std::move(job), first};  // NOLINT(bugprone-unhandled-exception-at-new)
  while (!pending_jobs.compare_exchange_weak(first, added)) added->next = first;
  if (first != nullptr) return;
  constexpr auto run_all = [](void* /*unused*/) {
    run_pending_jobs();
    return 0;
  };
  Py_AddPendingCall(run_all, nullptr);
}

void run_shallowly(std::function<void()> job) noexcept {
  constexpr int kDeepest = 32;
  static constinit thread_local int depth = 0;
  static constinit thread_local PendingJob* too_deep = nullptr;
  if (depth == kDeepest) {
    too_deep = new PendingJob{std::move(job), too_deep};  // NOLINT(bugprone-unhandled-exception-at-new)
    return;
  }
  ++depth;
  sleep_if_python_ends(job);
  while (too_deep != nullptr) {
    const std::unique_ptr<PendingJob> next(std::exchange(too_deep, too_deep->next));
    sleep_if_python_ends(next->run);
  }
  --depth;
}

void run_pending_jobs() noexcept {
  if (pending_jobs.load(std::memory_order_relaxed) == nullptr) return;
  for (PendingJob* next = pending_jobs.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<PendingJob> job(std::exchange(next, next->next));
    sleep_if_python_ends(job->run);
  }
}

WithoutGil::WithoutGil() : state_(PyEval_SaveThread()) { route_warnings(); }

WithoutGil::~WithoutGil() {
  sleep_if_python_ends([this] { PyEval_RestoreThread(state_); });
  run_pending_jobs();
}

Scalar item_of(const Tensor& tensor) {
  Workload workload;
  workload.add(tensor);
  return workload.run([&] { return tensor.item(); });
}

SharedObject share(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) { run_with_gil([held] { Py_XDECREF(held); }); }};
}

}  // namespace wick::python
