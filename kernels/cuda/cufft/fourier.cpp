#include <cufftXt.h>
#include <wick/ops.h>

#include "kernels/cuda/cufft/library.h"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/runtime/keep_alive.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "kernels/cuda/runtime/streams.h"
#include "src/core/check.h"

#include <map>
#include <utility>

#define WICK_CUFFT(name, ...) call_cufft<decltype(name)>(#name, __VA_ARGS__)

namespace wick::gpu {
namespace {

template <class Signature, class... Arguments>
void call_cufft(const char* name, Arguments... arguments) {
  auto* const function = reinterpret_cast<Signature*>(wick_cufft_function(name));
  require(function != nullptr,
          "cuFFT's libcufft.so.12 could not be loaded; install it, or add its folder to LD_LIBRARY_PATH");
  const cufftResult result = function(arguments...);
  require(result == CUFFT_SUCCESS, "{} failed with the code {}; check that the GPU has free memory", name,
          static_cast<int>(result));
}

struct FourierPlan {
  FourierPlan() { WICK_CUFFT(cufftCreate, &handle); }
  FourierPlan(FourierPlan&& other) noexcept
      : handle(other.handle), workspace(other.workspace), owns_handle(std::exchange(other.owns_handle, false)) {}
  ~FourierPlan() {
    if (owns_handle) reinterpret_cast<decltype(&cufftDestroy)>(wick_cufft_function("cufftDestroy"))(handle);
  }

  cufftHandle handle = 0;
  size_t workspace = 0;
  bool owns_handle = true;
};

class FourierPlans {
 public:
  const std::shared_ptr<const FourierPlan>& for_lines(cufftType type, long long length, long long count) {
    const std::tuple key(type, length, count);
    if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
    if (plans_.size() == kMostPlans) plans_.clear();
    FourierPlan plan;
    // The workspace comes from Wick's allocator, for each call.
    WICK_CUFFT(cufftSetAutoAllocation, plan.handle, 0);
    WICK_CUFFT(cufftMakePlanMany64, plan.handle, 1, &length, nullptr, 1, 0, nullptr, 1, 0, type, count,
               &plan.workspace);
    return plans_[key] = share_with_gpu(std::move(plan));
  }

 private:
  static constexpr size_t kMostPlans = 64;

  std::map<std::tuple<cufftType, long long, long long>, std::shared_ptr<const FourierPlan>> plans_;
};

/// `types` are those for float32 and float64. cuFFT gets a copy of the lines, which it may overwrite and wants aligned.
void transform_lines(const Tensor& out, const Tensor& self, int64_t dim, std::array<cufftType, 2> types, int direction,
                     double scale) {
  const Tensor lines = self.movedim(dim, -1).clone(MemoryFormat::Contiguous);
  const int64_t length = out.is_complex() ? self.size(dim) : out.size(dim);
  if (!out.is_complex()) {
    // A real signal has no imaginary part at these frequencies, and cuFFT's result is undefined if it is given one.
    imag(lines).select(-1, 0).zero_();
    if (length % 2 == 0) imag(lines).select(-1, -1).zero_();
  }
  const Tensor moved = out.data().movedim(dim, -1);
  const Tensor results = moved.new_empty(moved.sizes());
  const auto plan = for_this_thread<FourierPlans>().for_lines(
      types[toRealValueType(out.scalar_type()) == kDouble ? 1 : 0], length, lines.numel() / lines.size(-1));
  keep_for_recording(plan);
  const Tensor workspace = out.new_empty(static_cast<int64_t>(plan->workspace), kByte);
  WICK_CUFFT(cufftSetStream, plan->handle, handle_of(current_stream()));
  WICK_CUFFT(cufftSetWorkArea, plan->handle, workspace.data_ptr());
  WICK_CUFFT(cufftXtExec, plan->handle, lines.data_ptr(), results.data_ptr(), direction);
  moved.copy_(scale == 1 ? results : results.mul_(scale));
  trace_algorithm("cuFFT");
}

void fft_kernel(const Tensor& out, const Tensor& self, int64_t dim, bool forward, double scale) {
  transform_lines(out, self, dim, {CUFFT_C2C, CUFFT_Z2Z}, forward ? CUFFT_FORWARD : CUFFT_INVERSE, scale);
}

void rfft_kernel(const Tensor& out, const Tensor& self, int64_t dim, double scale) {
  transform_lines(out, self, dim, {CUFFT_R2C, CUFFT_D2Z}, CUFFT_FORWARD, scale);
}

void irfft_kernel(const Tensor& out, const Tensor& self, int64_t dim, int64_t /*size*/, double scale) {
  transform_lines(out, self, dim, {CUFFT_C2R, CUFFT_Z2D}, CUFFT_INVERSE, scale);
}

}  // namespace

void register_fourier_kernels() {
  set_kernel<fft_kernel>(ops::fft);
  set_kernel<rfft_kernel>(ops::rfft);
  set_kernel<irfft_kernel>(ops::irfft);
}

}  // namespace wick::gpu
