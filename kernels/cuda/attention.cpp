#include "kernels/common/attention.h"

#include <wick/dispatch/op.h>
#include <wick/ops/attention.h>

#include "kernels/cuda/kernels.h"

namespace wick::gpu {
namespace {

void in_turn(int64_t count, FunctionRef<void(int64_t)> job) {
  for (int64_t number = 0; number < count; ++number) job(number);
}

// A block has enough weights for each kernel to fill a GPU, and takes 64 MB in float32.
constexpr AttentionPlan kPlan{.block_elements = int64_t{1} << 24, .for_each_job = in_turn};

}  // namespace

void register_attention_kernels() {
  set_kernel<attention_kernel<kPlan>>(ops::attention);
  set_kernel<attention_backward_kernel<kPlan>>(ops::attention_backward);
}

}  // namespace wick::gpu
