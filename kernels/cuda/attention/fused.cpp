#include "kernels/cuda/attention/fused.h"

#include <wick/ops/create.h>

#include "kernels/cuda/attention/bias.h"
#include "kernels/cuda/copy.h"
#include "kernels/cuda/cudnn/attention_plans.h"
#include "src/core/arithmetic.h"

#include <bit>
#include <utility>

// Note [Varying sizes]
//
// cuDNN compiles a kernel when it builds a plan, which takes about a second. Forward plans share their kernels, so a
// new size costs them only milliseconds. Backward plans cannot. So once a model's sizes are seen to vary, the backward
// pass copies its operands into tensors whose batch size and lengths are rounded up to a few buckets, and tells cuDNN
// the true lengths. A model with fixed sizes pays for no copy.
//
// Two cases always use the buckets, since they must not depend on earlier calls: a deterministic backward pass, and
// both passes with dropout, whose mask depends on the sizes in the plan.

namespace wick::gpu {
namespace {

using Pass = AttentionProblem::Pass;
using TensorId = AttentionProblem::Id;

/// The 16-bit elements in the 16 bytes to which cuDNN's kernels align every row.
constexpr int64_t kRowAlignment = 8;
/// The keys that a kernel takes at a time.
constexpr int64_t kKeyTile = 128;

/// The next multiple of `least_step`, or of a quarter of the power of two below the size if that is more.
int64_t rounded_by_quarters(int64_t size, int64_t least_step) {
  return round_up(size, std::max(least_step, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size)) / 4)));
}

/// The batch size and the lengths for which a plan is built.
struct PlannedSizes {
  static PlannedSizes exact(const AttentionCall& call) {
    return {call.query.size(0), call.query.size(2), call.key.size(2)};
  }

  static PlannedSizes bucketed(const AttentionCall& call) {
    // A power of two up to a tile, and then whole tiles.
    const auto bucket_of = [](int64_t length) {
      if (length > kKeyTile) return rounded_by_quarters(length, kKeyTile);
      return std::max(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length))), 2 * kRowAlignment);
    };
    return {rounded_by_quarters(call.query.size(0), 1), bucket_of(call.query.size(2)), bucket_of(call.key.size(2))};
  }

  int64_t samples;
  int64_t queries;
  int64_t keys;
};

bool is_aligned(const Tensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.data_ptr()) % OperationGraph::kFullAlignment == 0;
}

bool has_usable_rows(const Tensor& heads) {
  for (int64_t dim = 0; dim < 3; ++dim) {
    if (heads.size(dim) > 1 && (heads.stride(dim) == 0 || heads.stride(dim) % kRowAlignment != 0)) return false;
  }
  return heads.stride(3) == 1 && is_aligned(heads) && std::in_range<int32_t>(heads.spec().extent());
}

AttentionProblem::Layout layout_of(const TensorSpec& spec) {
  AttentionProblem::Layout layout{};
  for (int dim = 0; dim < 4; ++dim) {
    layout.sizes[dim] = spec.sizes[dim];
    // Along a size of 1 a stride can be anything, but cuDNN checks it all the same.
    layout.strides[dim] = spec.sizes[dim] > 1 || dim == 3 ? spec.strides[dim] : round_up(spec.extent(), kRowAlignment);
  }
  return layout;
}

/// The operand's own layout if cuDNN can read it with those sizes, and otherwise that of a copy.
AttentionProblem::Layout planned_layout(const Tensor& heads, int64_t samples, int64_t rows) {
  if (samples == heads.size(0) && rows == heads.size(2) && has_usable_rows(heads)) return layout_of(heads.spec());
  return layout_of(TensorSpec::dense({samples, heads.size(1), rows, heads.size(3)}, heads.scalar_type()));
}

/// The mask without the repeats along which it is broadcast. Under a causal mask each query sees other terms.
Tensor distinct_rows(const AttentionCall& call) {
  Tensor mask = call.mask;
  for (int64_t dim = 0; dim < (call.causal ? 2 : 3); ++dim) {
    if (mask.stride(dim) == 0) mask = mask.narrow(dim, 0, 1);
  }
  return mask;
}

AttentionProblem::Layout bias_layout(const Tensor& mask, const PlannedSizes& sizes) {
  const int64_t rows = mask.size(2) == 1 ? 1 : sizes.queries;
  const int64_t pitch = round_up(sizes.keys, kRowAlignment);
  return {{mask.size(0) == 1 ? 1 : sizes.samples, mask.size(1), sizes.queries, sizes.keys},
          {mask.size(1) * rows * pitch, rows * pitch, rows == sizes.queries ? pitch : 0, 1}};
}

AttentionProblem problem_of(const AttentionCall& call, Pass pass, const PlannedSizes& sizes) {
  const auto [samples, queries, keys] = sizes;
  // Without the lengths, the backward kernels give NaN in a partial tile if all of a query's scores are very negative.
  const bool has_partial_tile = pass == Pass::Backward && (keys % kKeyTile != 0 || queries == 1);
  AttentionProblem problem{
      .pass = pass,
      .dtype = call.query.scalar_type(),
      .operands = {planned_layout(call.query, samples, queries), planned_layout(call.key, samples, keys),
                   planned_layout(call.value, samples, keys)},
      .bias_dtype = ScalarType::Undefined,
      .bias = {},
      .causal = call.causal,
      .dropout = call.dropout,
      .has_lengths = queries != call.query.size(2) || keys != call.key.size(2) || has_partial_tile,
      .is_deterministic = pass == Pass::Backward && call.deterministic};
  if (call.mask.defined()) {
    problem.bias_dtype = call.mask.scalar_type() == kBool ? problem.dtype : call.mask.scalar_type();
    problem.bias = bias_layout(distinct_rows(call), sizes);
  }
  return problem;
}

/// See Note [Varying sizes].
AttentionProblem choose_problem(const AttentionCall& call, Pass pass) {
  if (call.dropout == 0) {
    const AttentionProblem exact = problem_of(call, pass, PlannedSizes::exact(call));
    if (shares_kernels(exact) || (!call.deterministic && has_early_sizes(exact))) return exact;
  }
  return problem_of(call, pass, PlannedSizes::bucketed(call));
}

/// What cuDNN does not check for itself.
bool suits_fused_kernels(const AttentionCall& call) {
  const int64_t features = std::max(call.query.size(3), call.value.size(3));
  const auto [samples, queries, keys] = PlannedSizes::bucketed(call);
  return isReducedFloatingType(call.query.scalar_type()) && call.dropout < 1 && call.key.size(2) > 1 &&
         call.query.size(3) > 0 && call.query.size(3) % kRowAlignment == 0 && call.value.size(3) % kRowAlignment == 0 &&
         std::in_range<int32_t>(samples * call.query.size(1) * std::max(queries, keys) * features);
}

/// One execution of a plan. Tensors that do not lie as the plan expects pass through copies.
class FusedCall {
 public:
  FusedCall(const AttentionCall& call, const AttentionProblem& problem) : call_(call), problem_(problem) {
    read(TensorId::kQuery, call.query);
    read(TensorId::kKey, call.key);
    read(TensorId::kValue, call.value);
    if (call.mask.defined()) add_bias();
    if (call.dropout > 0) {
      // The seed is random, so any offset will do, and this one needs no launch.
      const Tensor seed = is_aligned(call.seed) ? call.seed : call.seed.clone();
      tensors_[TensorId::kSeed] = tensors_[TensorId::kOffset] = seed;
    }
    if (problem.has_lengths) {
      const Tensor queries = tensors_[TensorId::kQueryLengths] =
          allocate(TensorId::kQueryLengths).fill_(call.query.size(2));
      tensors_[TensorId::kKeyLengths] =
          call.key.size(2) == call.query.size(2) ? queries : full_like(queries, call.key.size(2));
    }
  }

  void read(TensorId id, const Tensor& tensor) {
    if (use_in_place(id, tensor)) return;
    const Tensor& padded = add_scratch(id);
    const Tensor zero = scalar_tensor(0, kFloat);
    const Tensor samples = padded.slice(0, 0, tensor.size(0));
    copies_in_.push_back({samples.slice(2, 0, tensor.size(2)), tensor});
    copies_in_.push_back({samples.slice(2, tensor.size(2)), zero});
    copies_in_.push_back({padded.slice(0, tensor.size(0)), zero});
  }
  void write(TensorId id, const Tensor& tensor) {
    if (use_in_place(id, tensor)) return;
    copies_out_.push_back({tensor, add_scratch(id).slice(0, 0, tensor.size(0)).slice(2, 0, tensor.size(2))});
  }
  const Tensor& add_scratch(TensorId id) { return tensors_[id] = allocate(id); }

  void run() const {
    copy_all(copies_in_);
    execute_attention(problem_, tensors_, call_.scale);
    copy_all(copies_out_);
  }

  /// See `make_bias`. It is undefined without a mask.
  const Tensor& is_blocked() const { return is_blocked_; }

 private:
  bool use_in_place(TensorId id, const Tensor& tensor) {
    const bool fits = tensor.spec().same_layout(problem_.spec(id)) && is_aligned(tensor);
    if (fits) tensors_[id] = tensor;
    return fits;
  }

  Tensor allocate(TensorId id) const {
    const TensorSpec spec = problem_.spec(id);
    return empty_strided(spec.sizes, spec.strides, call_.query.options().dtype(spec.dtype));
  }

  void add_bias() {
    const Tensor mask = distinct_rows(call_);
    const TensorSpec spec = problem_.spec(TensorId::kBias);
    const Tensor memory = empty({spec.sizes[0] * spec.strides[0]}, mask.options().dtype(spec.dtype));
    // The kernels read whole vectors, and the padding too.
    if (memory.numel() != mask.numel()) memory.zero_();
    is_blocked_ = empty({mask.size(0), mask.size(1), mask.size(2), 1}, mask.options().dtype(kBool));
    make_bias(memory.as_strided(mask.sizes(), spec.strides), is_blocked_, mask, call_.causal);
    tensors_[TensorId::kBias] = memory;
  }

  const AttentionCall& call_;
  const AttentionProblem& problem_;
  AttentionTensors tensors_;
  std::vector<TensorCopy> copies_in_;
  std::vector<TensorCopy> copies_out_;
  Tensor is_blocked_;
};

}  // namespace

bool try_to_attend_fused(const Tensor& out, const Tensor& record, const AttentionCall& call) {
  if (!suits_fused_kernels(call)) return false;
  const AttentionProblem problem = choose_problem(call, Pass::Forward);
  if (!has_plan(problem) || (call.dropout > 0 && !has_plan(choose_problem(call, Pass::Backward)))) return false;
  FusedCall fused(call, problem);
  fused.write(TensorId::kResult, out);
  fused.write(TensorId::kLogSumExp, record.unsqueeze(3));
  fused.run();
  if (fused.is_blocked().defined()) clear_blocked_queries(out, record, fused.is_blocked());
  return true;
}

bool try_to_attend_fused(const Tensor& out, const AttentionCall& call) {
  // Decoding has a new length for each token, and a plan for it takes longer than a small model's whole step.
  constexpr int64_t kFewQueries = 16;
  if (!suits_fused_kernels(call)) return false;
  if (call.query.size(2) <= kFewQueries && !call.deterministic &&
      !has_early_sizes(problem_of(call, Pass::Forward, PlannedSizes::exact(call))))
    return false;
  return try_to_attend_fused(out, empty(out.sizes().slice(0, 3), out.options().dtype(kFloat)), call);
}

bool try_to_differentiate_fused(const AttentionGradients& gradients, const AttentionCall& call, const Tensor& result,
                                const Tensor& record) {
  if (!suits_fused_kernels(call) || !has_plan(choose_problem(call, Pass::Forward))) return false;
  const AttentionProblem problem = choose_problem(call, Pass::Backward);
  if (!has_plan(problem)) return false;
  FusedCall fused(call, problem);
  fused.read(TensorId::kResult, result);
  fused.read(TensorId::kLogSumExp, record.unsqueeze(3));
  fused.read(TensorId::kGradResult, gradients.output);
  fused.write(TensorId::kGradQuery, gradients.query);
  fused.write(TensorId::kGradKey, gradients.key);
  fused.write(TensorId::kGradValue, gradients.value);
  fused.add_scratch(TensorId::kRowSums);
  if (!problem.is_deterministic) fused.add_scratch(TensorId::kWideGradQuery);
  fused.run();
  return true;
}

}  // namespace wick::gpu
