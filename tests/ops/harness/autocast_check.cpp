#include "tests/ops/harness/autocast_check.h"

#include <wick/autocast.h>
#include <wick/core/generator.h>

#include <algorithm>

namespace wick::test {
namespace {

constexpr std::string_view kLow =
    " addmm baddbmm bmm conv1d conv2d conv_transpose2d linear matmul mm prelu "
    "scaled_dot_product_attention ";
constexpr std::string_view kLowOnCuda = " einsum mv ";
constexpr std::string_view kFloat32 =
    " binary_cross_entropy binary_cross_entropy_with_logits cross_entropy_loss huber_loss "
    "kl_div l1_loss mse_loss nll_loss prod smooth_l1_loss ";
constexpr std::string_view kFloat32OnCuda =
    " acos asin cosh cosine_similarity cumprod cumsum exp expm1 group_norm "
    "layer_norm log log10 log1p log2 log_softmax logsumexp norm pow "
    "reciprocal rms_norm rsqrt sinh softmax softplus square sum sum_to_size tan "
    "upsample_bilinear2d upsample_nearest2d ";

/// The dtype that the floating operands get, if any.
optional<ScalarType> policy_of(const Row& row, Device device) {
  const auto is_in = [&row](std::string_view names) { return names.find(' ' + row.name + ' ') != std::string::npos; };
  if (is_in(kLow) || (device.is_cuda() && is_in(kLowOnCuda))) return kBFloat16;
  if (is_in(kFloat32) || (device.is_cuda() && is_in(kFloat32OnCuda))) return kFloat;
  if (row.name == "pad" && device.is_cpu() && row.arguments.find(", re") != std::string::npos) return kFloat;
  return nullopt;
}

Arrays results_of(const Trial& trial, optional<ScalarType> dtype) {
  Binding binding = trial.bind(trial.place(Arrangement::Contiguous));
  for (Tensor& input : binding.inputs) {
    if (dtype && input.defined() && input.is_floating_point() && input.scalar_type() != kDouble)
      input = input.to(*dtype);
  }
  manual_seed(1);
  Arrays arrays;
  for (const Tensor& result : trial.row().forms.front().call(binding)) arrays.push_back(fetch(result));
  return arrays;
}

}  // namespace

void check_autocast(const Row& row, const TestDevice& where) {
  if (!where.device.is_cpu() && !where.device.is_cuda()) return;
  // tests/train has these: the first converts only if it sums products, and the second throws.
  if (row.name == (where.device.is_cpu() ? "einsum" : "binary_cross_entropy")) return;
  if (row.has(Trait::MixesPolicies)) return;
  // On the CPU only the products of a recurrent network convert. tests/cuda has the policy for a GPU.
  if (row.name.starts_with("lstm") || row.name.starts_with("gru")) return;
  for (const ScalarType dtype : {kFloat, kBFloat16}) {
    const Trial trial(row, where.device, dtype, row.samples.front());
    if (!trial.is_supported()) continue;
    trial.explain([] { return "under autocast"; },
                  [&] {
                    const Arrays expected = results_of(trial, policy_of(row, where.device));
                    const autocast::Scope scope(where.device, kBFloat16);
                    const Arrays results = results_of(trial, nullopt);
                    for (size_t i = 0; i < results.size(); ++i) {
                      demand(results[i].dtype == expected[i].dtype, "result ", i, " is ", results[i].dtype,
                             " instead of ", expected[i].dtype);
                    }
                    demand(identical(results, expected), "the values differ from those of converted operands");
                  });
  }
}

}  // namespace wick::test
