// Stand-ins for cuFFT, for batches of contiguous lines. They sum each frequency directly, in double.

#include <cufftXt.h>

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/queues.h"

#include <complex>
#include <cstring>
#include <map>
#include <memory>
#include <numbers>

namespace wick::sim::fourier {
namespace {

constexpr size_t kWorkspace = 256;

struct Plan {
  bool is_double() const { return type == CUFFT_Z2Z || type == CUFFT_D2Z || type == CUFFT_Z2D; }
  bool reads_reals() const { return type == CUFFT_R2C || type == CUFFT_D2Z; }
  bool writes_reals() const { return type == CUFFT_C2R || type == CUFFT_Z2D; }
  /// The real numbers in a line of the input, and of the output.
  int64_t in_count() const { return reads_reals() ? n : 2 * (writes_reals() ? (n / 2) + 1 : n); }
  int64_t out_count() const { return writes_reals() ? n : 2 * (reads_reals() ? (n / 2) + 1 : n); }

  template <class T>
  std::complex<double> element(const T* line, int64_t j) const {
    if (reads_reals()) return line[j];
    if (!writes_reals()) return {line[2 * j], line[(2 * j) + 1]};
    if (2 * j > n) return std::conj(element(line, n - j));
    if (2 * j % n == 0 && line[(2 * j) + 1] != 0) fault("cuFFT is given a spectrum that no real signal has");
    return {line[2 * j], line[(2 * j) + 1]};
  }

  template <class T>
  void run(T* in, T* out, int direction) const {
    std::vector<std::complex<double>> roots(n);
    for (int64_t k = 0; k < n; ++k)
      roots[k] = std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(direction * k) / static_cast<double>(n));
    for (int64_t line = 0; line < lines; ++line) {
      T* result = out + (line * out_count());
      for (int64_t k = 0; k < (writes_reals() ? n : out_count() / 2); ++k) {
        std::complex<double> sum;
        for (int64_t j = 0; j < n; ++j) sum += element(in + (line * in_count()), j) * roots[j * k % n];
        *result++ = static_cast<T>(sum.real());
        if (!writes_reals()) *result++ = static_cast<T>(sum.imag());
      }
    }
    // The manual allows a transform to real numbers to overwrite its input.
    if (writes_reals()) std::memset(in, 0xFF, lines * in_count() * sizeof(T));
  }

  int device = current_device;
  cufftType type{};
  int64_t n = 0;
  int64_t lines = 0;
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
  bool allocates = true;
  /// Its copies in queued work share this.
  std::shared_ptr<bool> is_destroyed = std::make_shared<bool>(false);
};

std::map<cufftHandle, Plan> plans;

/// Applies `change` to a plan.
template <class Change>
cufftResult with_plan(cufftHandle handle, const Change& change) {
  const auto lock = lock_machine();
  if (!plans.contains(handle)) return CUFFT_INVALID_PLAN;
  change(plans[handle]);
  return CUFFT_SUCCESS;
}

cufftResult create(cufftHandle* handle) {
  const auto lock = lock_machine();
  *handle = plans.empty() ? 1 : plans.rbegin()->first + 1;
  plans[*handle] = {};
  return CUFFT_SUCCESS;
}

cufftResult destroy(cufftHandle handle) {
  return with_plan(handle, [handle](const Plan& plan) {
    // cuFFT frees the plan's tables.
    invalidate_captures(plan.device);
    *plan.is_destroyed = true;
    plans.erase(handle);
  });
}
cufftResult set_auto_allocation(cufftHandle handle, int allocates) {
  return with_plan(handle, [=](Plan& plan) { plan.allocates = allocates != 0; });
}
cufftResult set_stream(cufftHandle handle, cudaStream_t stream) {
  return with_plan(handle, [=](Plan& plan) { plan.stream = stream; });
}
cufftResult set_work_area(cufftHandle handle, void* area) {
  return with_plan(handle, [=](Plan& plan) { plan.workspace = area; });
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is cuFFT's
cufftResult make_plan(cufftHandle handle, int rank, long long* n, long long* in_embed, long long /*in_stride*/,
                      long long /*in_distance*/, long long* out_embed, long long /*out_stride*/,
                      long long /*out_distance*/, cufftType type, long long lines, size_t* workspace) {
  if (rank != 1 || in_embed != nullptr || out_embed != nullptr) return CUFFT_NOT_SUPPORTED;
  if (*n < 1 || lines < 1) return CUFFT_INVALID_SIZE;
  *workspace = kWorkspace;
  return with_plan(handle, [&](Plan& plan) { std::tie(plan.type, plan.n, plan.lines) = std::tuple(type, *n, lines); });
}

cufftResult execute(cufftHandle handle, void* input, void* output, int direction) {
  return with_plan(handle, [&](const Plan& plan) {
    Queue& queue = queue_of(plan.stream);
    if (plan.device != current_device || queue.device() != plan.device)
      fault("a cuFFT plan of device {} is used on another", plan.device);
    if (!plan.allocates) resolve(plan.workspace, kWorkspace, plan.device, "cuFFT's workspace");
    const size_t bytes = plan.lines * (plan.is_double() ? sizeof(double) : sizeof(float));
    void* const in = resolve(input, bytes * plan.in_count(), plan.device, "cuFFT's input");
    void* const out = resolve(output, bytes * plan.out_count(), plan.device, "cuFFT's output");
    queue.submit([=] {
      if (*plan.is_destroyed) fault("a cuFFT plan was destroyed before a graph or queued work ran it");
      if (plan.is_double()) return plan.run(static_cast<double*>(in), static_cast<double*>(out), direction);
      plan.run(static_cast<float*>(in), static_cast<float*>(out), direction);
    });
  });
}

/// It compiles only if the stand-in has the signature that cuFFT's header declares.
template <class Declared>
void* checked(std::type_identity_t<Declared*> stand_in) {
  return reinterpret_cast<void*>(stand_in);
}

}  // namespace

extern "C" void* __wrap_wick_cufft_function(const char* name) {
  return std::map<std::string_view, void*>{
      {"cufftCreate", checked<decltype(cufftCreate)>(create)},
      {"cufftDestroy", checked<decltype(cufftDestroy)>(destroy)},
      {"cufftSetAutoAllocation", checked<decltype(cufftSetAutoAllocation)>(set_auto_allocation)},
      {"cufftSetStream", checked<decltype(cufftSetStream)>(set_stream)},
      {"cufftSetWorkArea", checked<decltype(cufftSetWorkArea)>(set_work_area)},
      {"cufftMakePlanMany64", checked<decltype(cufftMakePlanMany64)>(make_plan)},
      {"cufftXtExec", checked<decltype(cufftXtExec)>(execute)}}
      .at(name);
}

}  // namespace wick::sim::fourier
