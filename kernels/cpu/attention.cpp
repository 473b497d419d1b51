#include "kernels/common/attention.h"

#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/attention.h>

#include "src/core/modes.h"

namespace wick::cpu {
namespace {

void on_threads(int64_t count, FunctionRef<void(int64_t)> job) {
  parallel_for(0, count, 1, [job](int64_t first, int64_t last) {
    // The other threads' calls are part of this kernel too.
    const KernelScope scope;
    for (int64_t number = first; number < last; ++number) job(number);
  });
}

// The three or four float32 arrays of this size that a block needs fit the second-level cache.
constexpr AttentionPlan kPlan{.block_elements = 32768, .for_each_job = on_threads};

}  // namespace

void register_attention_kernels() {
  ops::attention.set_kernel(kCPU, attention_kernel<kPlan>);
  ops::attention_backward.set_kernel(kCPU, attention_backward_kernel<kPlan>);
}

}  // namespace wick::cpu
